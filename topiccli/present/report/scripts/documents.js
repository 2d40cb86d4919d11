// The documents that the page holds, and picking some of them.
//
// A document is {row, id, text, main, shares, original, groups}. `main` is the topic that it counts
// for, or OTHER. `shares` has by turns a topic and its share in thousandths, the largest first.
// `original` is the row that it is a copy of, or its own. `groups` has its place in each of COLUMNS,
// or -1. A passage also has its `source`, its number (`passage`) and that of all `passages`; its `id`
// is that of the source.

const COLUMNS = [...data.times, ...data.groups];
const isSample = corpus.held < corpus.documents;
const hasText = ["whole", "starts"].includes(corpus.text);
let library = null; // the documents, once they are unpacked
let isUnreadable = false;

/** Whether the view lacks its documents yet, so that its height is not the final one. */
const isWaiting = () => !library && !isUnreadable && ["topic", "documents"].includes(state.view);

function bytesOf(base64) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(base64);
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at += 1) bytes[at] = letters.charCodeAt(at);
  return bytes;
}

async function unpacked(block) {
  await new Promise((resume) => setTimeout(resume)); // so that the page answers the reader meanwhile
  const deflated = new Response(bytesOf(block.textContent)).body;
  const fields = await new Response(deflated.pipeThrough(new DecompressionStream("deflate"))).json();
  return fields.row.map((row, at) => ({
    row,
    id: fields.id[at],
    text: fields.text[at],
    main: fields.main[at],
    shares: fields.shares[at],
    original: row - fields.original[at],
    groups: fields.groups.map((places) => places[at]),
    source: fields.source?.[at],
    passage: fields.passage?.[at] ?? 0,
    passages: fields.passages?.[at],
  }));
}

async function openLibrary() {
  try {
    const blocks = await Promise.all([...document.querySelectorAll("script.documents")].map(unpacked));
    isUnreadable = sum(blocks.map((block) => block.length)) !== corpus.held;
    if (!isUnreadable) library = blocks.flat();
  } catch {
    isUnreadable = true;
  }
}

const waitingNote = () => html("p", { class: "waiting", role: "status" }, isUnreadable
  ? say("The documents cannot be opened. The file is cut short, or this browser is from before 2023.")
  : say("Opening the documents…"));

const sampleNote = () => isSample &&
  say("This page holds a random sample of {held} of the {all} documents, to stay small enough to send.", { held: corpus.held, all: corpus.documents });

/** The sentence on how much text the model holds, unless that is all. */
const textNote = () => ({
  private: say("The text was kept out of this model, so only the ids of its documents are shown."),
  counts: say("This model was made from word counts and holds no text, so only the ids of its documents are shown."),
  starts: say("This model holds only the first {n} characters of each document; one trained anew holds more.", { n: corpus.textLimit }),
})[corpus.text];

const isCut = ({ text }) => corpus.text === "whole" && text.length > 0.8 * corpus.textLimit && text.endsWith("…");

/** A document's share of a topic, or 0 if it is too small for the page to know. */
function shareOf({ shares }, topic) {
  for (let at = 0; at < shares.length; at += 2) if (shares[at] === topic) return shares[at + 1] / 1000;
  return 0;
}

const passageIndex = cached(() => new Map(library.filter((doc) => doc.passage).map((doc) => [`${doc.source}#${doc.passage}`, doc])));

/** The passage so many steps on in the same source, if the page holds it. */
const neighbourOf = (doc, steps) => (doc.passage ? passageIndex().get(`${doc.source}#${doc.passage + steps}`) : undefined);

/** How much of a topic a document needs, to be among its documents. */
const LEVELS = {
  main: (doc, topic) => doc.main === topic,
  half: (doc, topic) => doc.main === topic && shareOf(doc, topic) >= 0.5,
  some: (doc, topic) => doc.main === topic || shareOf(doc, topic) >= limits.some,
};
const levelOf = ({ level, topic }) => (topics[topic] && Object.hasOwn(LEVELS, level) ? level : "main");

/** The places of the first and the last period that the address lets through. Names of periods sort as they do. */
function periodBounds(column, { from, to }) {
  const inside = [...column.values.keys()].filter((at) => !(column.values[at] < from || column.values[at] > to));
  return [smallest(inside), largest(inside)];
}

/** By its key, the test of each filter that a target sets. */
function testsOf(target) {
  const { topic, theme, source, q } = target;
  const tests = new Map();
  if (topic !== undefined) tests.set("topic", (doc) => LEVELS[levelOf(target)](doc, topic));
  if (theme !== undefined) tests.set("topic", (doc) => topics[doc.main]?.theme === theme);
  for (const column of data.groups) {
    const value = target[IN_GROUP + column.name];
    const [at, wanted] = [COLUMNS.indexOf(column), column.values.indexOf(value)];
    if (value !== undefined) tests.set(IN_GROUP + column.name, (doc) => wanted >= 0 && doc.groups[at] === wanted);
  }
  if (data.times.length && (target.from ?? target.to) !== undefined) {
    const [at, [first, last]] = [COLUMNS.indexOf(timeColumn()), periodBounds(timeColumn(), target)];
    tests.set("time", (doc) => doc.groups[at] >= first && doc.groups[at] <= last);
  }
  if (source !== undefined) tests.set("source", (doc) => doc.id === source);
  const found = search(q);
  if (found) tests.set("q", (doc) => found.scores.has(doc));
  return tests;
}

/** The documents that pass the filters of a target, or all but one of them. */
function passing(target, except) {
  const tests = [...testsOf(target)].filter(([key]) => key !== except).map(([, test]) => test);
  return library.filter((doc) => tests.every((test) => test(doc)));
}

const MOST_TIES = 300;

/** Those with most of the topic first, or else those that match the search best. */
function strongestFirst(docs, { topic, q }) {
  const scores = search(q)?.scores;
  const strength = (doc) => (scores && !topics[topic] ? scores.get(doc) : Math.round(100 * shareOf(doc, topic ?? doc.main)));
  const ranked = docs.map((doc) => ({ doc, strength: strength(doc), variety: 0 })).sort((a, b) => b.strength - a.strength);
  // Hundreds of short texts may be wholly on a topic. Of those, the ones with its words come first.
  const first = ranked.slice(0, MOST_TIES);
  for (const entry of topics[topic] ? first : []) {
    entry.variety = varietyOf(entry.doc.text, topicFinder(topic)(entry.doc.text.slice(0, 2000)));
  }
  first.sort((a, b) => b.strength - a.strength || b.variety - a.variety);
  return [...first, ...ranked.slice(MOST_TIES)].map(({ doc }) => doc);
}

/** For each column of dates, the periods that a document is dated by. The number of a week tells a reader little. */
const finestPeriods = [...groupedBy(data.times, (column) => column.name).values()]
  .map((own) => bestOf(own, (column) => (column.period === "week" ? 0 : column.values.length)));

/** By date, and then as the model has them. */
function earliestFirst(docs) {
  const at = COLUMNS.indexOf(finestPeriods[0]);
  const date = (doc) => (doc.groups[at] >= 0 ? doc.groups[at] : Number.MAX_SAFE_INTEGER);
  return [...docs].sort((a, b) => date(a) - date(b));
}
