// One topic: its documents, its words, and how it differs over time and between groups.

const USUAL_WORDS = 10; // the slider's step that ranks by frequency alone

/** A list of topics at the side. An entry is {id, count, target}, or {theme} for a heading. */
function topicList(title, entries) {
  const most = largest(entries.map(({ count }) => count ?? 0)) || 1;
  const item = ({ id, count, target, theme }) => (theme ? html("li", { class: "theme" }, isolated(theme.label)) : html("li", {},
    link(target, { "aria-current": id === state.topic && "true", "data-topic": id, title: listOf(topics[id]?.top ?? []) },
      numberBadge(id),
      html("span", {}, isolated(nameOf(id)), badgesOf(id),
        html("i", { style: `width: ${(100 * count) / most}%; --colour: ${id === OTHER ? "var(--other)" : themeColour(topics[id].theme)}` })),
      html("span", { class: "note" }, whole(count)))));
  return html("aside", { class: "card side", "aria-label": title },
    html("p", { class: "note titled" }, html("span", {}, title), html("span", {}, say("Documents"))),
    oneStop(html("ol", { id: "topic-list" }, entries.map(item))));
}

/** Every topic, by theme and then by its documents. A phone gets a menu in place of the list. */
function topicChooser() {
  const entries = summaryRows().filter((row) => row.kind !== "other")
    .map((row) => (row.kind === "theme" ? { theme: row.theme } : { id: row.id, count: row.documents, target: toTopic(row.id) }));
  const options = entries.filter((entry) => !entry.theme).map(({ id, count, target }) => ({
    text: `${id} ${markedNameOf(id)} (${whole(count)})`, isChosen: id === state.topic, choose: () => visit(target),
  }));
  return [topicList(say("All topics"), entries), html("div", { class: "narrow chooser" }, menu("topic-menu", say("Topic"), options))];
}

function topicHead(topic) {
  const { id, theme } = topic;
  const strong = (text) => html("b", {}, text);
  const count = (n, level) => link(toDocuments({ topic: id, level }), { class: "count" }, whole(n));
  const fact = (parts) => html("span", {}, parts);
  const neighbours = topic.nearest.map((other) => topicLink(other));
  return card("topic-head",
    theme !== null && link(toDocuments({ theme }), { class: "note eyebrow", style: `--colour: ${themeColour(theme)}` }, isolated(themeOf(theme).label)),
    heading(numberBadge(id), " ", isolated(nameOf(id))),
    html("p", { id: "topic-facts", class: "facts" },
      fact(sayParts("{count} {n|document has|documents have} it as {n|its|their} largest topic", { n: topic.documents, count: count(topic.documents) })),
      fact(sayParts("{count} {n|is|are} at least half about it", { n: topic.halves, count: count(topic.halves, "half") })),
      fact(sayParts("{share} of all words", { share: strong(percent(topic.share)) })),
      topic.stability !== null && fact(sayParts("stability {score}", { score: strong(topic.stability.toFixed(2)) }))),
    topic.quote && html("blockquote", { dir: "auto" }, quoted(topic.quote)),
    html("div", { id: "cautions", class: "note marks" },
      topic.added && html("p", {}, flag(say("new"), null, "new"), " ", newReason(topic)),
      topic.cautions.map((caution) => html("p", {}, flag(cautionName(caution)), " ", cautionReason(caution)))),
    neighbours.length > 0 && oneStop(html("p", { id: "nearest", class: "leads" }, html("span", { class: "note" }, say("Most like it")), neighbours)));
}

/** How many of the first documents are about as tall as the chart of words beside them. */
function fittingCount(docs) {
  const texts = [...new Set(docs.slice(0, 100).map(({ text }) => text))];
  let lines = 0;
  const count = texts.findIndex((text) => (lines += 3 + Math.min(widthOf(text.slice(0, 340)) / 450, 4.5)) > 26);
  return count < 0 ? 8 : count;
}

function strongestCard(id) {
  const title = html("h3", {}, say("Its strongest documents"));
  if (!library) return card("strongest", title, waitingNote());
  const target = toDocuments({ topic: id, q: state.q, level: state.q && "some" });
  const own = passing(target);
  const docs = strongestFirst(own.length ? own : passing({ ...target, level: "some" }), target);
  const all = own.length ? target : { ...target, level: "some" };
  const n = docs.length;
  const { list, shown } = documentList(docs, fittingCount(docs), target);
  return card("strongest",
    title,
    note(sentences(textNote() ?? say("The topic’s words are marked."), state.q && say("Only those with “{words}”.", { words: state.q }), sampleNote())),
    list,
    isPrinting && shown < n && note(say("{shown} of {all} documents are shown.", { shown, all: n })),
    n ? link(all, { class: "tool strong onward" }, isSample ? say("Read and filter the {n} in this page", { n }) : say("Read and filter all {n}", { n }))
      : note(say("This page has no such document.")));
}

