// The method: what the figures mean, every topic's scores, the methods paragraph, the training and the settings.

const definitions = (pairs, attributes = {}) =>
  html("dl", attributes, pairs.filter(Boolean).map(([term, meaning]) => [html("dt", {}, term), html("dd", {}, meaning)]));

const glossaryCard = () => card("glossary", heading(say("What the figures mean")), definitions([
  [say("Documents"), sentences(
    say("A document counts for its largest topic, even if that is well under half of it. One that has no word to count, or fits no topic, counts as Other."),
    sampleNote(), isSample && say("Lists, searches and words by group are of that sample. All other counts, shares and verdicts are of every document."))],
  [say("Share of words"), say("How much of the text a topic accounts for. The shares add up to 100%, and long documents count for more.")],
  [say("Stability"), stabilityGuide()],
  [say("Coherence"), say("Whether the topic’s top ten words really meet in the same documents; higher is better. As NPMI it runs from −1 to 1, and 0 is chance; very short texts put it lower, for good topics too. UMass is the same idea on a scale that ends near 0.")],
  [say("Exclusivity"), say("How far those words belong to this topic alone, from 0 to 1.")],
  [say("Most telling"), say("Words that are much commoner in the topic than elsewhere. The slider is the weight λ of relevance, from 0 to 1.")],
  ...(COLUMNS.length ? [
    [say("95% interval"), say("The range of shares that the text is consistent with; few documents make it wide. On short texts, shares lie further apart than plain averages of the documents’.")],
    [say("Cases"), say("Documents that belong together are alike, and count as one case: the passages of one text, and all of one speaker’s if the compared groups are groups of speakers. Each comparison names its cases.")],
    [say("Difference"), say("It is clear if chance would seldom give it, allowing for all the topics and all the groups that are compared (q under {limit}). Otherwise it could be chance, which does not show that there is none. A difference does not show its cause.", { limit: limits.clear })],
  ] : []),
  data.uncharted.length > 0 && [say("Not charted"), say("{columns}: private, of too many different values, or not a grouping.", { columns: listOf(data.uncharted) })],
  [say("Search"), say("It finds the documents that have all the words, in the singular or plural, and in Simplified or Traditional characters. Put a phrase, or an exact form, in quotation marks.")],
  [say("Keyboard"), say("/ goes to the search box. The arrows move within a list, table, chart or row of buttons, and Enter opens. On the map, + and − zoom, and Shift with an arrow moves it.")],
  data.locale.code !== "en" && [say("Translation"), say("The translation of this page is model-written.")],
], { class: "glossary" }));

function scoreCard() {
  const score = (name, key, digits, more) => tableColumn(name, decimals(digits), (row) => row[key], more);
  return card("scores", heading(say("Scores")), table({
    key: "scores",
    title: say("Scores"),
    notes: [say("For stability, coherence and exclusivity, higher is better.")],
    rows: topics,
    limit: isPrinting ? Infinity : 30,
    columns: [
      ...topicColumns(),
      tableColumn(say("Words"), TEXT, (row) => listOf(row.top), { roomy: true, show: (row) => html("span", { class: "note words" }, listOf(row.top)) }),
      countColumn(say("Documents"), (row) => row.documents, (row) => toDocuments({ topic: row.id }), { roomy: true }),
      tableColumn(say("Share of words"), SHARE, (row) => row.share, { roomy: true }),
      topics[0].stability !== null && score(say("Stability"), "stability", 2),
      score(say("Coherence (NPMI)"), "npmi", 3),
      score("UMass", "umass", 2, { roomy: true }),
      score(say("Exclusivity"), "exclusivity", 2),
      topics.some(isDoubtful) && tableColumn(say("Cautions"), TEXT, (row) => listOf(row.cautions.map(cautionName)), {
        roomy: true, show: (row) => joined(row.cautions.map((caution) => flag(cautionName(caution), cautionReason(caution))), " "),
      }),
    ].filter(Boolean),
  }));
}

function methodCard() {
  const showsWorks = kept("works", false);
  const text = [making.paragraph, ...making.works].join("\n\n");
  return card("method",
    heading(say("How it was made")),
    html("p", { class: "passage" }, making.paragraph),
    html("div", { class: "tools" },
      button(say("Copy"), () => copy({ "text/plain": text }), { class: "tool strong" }),
      button(say("References"), () => keep("works", !showsWorks), { id: "show-works", class: "tool strong", "aria-expanded": String(showsWorks) })),
    (showsWorks || isPrinting) && html("ol", { class: "note works" }, making.works.map((work) => html("li", {}, work))));
}

function trainingCard() {
  const rows = making.history.map(([position, value]) =>
    ({ position, value, reading: () => say("Iteration {n}: {value}", { n: position, value: value.toFixed(4) }) }));
  const marks = (count) => ticks(rows[0].position, rows.at(-1).position, count, 1).map((at) => [at, whole(at)]);
  return rows.length > 0 && card("training", heading(say("Training")), figure({
    key: "curve",
    title: say("Training"),
    notes: [say("The curve is the {objective} per word, by iteration; it levels off as the model settles.", { objective: making.objective })],
    rows,
    columns: [tableColumn(say("Iteration"), COUNT, (row) => row.position), tableColumn(making.objective, decimals(4), (row) => row.value)],
    draw: (room) => lineChart(room, { key: "curve", marks, format: String }),
  }));
}

function settingsCard() {
  const showsAll = kept("settings", false);
  return card("settings",
    heading(say("Settings")),
    definitions(making.settings.main),
    button(say("Other settings, all at their defaults"), () => keep("settings", !showsAll), { id: "other-settings", class: "tool strong", "aria-expanded": String(showsAll) }),
    showsAll && definitions(making.settings.other));
}

const aboutView = () => html("div", { class: "cards" }, wide(glossaryCard()), wide(scoreCard()), wide(methodCard()), trainingCard(), settingsCard());
