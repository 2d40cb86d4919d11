// Shares by group and over time. Every figure and interval comes from shares.py; here they are only compared.

/** A topic in each group of a column. `low` and `high` are null where a group has no interval. */
const groupsOf = (column, id) => column.values.map((value, at) => ({
  at,
  name: value || "(blank)",
  position: column.positions?.[at],
  documents: column.documents[at],
  sources: column.sources?.[at],
  value: column.shares[id][at],
  low: column.low[id][at],
  high: column.high[id][at],
}));

const isMeasured = (group) => group.low !== null;
const isAbove = (a, b) => isMeasured(a) && isMeasured(b) && a.low > b.high;
const areApart = (a, b) => isAbove(a, b) || isAbove(b, a);
const rangeOf = (group) => `${(100 * group.low).toFixed(1)}–${percent(group.high)}`;

function preferMeasured(groups, least = 1) {
  const measured = groups.filter(isMeasured);
  return measured.length >= least ? measured : groups;
}

/** The groups whose intervals lie furthest apart, so that a small group cannot win by luck. */
function widestGap(column, id) {
  const groups = preferMeasured(groupsOf(column, id).filter(({ at }) => column.values[at]), 2);
  const first = bestOf(groups, (group) => group.low ?? group.value);
  const second = bestOf(groups.filter((group) => group !== first), (group) => -(group.high ?? group.value)) ?? first;
  const [most, least] = first.value >= second.value ? [first, second] : [second, first];
  const [gap, q] = [most.value - least.value, column.qValues[id]];
  const isTested = q !== null && isMeasured(most) && isMeasured(least);
  const verdict = !isTested ? "cannot tell" : q >= 0.05 ? "may be chance" : isAbove(most, least) ? "clear" : "likely";
  const rank = ["cannot tell", "may be chance", "likely", "clear"].indexOf(verdict) + (isTested ? most.low - least.high : gap) / 2;
  return { id, most, least, gap, q, verdict, rank };
}

const peakOf = (periods) => bestOf(preferMeasured(periods, periods.length / 2), (period) => period.value);

/** A topic's course, told from its shares in the first, middle and last third of the periods. */
function courseOf(column, id) {
  const thirds = groupsOf(data.thirds[column.name], id);
  const [early, middle, late] = [thirds[0], thirds[thirds.length >> 1], thirds.at(-1)];
  const change = late.value - early.value;
  const shapes = [ // each with the least that the intervals allow it to be
    ["rises, then falls", middle.low - Math.max(early.high, late.high)],
    ["falls, then rises", Math.min(early.low, late.low) - middle.high],
    ["rises", late.low - early.high],
    ["falls", early.low - late.high],
  ];
  const unclear = [thirds.every(isMeasured) ? "no clear trend" : "cannot tell", Math.abs(change) - 1];
  const clear = thirds.every(isMeasured) ? shapes.filter(([, size]) => size > 0) : [];
  const [shape, rank] = bestOf(clear, ([, size]) => size) ?? unclear;
  return { id, early, late, change, shape, rank, peak: peakOf(groupsOf(column, id)) };
}

function readingOf(group, lead = "") {
  const range = isMeasured(group) ? `likely ${rangeOf(group)}` : "too few for an interval";
  const sources = group.sources ? ` of ${counted(group.sources, "source")}` : "";
  return `${lead}${group.name}: ${percent(group.value)}, from ${counted(group.documents, "document")}${sources}; ${range}.`;
}

const shareColumns = (column, id) => [
  { name: "Topic", of: () => id, seen: false },
  { name: "Name", of: () => nameOf(id), seen: false },
  textColumn(column.period ?? column.name, (row) => row.name),
  numberColumn("Documents", (row) => row.documents, whole),
  ...(column.sources ? [numberColumn("Sources", (row) => row.sources, whole, { wide: true })] : []),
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
  const peak = peakOf(rows);
  for (const row of rows) row.reading = readingOf(row, row === peak ? "Highest in " : "In ");
  const [first, last] = [rows[0].position, rows.at(-1).position];
  const named = (some) => some.map((row) => [row.position, row.name]);
  const years = (count) => ticks(first, last, count, 1).map((year) => [year, String(year)]);
  const marks = (count) => [...named([rows[0], rows.at(-1)]), ...(last - first >= 4 && rows.length > 5 ? years(count) : named(rows))];
  return {
    title: `${titleOf(id)}, over time`,
    subtitle: `Share of the text by ${column.title}${rows.some(isMeasured) ? ", with 95% intervals" : ""}. ${TITLE}.`,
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
    subtitle: `Share of each group’s text, with 95% intervals; n is its documents. ${TITLE}.`,
    rows,
    limit: 11,
    columns: shareColumns(column, id),
    draw: (width, say, limit) => barChart(width, say, { rows: rows.slice(0, limit), format: axisPercent }),
  };
}
