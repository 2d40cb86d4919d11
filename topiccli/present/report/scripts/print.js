// Printing gives the view that is on screen, drawn anew at the width of the paper. The overview
// then has its tables whole, and ends with every topic.

let isPrinting = false;

function printedTopic({ id }) {
  const [topic, time, column] = [topics[id], timeColumn(), groupColumn()];
  const gap = column && gapRow(column, column.gaps.find((each) => each.id === id));
  const told = (group) => `${group.name} (${percent(group.value)}, n\u00a0=\u00a0${whole(group.documents)})`;
  const chart = time && timeChart(time, id);
  return html("article", {},
    html("div", {},
      html("h3", {}, topicLink(id)),
      html("p", {}, joined([
        documentCount(topic.documents),
        say("{share} of all words", { share: percent(topic.share) }),
        topic.stability !== null && say("stability {score}", { score: topic.stability.toFixed(2) }),
      ], " · ")),
      note(listOf(topic.top)),
      gap?.isClear && note(say("Clearly more in {most} than in {least}.", { most: told(gap.most), least: told(gap.least) }))),
    chart && html("div", { class: "course" }, chart.draw({ width: 240, height: 84, rows: chart.rows })));
}

const printedTopics = () => card("printed-topics",
  heading(say("All topics")),
  data.times.length > 0 && note(sentences(...timeChart(timeColumn(), 0).notes)),
  summaryRows().filter((row) => row.kind === "topic").map(printedTopic));

function setPrinting(isOn) {
  if (isOn === isPrinting) return;
  rememberPlace();
  isPrinting = isOn;
  document.documentElement.classList.toggle("paper", isOn);
  render(place);
}

// Browsers differ in which of these they send.
matchMedia("print").onchange = (event) => setPrinting(event.matches);
onbeforeprint = () => setPrinting(true);
onafterprint = () => setPrinting(false);
