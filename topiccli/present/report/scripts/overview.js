// The first view: the answer, then what differs and what changes, and last how to read it.

const gapSheet = (column) => ({
  key: "gaps",
  title: say("Topics that differ most by {column}", { column: column.name }),
  notes: [
    say("For each topic, the two groups that are most surely apart in its share of their words."),
    say("Under each share are its 95% interval and n, the group’s documents."),
    unitNote(column), confoundingNote(), roughNote(),
  ],
  rows: column.gaps.map((gap) => gapRow(column, gap)),
  limit: isPrinting ? Infinity : 6,
  columns: [
    ...topicColumns(),
    ...groupColumns(say("More in"), (row) => row.most),
    ...groupColumns(say("Less in"), (row) => row.least),
    tableColumn(say("Gap, points"), POINTS, (row) => row.gap, { roomy: true }),
    verdictColumn(say("Difference"), (row) => row.verdict),
    savedColumn(say("q-value"), Q_VALUE, (row) => row.q),
  ],
});

const turnText = (turn) => say("{share} around {period}", { share: percent(turn.value), period: turn.name });

/** Those that mainly rise and those that mainly fall take turns, so that the first rows have both. */
function trendSheet(column) {
  const curve = data.curves[column.name];
  const courses = curve.courses.map((course) => courseRow(column, course));
  const [rising, falling] = [true, false].map((up) => courses.filter((row) => row.isClear && row.change > 0 === up));
  const spark = (row) => {
    const periods = groupsOf(column, row.id);
    return link(toTopic(row.id), { "aria-label": titleOf(row.id) }, sparkline(periods, periods[row.peak.at]));
  };
  const turns = (row) => joined(row.turns.map((turn) => link(turn.target, { class: "note under cell turn" }, turnText(turn))), " ");
  return {
    key: "trends",
    title: say("Topics that rise and fall, by {period}", { period: periodName(column) }),
    notes: [
      curve.formula && say("A course and its turns are those of a smooth curve through the topic’s share of the words: {formula}.", curve),
      unitNote(curve), roughNote(),
    ],
    rows: [...courses.flatMap((_, at) => [rising[at], falling[at]]).filter(Boolean), ...courses.filter((row) => !row.isClear)],
    limit: isPrinting ? Infinity : 6,
    columns: [
      ...topicColumns(),
      verdictColumn(say("Course"), (row) => row.shape),
      tableColumn(spanName(valueName(column, 0), valueName(column, column.values.length - 1)), TEXT, (row) => row.peak.position,
        { saved: false, drawn: true, show: spark }),
      ...groupColumns(say("Peak"), (row) => row.peak, { isFaint: (row) => !row.isClear }),
      ...(courses.some((row) => row.isClear) ? [
        tableColumn(say("The curve at its turns"), TEXT, (row) => listOf(row.turns.map(turnText)), { roomy: true, show: turns }),
        tableColumn(say("Largest move, points"), POINTS, (row) => (row.isClear ? row.change : null), { roomy: true }),
      ] : []),
      savedColumn(say("q-value"), Q_VALUE, (row) => row.q),
    ],
  };
}

function gapCard() {
  const sheet = gapSheet(groupColumn());
  const n = sheet.rows.filter((row) => row.isClear).length;
  const none = sheet.rows.some((row) => row.isTested) ? say("No topic differs by more than chance could give.") : say("There are too few cases to tell.");
  const tally = n ? say("{n} of {all} topics {n|differs|differ} clearly.", { n, all: topics.length }) : none;
  const others = data.groups.filter((column) => column !== groupColumn() && column.gaps.some((gap) => gap.isClear));
  return card("gaps",
    heading(sayParts("Topics that differ most by {column}", { column: groupMenu("gap-column") })),
    table({ ...sheet, verdict: sentences(tally, asideNote(groupColumn())) }),
    others.length > 0 && html("p", { class: "leads onscreen" }, html("span", { class: "note" }, say("Topics differ clearly by")),
      others.map(({ name }) => button(name, () => choose({ by: name }), { class: "lead" }))));
}

function trendCard() {
  const sheet = trendSheet(timeColumn());
  const n = sheet.rows.filter((row) => row.isClear).length;
  const none = sheet.rows.some((row) => row.shape !== "cannot tell") ? say("No topic changes by more than chance could give.") : say("There are too few cases to tell.");
  return card("trends",
    heading(sayParts("Topics that rise and fall, by {period}", { period: periodMenu("trend-period") })),
    table({ ...sheet, verdict: n ? say("{n} of {all} topics {n|changes|change} clearly.", { n, all: topics.length }) : none }));
}

function stabilityGuide() {
  const limit = limits.unstable;
  if (topics[0].stability === null) {
    return say("Stability, whether a topic comes back when the program starts afresh, was not measured here. Trust a topic as far as its documents bear it out.");
  }
  return making.isStabilityByWords
    ? say("Stability, from 0 to 1, was measured for this model on top words alone, which common words can flatter. Below {limit} a topic may be an accident of this run, and above it too.", { limit })
    : say("Stability, from 0 to 1, is how far a topic comes back when the program starts afresh. Below {limit}, it may be an accident of this run.", { limit });
}

const guideCard = () => card("guide",
  heading(say("How to read this")),
  html("div", { class: "guide" },
    html("p", {}, sentences(
      say("A topic is a set of words that tend to occur in the same documents. A program found them, so read a topic’s documents before you say what it is about."),
      themes.length > 0 && say("A theme is a group of related topics."))),
    html("p", {}, say("A document mixes several topics. Counts of documents go by each one’s largest topic. Groups and periods are compared by a topic’s share of their words, which counts every part of a document.")),
    html("p", {}, stabilityGuide(), readLink(toView("about"), say("More on the method")))),
  making.edits.length > 0 && html("div", { id: "edits", class: "note" },
    html("p", {}, say("This model was edited after training. Topics have here the numbers that they had before each edit. Its author:")),
    html("ol", {}, making.edits.map((edit) => html("li", {}, edit)))));

const overviewView = () => [
  state.missing !== undefined && html("p", { id: "missing", class: "notice", role: "alert" },
    say("There is no topic {topic}: they are numbered 0 to {last}. Here is the overview.", { topic: state.missing, last: String(topics.length - 1) })),
  summaryCard(),
  data.groups.length > 0 && gapCard(),
  data.times.length > 0 && trendCard(),
  mapCard(null),
  guideCard(),
  isPrinting && printedTopics(),
];
