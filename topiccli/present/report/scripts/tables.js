// Tables that sort and save.
//
// A column has a `name` and `of(row)`, its value for sorting and CSV. `show(row)` draws a cell
// otherwise; `text` aligns it left and sorts it upwards first, unless `falling`; `wide` hides it on
// a phone; `seen` or `saved` false leave it out of the page or of the CSV.

const collator = new Intl.Collator(undefined, { numeric: true });
const textColumn = (name, of, more) => ({ name, of, text: true, ...more });
const numberColumn = (name, of, format, more) =>
  ({ name, of, show: (row) => (of(row) === null ? "–" : format(of(row))), ...more });

/** For rows that have an `id`. The CSV has the number and the name apart. */
const topicColumns = (choices) => [
  textColumn("Topic", (row) => row.id, { show: (row) => [topicLink(row.id, choices), markOf(row.id)] }),
  textColumn("Name", (row) => markedNameOf(row.id), { seen: false }),
];
const markOf = (id) => topics[id].unsound && [" ", html("span", { class: "flag" }, topics[id].unsound)];

function sorted(rows, column, direction) {
  const order = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
  const known = rows.filter((row) => column.of(row) !== null);
  known.sort((a, b) => direction * order(column.of(a), column.of(b)));
  return [...known, ...rows.filter((row) => column.of(row) === null)];
}

/** The first `limit` rows, and a button for the rest. */
function table({ title, columns, rows, limit = 200, savable = true }) {
  const seen = columns.filter((column) => column.seen !== false);
  const classOf = (column) => [column.text && "text", column.wide && "roomy"].filter(Boolean).join(" ") || null;
  const body = html("tbody");
  const more = button(`Show all ${whole(rows.length)}`, () => {
    limit = Infinity;
    drawRows();
  }, { class: "tool" });

  function drawRows() {
    const cells = (row) => seen.map((column) =>
      html("td", { class: classOf(column) }, (column.show ?? column.of)(row)));
    oneStop(put(body, rows.slice(0, limit).map((row) => html("tr", {}, cells(row)))));
    more.hidden = rows.length <= limit;
  }

  const heads = seen.map((column) => {
    const head = html("th", { scope: "col", class: classOf(column) }, button(column.name, () => {
      const before = head.getAttribute("aria-sort");
      const rising = before ? before === "descending" : column.text && !column.falling;
      for (const other of heads) other.removeAttribute("aria-sort");
      head.setAttribute("aria-sort", rising ? "ascending" : "descending");
      rows = sorted(rows, column, rising ? 1 : -1);
      drawRows();
    }));
    return head;
  });
  drawRows();
  const save = button("CSV", () => saveCsv(title, columns, rows), { class: "tool", title: "Save this table as CSV" });
  return html("div", { class: "table" },
    html("div", { class: "scroll" },
      html("table", { "aria-label": title }, oneStop(html("thead", {}, html("tr", {}, heads))), body)),
    html("div", { class: "tools" }, more, savable && save));
}
