// Tables that sort, save and copy.
//
// A sheet is {key, title, notes, columns, rows}. With a `limit` it starts with so many rows: the
// first, or those that `fewer(limit)` gives. `key` names it among what the reader has opened. Its
// `verdict`, if it has one, is a sentence that stands out above the notes.
//
// A column has a `name`, a `kind`, and `of(row)`, its value. `show(row)` draws a cell otherwise.
// `roomy` hides it on a phone, `drawn` keeps it off the clipboard, and `seen` or `saved` false
// leave it out of the page or of the CSV.

const TEXT = { shown: isolated, saved: String };
const COUNT = { shown: whole, saved: Math.round };
const SHARE = { shown: percent, saved: (share) => (100 * share).toFixed(1), unit: "%" };
const WHOLE_SHARE = { saved: (share) => (100 * share).toFixed(0), unit: "%" };
const POINTS = { shown: points, saved: (change) => points(change).replace("−", "-") };
const decimals = (digits) => ({ shown: (value) => value.toFixed(digits), saved: (value) => value.toFixed(digits) });
const Q_VALUE = { saved: String };

const tableColumn = (name, kind, of, more) => ({ name, kind, of, ...more });
const savedColumn = (name, kind, of) => tableColumn(name, kind, of, { seen: false });

/** For rows that have a topic's `id`. The CSV has the number and the name apart. */
const topicColumns = () => [
  tableColumn(say("Topic"), TEXT, (row) => row.id, { show: (row) => topicLink(row.id) }),
  savedColumn(say("Name"), TEXT, (row) => markedNameOf(row.id)),
];

/** A count that leads to its documents. */
const countColumn = (name, of, target, more) =>
  tableColumn(name, COUNT, of, { show: (row) => link(target(row), { class: "plain" }, whole(of(row))), ...more });

function cellOf(column, row) {
  if (column.show) return column.show(row);
  return column.of(row) === null ? "–" : column.kind.shown(column.of(row));
}

const collator = new Intl.Collator(data.locale.code, { numeric: true });

/** The rows in the order that the reader chose. Unknown values come last. */
function sortedRows({ key, columns }, rows) {
  const { name, isRising } = kept(`${key}-order`, {});
  const { of } = columns.find((column) => column.name === name && column.seen !== false) ?? {};
  if (!of) return rows;
  const order = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
  const known = rows.filter((row) => of(row) !== null).sort((a, b) => (isRising ? 1 : -1) * order(of(a), of(b)));
  return [...known, ...rows.filter((row) => of(row) === null)];
}

function shownRows(sheet, rows = sheet.rows) {
  const { key, limit = Infinity, fewer } = sheet;
  if (rows.length <= limit || kept(`${key}-all`)) return rows;
  return fewer ? fewer(limit) : rows.slice(0, limit);
}

/** The sentence that says so if rows are left out. */
const omission = (sheet, rows) =>
  rows.length < sheet.rows.length && !sheet.tellsOmission && say("{shown} of {all} rows are shown.", { shown: rows.length, all: sheet.rows.length });

/** The line under a table or a chart: what is left out, and the tools. `more` gives further ones. */
function footOf(sheet, rows, more = () => []) {
  const { key, title, limit = Infinity } = sheet;
  const seen = { ...sheet, notes: [sheet.verdict, ...sheet.notes, omission(sheet, rows)] };
  const showsAll = kept(`${key}-all`, false);
  const toggle = () => {
    keep(`${key}-all`, !showsAll);
    if (showsAll) byId(`${key}-all`).scrollIntoView({ block: "nearest" });
  };
  return html("div", { class: "foot" },
    omission(sheet, rows) && note(omission(sheet, rows)),
    oneStop(html("div", { class: "tools", role: "toolbar", "aria-label": title },
      sheet.rows.length > limit &&
        button(showsAll ? say("Show fewer") : say("Show all"), toggle, { id: `${key}-all`, class: "tool strong" }),
      button(say("Copy"), () => copyTable(seen, sortedRows(sheet, rows)), { title: say("Copy the table, for a slide or a spreadsheet") }),
      button("CSV", () => saveCsv(seen, sortedRows(sheet, rows)), { title: say("Save the table") }),
      more(seen))));
}

function gridOf(sheet, rows) {
  const seen = sheet.columns.filter((column) => column.seen !== false);
  const classOf = (column) => [column.kind === TEXT && "text", column.roomy && "roomy"].filter(Boolean).join(" ") || null;
  const order = kept(`${sheet.key}-order`, {});
  const head = (column, at) => {
    const isSorted = order.name === column.name;
    const isRising = isSorted ? !order.isRising : column.kind === TEXT && !column.falling;
    const sort = () => keep(`${sheet.key}-order`, { name: column.name, isRising });
    return html("th", { scope: "col", class: classOf(column), "aria-sort": isSorted && (order.isRising ? "ascending" : "descending") },
      isPrinting ? column.name : button(column.name, sort, { id: `${sheet.key}-head-${at}`, class: null }));
  };
  const line = (row) => html("tr", {}, seen.map((column) => html("td", { class: classOf(column) }, cellOf(column, row))));
  return html("div", { class: "scroll" },
    html("table", { "aria-label": sheet.title },
      oneStop(html("thead", {}, html("tr", {}, seen.map(head)))),
      oneStop(html("tbody", {}, rows.map(line)))));
}

const captionOf = (sheet) => [sheet.verdict && html("p", { class: "tally" }, sheet.verdict), note(sentences(...sheet.notes))];

function table(sheet) {
  const rows = shownRows(sheet, sortedRows(sheet, sheet.rows));
  return [captionOf(sheet), gridOf(sheet, rows), footOf(sheet, rows)];
}
