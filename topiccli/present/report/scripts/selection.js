// The documents view: those that pass the filters, to read and to save.

const DOCUMENTS_A_STEP = 20;

/** Whether the strongest come first. A source, and documents that nothing ranks, are read in order. */
const canRank = () => Boolean(topics[state.topic] || state.theme !== undefined || search(state.q));
const isRanked = () => canRank() && state.order !== "date";

/** How many documents of the whole corpus a selection from the sample stands for. */
function sampleEstimate(count) {
  const tests = testsOf(state);
  if (!tests.size) return null;
  const subject = themeOf(state.theme) ?? topics[state.topic] ?? data.other;
  const known = tests.size === 1 && tests.has("topic") && { main: subject.documents, half: subject.halves }[levelOf(state)];
  if (Number.isInteger(known)) return say("In all there are {n}.", { n: known });
  if (count < 10) return say("In all there may be more.");
  return say("In all there are about {n}.", { n: Number(((count * corpus.documents) / corpus.held).toPrecision(2)) });
}

function selectionNotes(docs) {
  const levelNotes = {
    main: say("These have it as their largest topic."),
    half: say("These are at least half about the topic."),
    some: say("These are at least {share} about the topic, or have it as their largest.", { share: percent(limits.some, 0) }),
  };
  const empty = docs.filter((doc) => !doc.shares.length).length;
  const cut = search(state.q) && corpus.text === "whole" ? library.filter(isCut).length : 0;
  return [
    docs.length > 0 && topics[state.topic] && levelNotes[levelOf(state)],
    state.topic === OTHER && say("These fit no topic, or have no word to count."),
    empty > 0 && say("{n} of them {n|has|have} no word to count, and {n|is|are} left out of the charts.", { n: empty }),
    sampleNote(),
    isSample && sampleEstimate(docs.length),
    textNote(),
    cut > 0 && say("Of {n} long {n|document|documents}, only the first {most} characters are searched.", { n: cut, most: corpus.textLimit }),
  ];
}

function selectionSheet(filters, notes) {
  const ofMain = (of) => (doc) => (doc.main === OTHER ? null : of(doc));
  const names = filters.map(({ text }) => text).join(say("; "));
  return {
    title: filters.length ? `${say("Documents")} ${names}` : say("Documents"),
    notes: [filters.length > 0 && say("Selected by {filters}.", { filters: names }), ...notes],
    columns: [
      tableColumn(say("Document"), TEXT, idOf),
      ...[...finestPeriods, ...data.groups].map((column, at) => tableColumn(column.name, TEXT, (doc) => groupsOfDocument(doc)[at].value)),
      ...(topics[state.topic] ? [tableColumn(titleOf(state.topic), WHOLE_SHARE, (doc) => shareOf(doc, state.topic))] : []),
      tableColumn(say("Largest topic"), TEXT, ofMain((doc) => doc.main)),
      tableColumn(say("Name"), TEXT, (doc) => markedNameOf(doc.main)),
      tableColumn(say("Its share"), WHOLE_SHARE, ofMain((doc) => shareOf(doc, doc.main))),
      ...(hasText ? [tableColumn(say("Text"), TEXT, (doc) => doc.text)] : []),
    ],
  };
}

const orderMenu = () => menu("order", say("Order"), [
  { text: say("Strongest first"), isChosen: isRanked(), choose: () => choose({ order: undefined }) },
  { text: data.times.length ? say("Earliest first") : say("In their own order"), isChosen: !isRanked(), choose: () => choose({ order: "date" }) },
]);

/** With no document left: what lifting each filter would give. */
function waysOut(filters) {
  const ways = filters.map(({ text, without }) => ({ text: say("Without {filter}", { filter: text }), changes: without }));
  if (topics[state.topic] && levelOf(state) !== "some") ways.unshift({ text: say("With less of the topic"), changes: { level: "some" } });
  const offers = ways.map((way) => ({ ...way, count: passing({ ...state, ...way.changes }).length })).filter(({ count }) => count);
  return html("div", { id: "nothing" },
    html("p", {}, search(state.q) && !hasText ? say("There is no text to search.") : say("No document in this page matches.")),
    html("p", { class: "leads" }, offers.map(({ text, changes, count }) => link({ ...state, ...changes }, { class: "lead" }, withCount(text, count)))));
}

function selectionList(docs) {
  const count = kept("listed", DOCUMENTS_A_STEP);
  const { list, shown } = documentList(docs, count, state);
  const more = () => {
    keep("listed", count + Math.max(DOCUMENTS_A_STEP, count));
    const next = document.querySelectorAll("ol.documents > li")[count];
    (next.querySelector("button, a") ?? fill(next, { tabindex: -1 })).focus({ preventScroll: true });
  };
  return [list, shown < docs.length && html("div", { class: "foot" },
    note(say("{shown} of {all} documents are shown.", { shown, all: docs.length })),
    html("div", { class: "tools" }, button(say("Show more"), more, { id: "more", class: "tool strong" })))];
}

function documentsView() {
  if (!library) return wide(card("selection", heading(say("Documents")), waitingNote()));
  const selected = passing(state);
  const docs = isRanked() ? strongestFirst(selected, state) : earliestFirst(selected);
  const filters = setFilters();
  const notes = selectionNotes(docs);
  const found = search(state.q);
  const countOf = countsBy("topic", (doc) => doc.main);
  const entries = [...topics.keys(), OTHER].filter((id) => countOf(id) > 0).sort((a, b) => (a === OTHER) - (b === OTHER) || countOf(b) - countOf(a))
    .map((id) => ({ id, count: countOf(id), target: { ...state, ...NO_TOPIC, topic: id } }));
  const chip = ({ text, without }) => button([isolated(text), html("span", { "aria-hidden": "true" }, "×")], () => choose(without),
    { class: "chip", "aria-label": say("Without {filter}", { filter: text }) });
  const n = docs.length;
  return [
    topicList(say("By largest topic"), entries),
    card("selection",
      html("div", { class: "titled" },
        heading(isSample ? say("{n} {n|document|documents} in the sample", { n }) : documentCount(n)),
        n > 0 && html("div", { class: "tools" },
          canRank() && orderMenu(),
          button(say("Save as a table"), () => saveCsv(selectionSheet(filters, notes), docs), { id: "save-selection", class: "tool strong" }))),
      html("div", { id: "set-filters", class: "chips" }, filters.map(chip)),
      note(sentences(...notes)),
      filterFields(countOf),
      found && searchLeads(found),
      n ? selectionList(docs) : waysOut(filters)),
  ];
}
