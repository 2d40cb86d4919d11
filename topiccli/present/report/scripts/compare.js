// Two groups side by side, in every topic.

/** The places of the groups that the address names, or else of the largest two. */
function comparedGroups(column) {
  const bySize = [...column.compared].sort((a, b) => column.documents[b] - column.documents[a]);
  const named = (value) => bySize.find((at) => column.values[at] === value);
  const a = named(state.a) ?? bySize[0];
  return [a, named(state.b) ?? bySize.find((at) => at !== a)];
}

function comparedTopic(column, id, places) {
  const pair = places.map((at) => groupOf(column, id, at));
  const gap = pair[0].value - pair[1].value;
  const { verdict, isClear, isTested } = verdictOn(column, id, places);
  const side = (group) => [link(group.target, { class: "plain" }, isolated(group.name), " ", percent(group.value)), rangeOf(group) && ` (${rangeOf(group)})`];
  const reading = () => joined([link(toTopic(id), { class: "plain" }, titleOf(id)), ...pair.map(side), html("b", {}, say(verdict))], " · ");
  return { id, pair, gap, verdict, isClear, isTested, reading, lead: id, name: markedNameOf(id), text: points(gap), strong: isClear, nameTarget: toTopic(id) };
}

function comparisonTally(column, places, rows) {
  if (places[0] === places[1]) return say("Choose two different groups.");
  if (!rows[0].isTested) {
    const { name } = bestOf(rows[0].pair, (group) => -(group.cases ?? group.documents));
    return say("{name} has too few cases to tell a difference from chance.", { name });
  }
  const n = rows.filter((row) => row.isClear).length;
  return n ? say("{n} of {all} topics {n|differs|differ} clearly.", { n, all: rows.length }) : say("No topic differs by more than chance could give.");
}

function compareView() {
  const column = groupColumn();
  const places = comparedGroups(column);
  const rows = topics.map(({ id }) => comparedTopic(column, id, places)).sort((x, y) => y.gap - x.gap);
  const [a, b] = places.map((at) => valueName(column, at));
  const sized = (at) => `${valueName(column, at)} (${documentCount(column.documents[at])})`;
  const sideMenu = (side, name) => menu(`group-${"ab"[side]}`, name, column.compared.map((at) => ({
    text: sized(at),
    isChosen: at === places[side],
    choose: () => choose({ by: column.name, a: column.values[side ? places[0] : at], b: column.values[side ? at : places[1]] }),
  })));
  const surest = (limit) => {
    const chosen = new Set([...rows].sort((x, y) => y.strong - x.strong || Math.abs(y.gap) - Math.abs(x.gap)).slice(0, limit));
    return rows.filter((row) => chosen.has(row));
  };
  return card("compare",
    heading(sayParts("Compare two groups by {column}", { column: groupMenu("compare-column") })),
    html("p", { class: "menus" }, sayParts("{a} against {b}", { a: sideMenu(0, say("First group")), b: sideMenu(1, say("Second group")) })),
    figure({
      key: "differences",
      title: say("Topics by {column}: {a} against {b}", { column: column.name, a, b }),
      verdict: comparisonTally(column, places, rows),
      notes: [
        say("Dots are a topic’s share of each group’s words."),
        rows[0].pair.some((group) => !group.thin) && say("Lines are 95% intervals."),
        say("The gap is “{a}” less “{b}”, in percentage points.", { a, b }),
        rows.some((row) => row.isClear) && say("Clear ones are bold."),
        column.compared.length < column.values.filter(Boolean).length && say("The {n} largest groups can be compared.", { n: column.compared.length }),
        unitNote(column), confoundingNote(), roughNote(),
      ],
      rows,
      limit: 24,
      fewer: surest,
      hasBars: true,
      columns: [
        ...topicColumns(),
        ...[a, b].flatMap((name, side) => groupColumns(name, (row) => row.pair[side], { named: false })),
        tableColumn(say("Gap, points"), POINTS, (row) => row.gap),
        verdictColumn(say("Difference"), (row) => row.verdict),
      ],
      draw: (room) => barChart(room, { key: "differences", format: axisPercent, sides: [a, b] }),
    }));
}
