// What is printed, whatever the view and the window: a summary of all topics, drawn for paper.

const PAPER = 680;

function printedTopic(id) {
  const [topic, time, column] = [topics[id], timeColumn(), groupColumn()];
  const [entry] = topic.documents;
  const chart = time && timeChart(time, id, 100);
  const gap = column && gapRow(column, column.gaps.find((each) => each.id === id));
  const told = (group) => `${group.name} (${percent(group.value)}, n\u00a0=\u00a0${whole(group.documents)})`;
  return html("article", {},
    html("div", {},
      html("h3", {}, html("span", { class: "number" }, id), " ", html("bdi", {}, nameOf(id)), " ", badges(topic)),
      html("p", {}, html("b", {}, percent(topic.share)), " of the text",
        topic.stability !== null && `; stability ${topic.stability.toFixed(2)}`, `. ${topic.top.join(", ")}`),
      gap?.isClear && note(`Clearly more in ${told(gap.most)} than in ${told(gap.least)}.`),
      entry?.excerpt && note(html("q", {}, marked(entry.excerpt, entry.marks)), ` ${data.documents[entry.document].id}`)),
    chart && html("div", { class: "course" }, chart.draw(240, null), note(chart.rows[time.peaks[id]].reading)));
}

function preparePrint() {
  const section = (title, ...children) => html("section", {}, html("h2", {}, title), children);
  showDoubted();
  const guide = byId("guide").cloneNode(true);
  for (const node of [guide, ...guide.querySelectorAll("[id]")]) node.removeAttribute("id");
  put(byId("print"),
    guide,
    section("Map of the topics", drawMap(PAPER, null, null, new Set())),
    data.groups.length > 0 && section(`Topics that differ most by ${groupColumn().name}`,
      note(byId("gap-note").textContent), gapTable(groupColumn(), 6)),
    data.times.length > 0 && section("Topics that rise and fall", trendTable(timeColumn(), 8)),
    html("h2", {}, "All topics"),
    [...topics.keys()].map(printedTopic));
}

const printing = matchMedia("print");
printing.onchange = () => (printing.matches ? preparePrint() : put(byId("print")));
onbeforeprint = preparePrint;
