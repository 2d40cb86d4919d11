// Two groups side by side, in every topic.

/** The places of the groups that the address names, or else of the largest two. */
function comparedGroups(column) {
  const bySize = [...column.values.keys()].sort((a, b) => column.documents[b] - column.documents[a]);
  const a = column.values.includes(state.a) ? column.values.indexOf(state.a) : bySize[0];
  return [a, column.values.includes(state.b) ? column.values.indexOf(state.b) : bySize.find((at) => at !== a)];
}

function comparedTopic(column, id, places) {
  const groups = groupsOf(column, id);
  const pair = places.map((at) => groups[at]);
  const gap = pair[0].value - pair[1].value;
  const { verdict, isClear, isTested } = verdictOn(column, id, places);
  const said = pair.map((group) => `${group.name} ${percent(group.value)}${isMeasured(group) ? ` (${rangeOf(group)})` : ""}`);
  return {
    id, pair, gap, verdict, isClear, isTested, name: `${id} ${markedNameOf(id)}`, text: points(gap), strong: isClear,
    reading: `${titleOf(id)}. ${said.join(", ")}: ${verdict}.`,
  };
}

function comparisonNote(column, places, [a, b], rows) {
  if (a.at === b.at) return "Choose two different groups.";
  if (!column.pairs[pairKey(places)]) return "These two were not tested: the page tests the largest groups that have a name.";
  if (!rows[0].isTested) {
    const fewer = bestOf([a, b], (group) => -(group.cases ?? group.documents));
    return `${fewer.name} has too few ${column.unit ? "cases" : "documents"} to tell a difference from chance. ${unitNote(column)}`;
  }
  return `Clear for ${whole(rows.filter((row) => row.isClear).length)} of ${counted(rows.length, "topic")}, in bold. ` +
    `${unitNote(column)}On the right is ${a.name} less ${b.name}, in percentage points.` +
    (data.times.length ? " Groups may differ only because they wrote at different times." : "");
}

function showComparison() {
  const column = groupColumn();
  const [places, groups] = [comparedGroups(column), groupsOf(column, 0)];
  const names = groups.map((group) => `${group.name} (${counted(group.documents, "document")})`);
  places.forEach((at, side) => offer(byId(`group-${"ab"[side]}`), names, at));
  const [a, b] = places.map((at) => groups[at]);
  const rows = topics.map((_, id) => comparedTopic(column, id, places)).sort((x, y) => y.gap - x.gap);
  put(byId("compare-note"), comparisonNote(column, places, [a, b], rows));
  const strongest = (limit) => {
    const kept = new Set([...rows].sort((x, y) => y.strong - x.strong || Math.abs(y.gap) - Math.abs(x.gap)).slice(0, limit));
    return rows.filter((row) => kept.has(row));
  };
  figure(byId("differences"), {
    title: `Topics of ${a.name} against ${b.name}`,
    subtitle: `Share of each group’s text, with 95% intervals, and the gap in points. Bold is clear. ${unitNote(column)}${TITLE}.`,
    rows,
    limit: 30,
    columns: [
      ...topicColumns(),
      ...[a, b].flatMap((group, side) => groupColumns(group.name, (row) => row.pair[side], { named: false })),
      numberColumn("Gap, points", (row) => row.gap, points),
      verdictColumn("Difference", (row) => row.verdict),
    ],
    draw: (width, say, limit) => barChart(width, say, {
      rows: strongest(limit), format: axisPercent, pick: (row) => openTopic(row.id), sides: places.map((at) => names[at]),
    }),
  });
}
