// Shares by group and over time. Every figure and verdict comes from charts.py; here they are only shown.

/** A topic in each group of a column. `low` and `high` are null where a group has no interval. */
const groupsOf = (column, id) => column.values.map((value, at) => ({
  at,
  name: value || "(blank)",
  position: column.positions?.[at],
  documents: column.documents[at],
  unit: column.unit,
  cases: column.cases?.[at],
  value: column.shares[id][at],
  low: column.low[id][at],
  high: column.high[id][at],
}));

const isMeasured = (group) => group.low !== null;
const rangeOf = (group) => `${(100 * group.low).toFixed(1)}–${percent(group.high)}`;

const peakOf = (column, id) => groupsOf(column, id)[column.peaks[id]];

const casesOf = (count, unit) => `${counted(count, "case")} by “${unit}”`;

/** The sentence that names what counts as one case, unless that is a document. */
const unitNote = (column) => (column.unit ? `Each “${column.unit}” counts as one case, of ${whole(column.allCases)}. ` : "");

/** A topic's {verdict, isClear, isTested} on the groups at two places. The first is "cannot tell". */
const verdictOn = (column, id, places) => data.verdicts[column.pairs[pairKey(places)]?.[id] ?? 0];
const pairKey = (places) => [smallest(places), largest(places)].join();

/** One of a column's `gaps`, with its two groups in place of their positions. */
function gapRow(column, gap) {
  const groups = groupsOf(column, gap.id);
  const [most, least] = [groups[gap.most], groups[gap.least]];
  return { ...gap, most, least, gap: most.value - least.value };
}

/** One of the `courses` of a column of dates, with its peak, and stretches in place of its turns. */
function courseRow(column, course) {
  const stretches = groupsOf(data.stretches[column.name], course.id);
  return { ...course, turns: course.turns.map((at) => stretches[at]), peak: peakOf(column, course.id) };
}

function readingOf(group, lead = "") {
  const range = isMeasured(group) ? `likely ${rangeOf(group)}` : "too few for an interval";
  const cases = group.cases ? ` in ${casesOf(group.cases, group.unit)}` : "";
  return `${lead}${group.name}: ${percent(group.value)}, from ${counted(group.documents, "document")}${cases}; ${range}.`;
}

const shareColumns = (column, id) => [
  { name: "Topic", of: () => id, seen: false },
  { name: "Name", of: () => nameOf(id), seen: false },
  textColumn(column.period ?? column.name, (row) => row.name),
  numberColumn("Documents", (row) => row.documents, whole),
  ...(column.cases ? [numberColumn(`Cases (${column.unit})`, (row) => row.cases, whole, { wide: true })] : []),
  numberColumn("Share", (row) => row.value, percent),
  { name: "95% interval", saved: false, of: (row) => (isMeasured(row) ? row.high - row.low : null),
    show: (row) => (isMeasured(row) ? rangeOf(row) : "–") },
  { name: "Low", of: (row) => row.low, seen: false },
  { name: "High", of: (row) => row.high, seen: false },
];

/** The column that the address names, or else the first. */
const timeColumn = () => data.times.find((column) => column.title === state.time) ?? data.times[0];
const groupColumn = () => data.groups.find((column) => column.name === state.by) ?? data.groups[0];

function timeChart(column, id, height) {
  const rows = groupsOf(column, id);
  const peak = rows[column.peaks[id]];
  for (const row of rows) row.reading = readingOf(row, row === peak ? "Highest in " : "In ");
  const [first, last] = [rows[0].position, rows.at(-1).position];
  const named = (some) => some.map((row) => [row.position, row.name]);
  const years = (count) => ticks(first, last, count, 1).map((year) => [year, String(year)]);
  const marks = (count) => [...named([rows[0], rows.at(-1)]), ...(last - first >= 4 && rows.length > 5 ? years(count) : named(rows))];
  return {
    title: `${titleOf(id)}, over time`,
    subtitle: `Share of the text by ${column.title}${rows.some(isMeasured) ? ", with 95% intervals" : ""}. ${unitNote(column)}${TITLE}.`,
    rows,
    columns: shareColumns(column, id),
    draw: (width, say) => lineChart(width, say, { rows, marks, format: axisPercent, start: peak.at, floor: 0, height, withCounts: !height }),
  };
}

function groupChart(column, id) {
  const order = (a, b) => (column.ordered ? 0 : isMeasured(b) - isMeasured(a) || b.value - a.value);
  const rows = groupsOf(column, id).sort(order).map((group) => ({
    ...group, faint: !isMeasured(group), text: `${percent(group.value)} · n = ${whole(group.documents)}`, reading: readingOf(group),
  }));
  return {
    title: `${titleOf(id)}, by ${column.name}`,
    subtitle: `Share of each group’s text, with 95% intervals; n is its documents. ${unitNote(column)}${TITLE}.`,
    rows,
    limit: 11,
    columns: shareColumns(column, id),
    draw: (width, say, limit) => barChart(width, say, { rows: rows.slice(0, limit), format: axisPercent }),
  };
}
