// Shares by group and over time. Every figure and verdict comes from charts.py; here they are only shown.

/** The filters that pick the documents of the group or period at a place in a column. */
const filtersOf = (column, at) => (column.period
  ? { time: column.title, from: column.values[at], to: column.values[at] }
  : { [IN_GROUP + column.name]: column.values[at] });

/** A topic in one group of a column. `low` and `high` are null where it has no interval. */
const groupOf = (column, id, at) => ({
  at,
  name: valueName(column, at),
  position: column.positions?.[at],
  missing: at > 0 && column.follows?.[at] === false,
  documents: column.documents[at],
  unit: column.unit,
  cases: column.cases?.[at],
  value: column.shares[id][at],
  low: column.low[id][at],
  high: column.high[id][at],
  thin: column.thin?.[at] ?? column.low[id][at] === null,
  filters: filtersOf(column, at),
  target: toDocuments({ topic: id, level: "some", ...filtersOf(column, at) }),
});

const groupsOf = (column, id) => column.values.map((_, at) => groupOf(column, id, at));
const rangeOf = (group) => group.low !== null && `${(100 * group.low).toFixed(1)}–${percent(group.high)}`;

/** The column that the address names, or else the first. */
const timeColumn = () => data.times.find((column) => column.title === state.time) ?? data.times[0];
const groupColumn = () => data.groups.find((column) => column.name === state.by) ?? data.groups[0];

const hasTwoDates = new Set(data.times.map((column) => column.name)).size > 1;
const periodName = (column) => (hasTwoDates ? `${say(column.period)} (${column.name})` : say(column.period));

const groupMenu = (id) => menu(id, say("Column of groups"), data.groups.map((column) => ({
  text: column.name, isChosen: column === groupColumn(), choose: () => choose({ by: column.name, a: undefined, b: undefined }),
})));
const periodMenu = (id) => menu(id, say("Period"), data.times.map((column) => ({
  text: periodName(column), isChosen: column === timeColumn(), choose: () => choose({ time: column.title, from: undefined, to: undefined }),
})));

/** The sentence that names what counts as one case. */
const unitNote = (column) => (column.unit
  ? say("Each “{unit}” counts as one case, of {n}.", { unit: column.unit, n: column.allCases })
  : say("Each document counts as one case."));
const roughNote = () => corpus.areShort && say("The documents are very short, so take shares as rough.");
const confoundingNote = () => data.times.length > 0 && say("Groups may differ only because they wrote at different times.");

/** The sentence on the groups that a column's `gaps` pass over, such as Other. */
const asideNote = (column) => column.setAside.length > 0 && say("That leaves out {groups}.", {
  groups: listOf(column.setAside.map((at) => `${quoted(valueName(column, at))} (${documentCount(column.documents[at])})`)),
});

/** A topic's {verdict, isClear, isTested} on the groups at two places. The first is "cannot tell". */
const verdictOn = (column, id, places) => data.verdicts[column.pairs[pairKey(places)]?.[id] ?? 0];
const pairKey = (places) => [smallest(places), largest(places)].join();

/** One of a column's `gaps`, with its two groups in place of their positions. */
function gapRow(column, gap) {
  const [most, least] = [groupOf(column, gap.id, gap.most), groupOf(column, gap.id, gap.least)];
  return { ...gap, most, least, gap: most.value - least.value };
}

/** One of the `courses` of a column of dates, with its peak, and points of its curve in place of its turns. */
function courseRow(column, course) {
  const curve = data.curves[column.name];
  const periods = data.times.find((other) => other.name === column.name);
  const turns = course.turns.map((point) => ({
    ...groupOf(periods, course.id, periods.values.indexOf(curve.values[point])),
    ...(curve.years && { name: String(curve.years[point]) }),
    value: curve.shares[course.id][point],
  }));
  return { ...course, turns, peak: groupOf(column, course.id, column.peaks[course.id]) };
}

function readingOf(group) {
  const values = { name: group.name, share: percent(group.value), n: group.documents };
  return sentences(
    group.cases
      ? say("{name}: {share} of the words of {n} {n|document|documents}, in {cases} {cases|case|cases} by “{unit}”.", { ...values, cases: group.cases, unit: group.unit })
      : say("{name}: {share} of the words of {n} {n|document|documents}.", values),
    rangeOf(group) ? say("Likely {range}.", { range: rangeOf(group) }) : say("Too few for an interval."));
}

const readLink = (target, text = say("Read the documents")) => [" ", link(target, { class: "plain onward" }, text)];

const shareColumns = (column, id) => [
  savedColumn(say("Topic"), TEXT, () => id),
  savedColumn(say("Name"), TEXT, () => markedNameOf(id)),
  tableColumn(column.period ? periodName(column) : column.name, TEXT, (row) => row.name),
  countColumn(say("Documents"), (row) => row.documents, (row) => toDocuments(row.filters)),
  ...(column.cases ? [tableColumn(say("Cases"), COUNT, (row) => row.cases, { roomy: true })] : []),
  tableColumn(say("Share of words"), SHARE, (row) => row.value, { show: (row) => link(row.target, { class: "plain" }, percent(row.value)) }),
  tableColumn(say("95% interval"), SHARE, (row) => row.low, { saved: false, show: (row) => rangeOf(row) || "–" }),
  savedColumn(say("95% interval, low"), SHARE, (row) => row.low),
  savedColumn(say("95% interval, high"), SHARE, (row) => row.high),
];

