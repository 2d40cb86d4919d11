// The views of all topics at once: the overview and the scores.

const allTopics = () => topics.map((topic, id) => ({ id, ...topic }));
const verdictColumn = (name, of) => textColumn(name, of, {
  show: (row) => html("span", { class: row.isClear ? null : "note" }, of(row)),
});

/** One cell for a group's share, interval and size, which the CSV has apart. It sorts by the share. */
function groupColumns(name, of, { named = true, sized = true, wide = false } = {}) {
  const show = (group) => [
    named && [html("bdi", {}, group.name), " "], html("b", {}, percent(group.value)),
    html("span", { class: "note under" },
      [isMeasured(group) && rangeOf(group), sized && `n\u00a0=\u00a0${whole(group.documents)}`].filter(Boolean).join(", ")),
  ];
  const parts = { ...(named && { "": "name" }), ": share": "value", ": low": "low", ": high": "high", ": documents": "documents" };
  return [
    textColumn(name, (row) => of(row).value, { show: (row) => show(of(row)), saved: false, falling: true, wide }),
    ...Object.entries(parts).map(([part, key]) => ({ name: name + part, of: (row) => of(row)[key], seen: false })),
  ];
}

function topicTable() {
  const [column, most] = [timeColumn(), largest(topics.map((topic) => topic.share))];
  const meter = (row) => [html("i", { class: "meter", style: `width:${(3 * row.share) / most}rem` }), percent(row.share)];
  const further = (row) => html("span", { class: "note further" }, row.top.slice(row.label ? 0 : 3).join(", "));
  return table({
    title: "All topics",
    rows: allTopics(),
    limit: topics.length > 15 ? 12 : 15,
    columns: [
      textColumn("Topic", (row) => row.id, { show: (row) => [topicLink(row.id), " ", badges(row), further(row)] }),
      textColumn("Name", (row) => nameOf(row.id), { seen: false }),
      textColumn("Words", (row) => row.top.join(", "), { seen: false }),
      textColumn("Cautions", (row) => row.cautions.map(({ name }) => name).join(", "), { seen: false }),
      { name: "Share", of: (row) => row.share, show: meter },
      topics[0].stability !== null && numberColumn("Stability", (row) => row.stability, (value) => value.toFixed(2), { wide: true }),
      column && { name: `${column.values[0]} to ${column.values.at(-1)}`, saved: false,
        of: (row) => peakOf(column, row.id).position, show: (row) => sparkline(column, row.id) },
    ].filter(Boolean),
  });
}

const gapTable = (column, limit) => [column.unit && note(unitNote(column)), table({
  title: `Topics that differ most by ${column.name}`,
  rows: column.gaps.map((gap) => gapRow(column, gap)),
  limit,
  columns: [
    ...topicColumns(),
    ...groupColumns("More in", (row) => row.most),
    ...groupColumns("Less in", (row) => row.least),
    numberColumn("Gap, points", (row) => row.gap, points, { wide: true }),
    verdictColumn("Difference", (row) => row.verdict),
    { name: "q-value", of: (row) => row.q, seen: false },
  ],
})].filter(Boolean);

/** The share in each stretch where a topic's moves start and end. */
const turnsOf = (row) => row.turns.map((turn) => `${percent(turn.value)} in ${turn.name}`);

/** Those that mainly rise and those that mainly fall take turns, so that the first rows have both. */
function trendTable(column, limit) {
  const stretches = data.stretches[column.name];
  const courses = stretches.courses.map((course) => courseRow(column, course));
  const [rising, falling] = [true, false].map((up) => courses.filter((row) => row.isClear && row.change > 0 === up));
  const mixed = courses.flatMap((_, at) => [rising[at], falling[at]]).filter(Boolean);
  const rule = `A course is told from ${whole(stretches.values.length)} stretches of time, if they differ clearly.`;
  return [note(`${rule} ${unitNote(stretches)}`), table({
    title: `Topics that rise and fall, by ${column.title}`,
    rows: [...mixed, ...courses.filter((row) => !row.isClear)],
    limit,
    columns: [
      ...topicColumns(),
      verdictColumn("Course", (row) => row.shape),
      { name: "Over time", saved: false, wide: true, of: (row) => row.peak.position, show: (row) => sparkline(column, row.id) },
      ...groupColumns("Peak", (row) => row.peak),
      textColumn("At its turns", (row) => turnsOf(row).join(", "), {
        wide: true, show: (row) => turnsOf(row).map((turn) => html("span", { class: "note under" }, turn)),
      }),
      numberColumn("Largest move", (row) => row.change, points),
    ],
  })];
}

const MOST_DOUBTED = 8;

/** The topics not to build on, the largest first. */
function showDoubted() {
  const doubted = allTopics().filter((topic) => topic.unsound);
  const rest = doubted.sort((a, b) => b.share - a.share).length - MOST_DOUBTED;
  oneStop(put(byId("doubted"), doubted.length ? [
    html("b", {}, `Do not build on ${doubted.length > 1 ? `these ${doubted.length} topics` : "this topic"}:`),
    doubted.slice(0, MOST_DOUBTED).map(({ id }) => topicLink(id)),
    rest > 0 && html("span", {}, `and ${whole(rest)} more, marked unstable or junk in the list.`),
  ] : !data.isStabilityByWords && topics.every(({ stability, cautions }) => stability !== null && !cautions.length) && "Every topic here is stable."));
}

function showOverview() {
  showDoubted();
  put(byId("to-scores"), link({ view: "about" }, { class: "plain" }, "See every topic’s scores."));
  put(byId("all-topics"), topicTable());
  if (data.groups.length) put(byId("gaps"), gapTable(groupColumn(), 6));
  if (data.times.length) put(byId("trends"), trendTable(timeColumn(), 8));
  byId("overview").append(byId("map-card"));
  showMap(null);
}

function showAbout() {
  const score = (name, key, digits) => numberColumn(name, (row) => row[key], (value) => value.toFixed(digits));
  put(byId("scores"), table({
    title: "Scores of all topics",
    rows: allTopics(),
    limit: 30,
    columns: [
      ...topicColumns(),
      numberColumn("Share", (row) => row.share, percent, { wide: true }),
      topics[0].stability !== null && score("Stability", "stability", 2),
      score("Coherence (NPMI)", "npmi", 3),
      { ...score("UMass", "umass", 2), wide: true },
      score("Exclusivity", "exclusivity", 2),
      topics.some(isDoubtful) && textColumn("Cautions", (row) => row.cautions.map(({ name }) => name).join(", "), { show: badges, wide: true }),
    ].filter(Boolean),
  }));
  const rows = data.history.map(([position, value]) =>
    ({ position, value, reading: `Iteration ${whole(position)}: ${value.toFixed(4)}` }));
  if (!rows.length) return;
  const marks = (count) => ticks(rows[0].position, rows.at(-1).position, count, 1).map((at) => [at, whole(at)]);
  figure(byId("curve"), {
    title: "Training curve",
    subtitle: `The objective per token, by iteration. ${TITLE}.`,
    rows,
    columns: [numberColumn("Iteration", (row) => row.position, whole), numberColumn("Objective", (row) => row.value, String)],
    draw: (width, say) => lineChart(width, say, { rows, marks, format: String, start: rows.length - 1 }),
  });
}
