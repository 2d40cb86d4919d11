// One topic: its documents, words, course over time and groups.

const [FIRST_DOCUMENTS, SHORT_PASSAGE] = [4, 1000]; // twice as many if passages are narrower, in pixels
const USUAL_WORDS = 10; // the slider's step that ranks by frequency alone

const isDoubtful = (topic) => topic.cautions.length > 0;
const badges = (topic) => topic.cautions.map(({ name, why }) => html("span", { class: "flag", title: why }, name));
const fact = (value, name) => html("span", {}, html("b", {}, value), ` ${name}`);

/** `marks` are the lengths, in characters, of the plain and the marked stretches of `text` by turns. */
function marked(text, marks) {
  const letters = [...text];
  let from = 0;
  return [...marks, Infinity].map((length, at) => {
    const piece = letters.slice(from, (from += length)).join("");
    return at % 2 ? html("mark", {}, piece) : piece;
  });
}

function documentRow({ document: number, share, copies, excerpt, marks, textMarks }) {
  const { id, about, text, cut } = data.documents[number];
  const body = html("p", { class: "passage", dir: "auto" }, marked(excerpt, marks));
  const ending = note(`The text goes on. This page holds its first ${whole([...text].length)} characters.`);
  ending.hidden = true;
  const [closed, opened] = [cut ? "Read more" : "Read the whole text", "Show only the passage"];
  const toggle = text && button(closed, () => {
    const opens = body.classList.toggle("whole");
    put(body, opens ? marked(text, textMarks) : marked(excerpt, marks));
    put(fill(toggle, { "aria-expanded": String(opens) }), opens ? opened : closed);
    ending.hidden = !(opens && cut);
    if (!opens) toggle.scrollIntoView({ block: "nearest" });
  }, { class: "plain", "aria-expanded": "false" });
  const details = [...about, copies && `and ${whole(copies)} ${copies === 1 ? "copy" : "copies"}`].filter(Boolean);
  return html("li", {},
    note(html("b", {}, html("bdi", {}, id)), details.map((value) => [" · ", html("bdi", {}, value)]),
      html("span", { class: "share" }, `${percent(share, 0)} on this topic`)),
    excerpt && body, ending, toggle);
}

function showDocuments(id) {
  const [list, entries] = [put(byId("documents")), topics[id].documents];
  const size = FIRST_DOCUMENTS * (entries.every(({ excerpt }) => widthOf(excerpt) < SHORT_PASSAGE) ? 2 : 1);
  const more = button("", () => {
    const next = list.children.length;
    extend();
    fill(list.children[next], { tabindex: -1 }).focus({ preventScroll: true });
  }, { class: "tool" });

  function extend() {
    const shown = list.children.length;
    fill(list, {}, entries.slice(shown, shown + size).map(documentRow));
    more.textContent = `More documents (${entries.length - list.children.length})`;
    more.hidden = list.children.length === entries.length;
  }

  extend();
  const source = (entry) => data.documents[entry.document];
  const columns = [
    { name: "Topic", of: () => id },
    { name: "Name", of: () => nameOf(id) },
    { name: "Document", of: (entry) => source(entry).id },
    { name: "Share", of: (entry) => entry.share },
    { name: "Passage", of: (entry) => entry.excerpt },
  ];
  const save = button("CSV", () => saveCsv(`${titleOf(id)}, documents`, columns, entries), { class: "tool" });
  put(byId("document-tools"), entries.length ? [more, save] : note("No document has this topic."));
}

function showWords(id, sought) {
  const step = /^(\d|10)$/.test(state.words) ? Number(state.words) : USUAL_WORDS;
  byId("relevance").value = step / 10;
  const rows = topics[id].rankings[step].map((word) => {
    const [name, value] = [words.spellings[word], topics[id].uses[word]];
    const all = Math.max(words.uses[word], value);
    const reading = `“${name}”: ${whole(value)} of its ${whole(all)} uses are in this topic.`;
    return { name, value, all, text: whole(value), reading, marked: sought.includes(word) };
  });
  if (!rows.length) return put(byId("words"), note("This topic has no words."));
  const pick = (row) => go({ q: row.name });
  return figure(byId("words"), {
    title: `${titleOf(id)}, its words`,
    subtitle: `Uses in this topic (dark) and in all topics (pale). ${TITLE}.`,
    rows,
    columns: [
      { name: "Topic", of: () => id, seen: false },
      textColumn("Word", (row) => row.name),
      numberColumn("Uses here", (row) => row.value, whole),
      numberColumn("All uses", (row) => row.all, whole),
    ],
    draw: (width, say) => barChart(width, say, { rows, format: (uses) => uses.toLocaleString("en"), pick }),
  });
}

function showTopic(found) {
  const [id, view] = [state.topic, byId("topic")];
  const topic = topics[id];
  put(byId("topic-title"), html("span", { class: "number" }, id), html("bdi", {}, nameOf(id, 5)));
  put(byId("topic-facts"),
    fact(percent(topic.share), "of the text"),
    fact(whole(topic.leads), topic.leads === 1 ? "document is mainly about it" : "documents are mainly about it"),
    topic.stability !== null && fact(topic.stability.toFixed(2), "stability"),
    topic.label && html("span", {}, topic.top.slice(0, 7).join(", ")));
  put(byId("cautions"), topic.cautions.map(({ name, why }) => html("p", {}, html("span", { class: "flag" }, name), ` ${why}`)));
  oneStop(put(byId("nearest"), topic.nearest.length > 0 && html("span", { class: "note" }, "Most like it"),
    topic.nearest.map((other) => topicLink(other))));
  if (view.dataset.topic !== String(id)) showDocuments(id); // an opened text stays open otherwise
  view.dataset.topic = id;
  showWords(id, found?.sought ?? []);
  if (data.times.length) figure(byId("time"), timeChart(timeColumn(), id));
  if (data.groups.length) figure(byId("groups"), groupChart(groupColumn(), id));
  view.append(byId("map-card"));
  showMap(id, new Set(found?.hits.map((hit) => hit.id)));
}