function wordChart(id) {
  const step = /^(\d|10)$/.test(state.words) ? Number(state.words) : USUAL_WORDS;
  const rows = topics[id].rankings[step].map((word) => {
    const [name, value] = [words.spellings[word], topics[id].uses[word]];
    const all = Math.max(words.uses[word], value);
    const target = toDocuments({ topic: id, level: "some", q: name });
    const reading = () => [say("“{word}”: {here} of its {all} uses are in this topic.", { word: name, here: whole(value), all: whole(all) }), readLink(target)];
    return { name, value, all, text: whole(value), colour: "var(--accent)", reading, target };
  });
  return {
    key: "words",
    step,
    title: say("{topic}, its words", { topic: titleOf(id) }),
    notes: [say("Uses in this topic (dark) and in all topics (pale)."), step < USUAL_WORDS && say("Words that are rare elsewhere come first.")],
    rows,
    hasBars: true,
    columns: [
      savedColumn(say("Topic"), TEXT, () => id),
      tableColumn(say("Word"), TEXT, (row) => row.name),
      countColumn(say("Uses here"), (row) => row.value, (row) => row.target),
      countColumn(say("All uses"), (row) => row.all, (row) => toDocuments({ q: row.name })),
    ],
    draw: (room) => barChart(room, { key: "words", format: whole }),
  };
}

function wordCard(id) {
  const title = html("h3", {}, say("Words"));
  const chart = wordChart(id);
  if (!chart.rows.length) return card("words", title, note(say("This topic has no words.")));
  const box = html("div", {}, figure(chart));
  // Only the chart is drawn anew, or the slider would slip from under the finger.
  const oninput = ({ target }) => {
    const step = Math.round(10 * target.value);
    enter({ ...state, words: step === USUAL_WORDS ? undefined : step }, place.kept, true);
    put(box, figure(wordChart(id)));
    drawCharts();
  };
  const slider = html("input", {
    id: "relevance", type: "range", min: 0, max: 1, step: 0.1, value: chart.step / 10, oninput, "aria-label": say("Order of the words"),
  });
  return card("words",
    html("div", { class: "titled" }, title, html("label", { class: "slider" }, say("Most telling"), slider, say("Most frequent"))),
    box);
}

/** The words that each group or period uses for this topic more than the others do. */
function wordingCard(id) {
  const hasWords = (wording) => Object.keys(wording.words[id]).length > 0;
  const wording = data.wordings.find(({ name }) => name === state.wording) ?? data.wordings.find(hasWords) ?? data.wordings[0];
  const column = COLUMNS.find(({ name }) => name === wording.name);
  const columnName = (own) => {
    const { name, period } = COLUMNS.find((each) => each.name === own.name);
    return period ? periodName({ name, period }) : name;
  };
  const options = data.wordings.map((own) => ({ text: columnName(own), isChosen: own === wording, choose: () => choose({ wording: own.name }) }));
  const rows = Object.entries(wording.words[id]).map(([at, list]) => ({ ...groupOf(column, id, Number(at)), list }));
  const wordLinks = (row) => html("span", { class: "chips" },
    joined(row.list.map((q) => link({ ...row.target, q }, { class: "lead" }, isolated(q))), html("span", { hidden: true }, say(", "))));
  return card("wording",
    html("h3", {}, sayParts("How its words differ by {column}", { column: menu("wording-column", say("Column of groups"), options) })),
    !rows.length ? note(sentences(say("The words for this topic differ by no more than chance could give."), sampleNote())) : table({
      key: "wording",
      title: say("{topic}, its words by {column}", { topic: titleOf(id), column: columnName(wording) }),
      notes: [
        say("Words that a group uses for this topic more than the others do. About one in ten may be due to chance."),
        rows.length < column.values.length && say("A group with none is not listed."),
        wording.unit ? say("Each “{unit}” counts as one case.", wording) : say("Each document counts as one case."),
        sampleNote(),
      ],
      rows,
      limit: column.period ? 24 : 12,
      columns: [
        tableColumn(columnName(wording), TEXT, (row) => row.name, { show: (row) => link(row.target, { class: "cell" }, html("b", {}, isolated(row.name))) }),
        tableColumn(say("Words"), TEXT, (row) => listOf(row.list), { show: wordLinks }),
      ],
    }));
}

function topicView() {
  const id = state.topic;
  const charts = [
    data.times.length > 0 && card("time",
      html("h3", {}, sayParts("Over time, by {period}", { period: periodMenu("time-column") })), figure(timeChart(timeColumn(), id))),
    data.groups.length > 0 && card("groups",
      html("h3", {}, sayParts("By {column}", { column: groupMenu("group-column") })), figure(groupChart(groupColumn(), id))),
  ].filter(Boolean);
  return [
    topicChooser(),
    html("div", { class: "cards" },
      wide(topicHead(topics[id])),
      strongestCard(id),
      wordCard(id),
      charts.length === 1 ? wide(charts[0]) : charts,
      data.wordings.length > 0 && wide(wordingCard(id)),
      !isPrinting && wide(mapCard(id))),
  ];
}
