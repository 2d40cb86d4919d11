// The answer that the page opens on: how many documents each theme and topic has, with a quote.

const SUMMARY_TOPICS = 24; // about so many are shown at first

const shareOfDocuments = (count) => count / Math.max(corpus.documents, 1);

/**
 * The lines of the summary, the largest first. Each is {kind, name, documents, colour, target}. Of
 * more than `most` topics, the smaller ones of each theme share a line, so the counts still add up.
 */
function summaryRows(most = Infinity) {
  const ranked = [...topics].sort(byDocuments);
  const largestOnes = new Set(ranked.slice(0, most));
  const linesOf = (own, theme) => {
    const colour = themeColour(theme?.id ?? null);
    const isShown = (topic, at) => at === 0 || largestOnes.has(topic) || topic.added;
    const rest = own.filter((topic, at) => !isShown(topic, at));
    const lines = own.filter((topic) => rest.length < 2 || !rest.includes(topic)).map((topic) => ({
      ...topic, kind: "topic", name: markedNameOf(topic.id), theme, colour, target: toDocuments({ topic: topic.id }),
    }));
    const name = say("{n} smaller topics", { n: rest.length });
    return rest.length < 2 ? lines : [...lines, { kind: "rest", name, theme, documents: sum(rest.map((topic) => topic.documents)) }];
  };
  const themeLines = (theme) => [
    { kind: "theme", name: theme.label, theme, documents: theme.documents, colour: themeColour(theme.id), target: toDocuments({ theme: theme.id }) },
    ...linesOf(topicsOfTheme(theme.id), theme),
  ];
  const other = { ...data.other, kind: "other", name: say("Other"), colour: "var(--other)", target: toDocuments({ topic: OTHER }) };
  return [...(themes.length ? THEMES_BY_SIZE.flatMap(themeLines) : linesOf(ranked)), other];
}

const hasBar = (row) => row.kind === "topic" || row.kind === "other";

function summaryChart() {
  const ofTopic = (of) => (row) => (row.kind === "topic" ? of(row) : null);
  const rows = summaryRows();
  const bar = (row) => ({
    ...row,
    lead: row.kind === "topic" ? row.id : undefined,
    value: hasBar(row) ? row.documents : null,
    text: `${whole(row.documents)} · ${percent(shareOfDocuments(row.documents))}`,
    strong: row.kind === "theme",
    aside: quoted(row.quote),
  });
  const kinds = { theme: say("Theme"), topic: say("Topic"), rest: say("Topic"), other: say("Other") };
  return {
    key: "summary",
    title: say("What the {n} {n|document is|documents are} about", { n: corpus.documents }),
    notes: [
      say("Each document counts once, for its largest topic."),
      corpus.sources > 0 && say("A document is a passage of a longer text."),
      data.other.documents > 0 && (corpus.empty
        ? say("Other has those that fit no topic, and {n} with no word to count.", { n: corpus.empty })
        : say("Other has those that fit no topic.")),
    ],
    rows,
    limit: isPrinting ? Infinity : summaryRows(SUMMARY_TOPICS).length,
    fewer: () => summaryRows(SUMMARY_TOPICS),
    tellsOmission: true,
    hasBars: true,
    columns: [
      ...(themes.length ? [savedColumn(say("Level"), TEXT, (row) => kinds[row.kind]), savedColumn(say("Theme"), TEXT, (row) => row.theme?.label)] : []),
      tableColumn(say("Topic"), TEXT, ofTopic((row) => row.id), { show: (row) => (row.kind === "theme" ? say("Theme") : row.id) }),
      tableColumn(say("Name"), TEXT, (row) => row.name),
      tableColumn(say("Documents"), COUNT, (row) => row.documents),
      tableColumn(say("Share of documents"), SHARE, (row) => shareOfDocuments(row.documents)),
      tableColumn(say("Quote"), TEXT, (row) => row.quote ?? ""),
    ],
    draw: (room) => barChart({ ...room, rows: room.rows.map(bar), scaledBy: room.scaledBy?.map(bar) }, { format: whole }),
  };
}

/** All the documents as one bar, cut by theme. */
const themeStrip = (rows) => oneStop(html("div", { class: "strip" },
  rows.filter((row) => (row.kind === "theme" || row.kind === "other") && row.documents > 0).map((row) => {
    const share = percent(shareOfDocuments(row.documents), 0);
    return link(row.target, { style: `flex: ${row.documents} 0 0; --colour: ${row.colour}`, title: `${row.name} ${share}` },
      html("b", {}, share), " ", html("span", {}, isolated(row.name)));
  })));

function summaryLine(row, most) {
  const names = {
    topic: () => topicLink(row.id),
    rest: () => button(row.name, () => keep("summary-all", true), { class: "plain" }),
  };
  const name = names[row.kind]?.() ?? link(row.target, {}, isolated(row.name));
  const amount = [
    html("span", { class: "track" }, hasBar(row) && html("i", { style: `width: ${(100 * row.documents) / most}%` })),
    html("b", {}, whole(row.documents)), " ",
    html("span", { class: "note" }, percent(shareOfDocuments(row.documents))),
  ];
  const words = row.kind === "topic" && listOf(row.top);
  return html("li", { class: `of-${row.kind}`, style: row.colour && `--colour: ${row.colour}` },
    html("span", { class: "name" }, name),
    row.target ? link(row.target, { class: "amount", title: say("Read the documents") }, amount) : html("span", { class: "amount" }, amount),
    html("span", { class: "quote", dir: "auto", title: row.quote }, quoted(row.quote) || words));
}

/** Each {name, meaning, kind} of the marks that stand beside some topic's name. */
const usedMarks = () => [
  ...(topics.some((topic) => topic.added) ? [{ name: say("new"), meaning: newReason({ added: {} }), kind: "new" }] : []),
  ...[...new Set(topics.map((topic) => topic.unsound))].filter(Boolean).map((kind) => ({ name: say(kind), meaning: cautionReason({ kind }) })),
];

function summaryCard() {
  const chart = summaryChart();
  const rows = shownRows(chart);
  const most = largest(rows.filter(hasBar).map((row) => row.documents)) || 1;
  const warning = !making.hasStructure &&
    say("The words of this text meet in documents no more than if they were shuffled. Do not build on its topics.");
  const saved = { ...chart, notes: [warning, ...chart.notes, ...usedMarks().map(({ name, meaning }) => `[${name}] ${meaning}`)] };
  return card("summary",
    heading(chart.title),
    note(sentences(...chart.notes)),
    warning && html("p", { class: "notice" }, warning),
    themes.length > 0 && themeStrip(rows),
    oneStop(html("ol", { class: "summary" }, rows.map((row) => summaryLine(row, most)))),
    html("div", { id: "marks", class: "note marks" }, usedMarks().map(({ name, meaning, kind }) => html("p", {}, flag(name, null, kind), " ", meaning))),
    footOf(saved, rows, (seen) => pictureTools(seen, rows)));
}