/** One cell for a group's share, interval and size, which the CSV has apart. It sorts by the share. */
function groupColumns(name, of, { named = true, isFaint = () => false } = {}) {
  const show = (group) => [
    link(group.target, { class: "cell" }, named && [isolated(group.name), " "], html("b", {}, percent(group.value))), " ",
    html("span", { class: "note under" }, joined([
      rangeOf(group), link(toDocuments(group.filters), { class: "cell" }, `n\u00a0=\u00a0${whole(group.documents)}`),
    ], " · ")),
  ];
  const part = (what, kind, key) => savedColumn(say("{column}: {value}", { column: name, value: what }), kind, (row) => of(row)[key]);
  return [
    tableColumn(name, TEXT, (row) => of(row).value, { show: (row) => html("span", { class: isFaint(row) && "faint" }, show(of(row))), saved: false, falling: true }),
    ...(named ? [savedColumn(name, TEXT, (row) => of(row).name)] : []),
    part(say("Share of words"), SHARE, "value"),
    part(say("95% interval, low"), SHARE, "low"),
    part(say("95% interval, high"), SHARE, "high"),
    part(say("Documents"), COUNT, "documents"),
  ];
}

const verdictColumn = (name, of) => tableColumn(name, TEXT, (row) => say(of(row)), {
  show: (row) => html("span", { class: row.isClear ? "verdict" : "note" }, say(of(row))),
});

function timeNotes(column, rows, peak) {
  const firm = rows.filter((row) => !row.thin).length;
  return [
    say("The topic’s share of the words, by {period}.", { period: periodName(column) }),
    firm === rows.length && say("The band is its 95% interval."),
    firm > 0 && firm < rows.length && say("The band is its 95% interval, for {n} of the {all} periods.", { n: firm, all: rows.length }),
    firm < rows.length && say("Hollow points rest on fewer than {n} cases.", { n: column.thinBelow }),
    rows.some((row) => row.value > peak.value) && say("Such a point is not taken for the highest, and is a triangle if it is off the scale."),
    rows.some((row) => row.missing) && say("Shaded stretches have no documents."),
    unitNote(column),
    roughNote(),
  ];
}

function timeChart(column, id) {
  const rows = groupsOf(column, id);
  const peak = rows[column.peaks[id]];
  const highest = rows.some((row) => row.value > peak.value) ? say("The highest with enough cases.") : say("The highest.");
  for (const row of rows) row.reading = () => [sentences(readingOf(row), row === peak && highest), readLink(row.target)];
  const [first, last] = [rows[0].position, rows.at(-1).position];
  const named = (some) => some.map((row) => [row.position, row.name]);
  const years = (count) => ticks(first, last, count, 1).map((year) => [year, String(year)]);
  const marks = (count) => [...named([rows[0], rows.at(-1)]), ...(last - first >= 4 && rows.length > 5 ? years(count) : named(rows))];
  const key = `time-${column.period}`;
  const curve = data.curves[column.name];
  const { shape } = curve.courses.find((course) => course.id === id);
  return {
    key,
    title: say("{topic}, over time", { topic: titleOf(id) }),
    verdict: say("Its course: {shape}.", { shape: say(shape) }),
    notes: [
      ...timeNotes(column, rows, peak),
      curve.formula && say("The course is that of a smooth curve, {formula}.", curve),
      curve.formula && curve.unit && curve.unit !== column.unit && say("For the course, each “{unit}” counts as one case.", curve),
    ],
    rows,
    columns: shareColumns(column, id),
    draw: (room) => lineChart(room, { key, marks, format: axisPercent, peak, withCounts: room.width > 280 }),
  };
}

function groupChart(column, id) {
  const order = (a, b) => (column.ordered ? 0 : a.thin - b.thin || b.value - a.value);
  const rows = groupsOf(column, id).sort(order).map((group) => ({
    ...group,
    colour: group.thin ? "var(--rest)" : undefined,
    text: `${percent(group.value)} · n = ${whole(group.documents)}`,
    reading: () => [readingOf(group), readLink(group.target)],
  }));
  const key = `groups-${data.groups.indexOf(column)}`;
  const { most, least, verdict } = gapRow(column, column.gaps.find((gap) => gap.id === id));
  return {
    key,
    title: say("{topic}, by {column}", { topic: titleOf(id), column: column.name }),
    verdict: say("{most} against {least}: {verdict}.", { most: most.name, least: least.name, verdict: say(verdict) }),
    notes: [
      column.values.length > 2 && sentences(say("The two named are the most surely apart."), asideNote(column)),
      say("The topic’s share of each group’s words; n is the group’s documents."),
      rows.some((row) => !row.thin) && say("Lines are 95% intervals."),
      rows.some((row) => row.thin) && say("A grey bar rests on fewer than {n} cases, and has no interval.", { n: limits.fewest }),
      unitNote(column),
      roughNote(),
    ],
    rows,
    limit: 11,
    hasBars: true,
    columns: shareColumns(column, id),
    draw: (room) => barChart(room, { key, format: axisPercent }),
  };
}
