// One document in a list: its telling part with the words marked, its neighbours, and its citation.

const SENTENCE_END = /[.!?]["'”’)]*(?:\s+|$)|[。！？][”）]?\s*|\n\s*\n/g;
const sentenceEnds = (text) => [...text.matchAll(SENTENCE_END)].map((end) => end.index + end[0].length);
const SOUGHT_WEIGHT = 10; // of a searched word against one of the topic

/** The {start, stop, isSought} of the searched words and the topic's words in a text, in order and apart. */
function marksIn(text, { topic, q }) {
  const sought = (search(q)?.find(text) ?? []).map((mark) => ({ ...mark, isSought: true }));
  const overlaps = (a, b) => a.start < b.stop && b.start < a.stop;
  const topical = topics[topic] ? topicFinder(topic)(text).filter((mark) => !sought.some((other) => overlaps(mark, other))) : [];
  const marks = [...sought, ...topical].sort((a, b) => a.start - b.start || b.stop - a.stop);
  let done = 0;
  return marks.filter((mark) => mark.start >= done && (done = mark.stop));
}

/** The part of a text from `start` to `stop`, with its marks. */
function marked(text, marks, start = 0, stop = text.length) {
  const parts = [];
  let done = start;
  for (const mark of marks.filter((each) => each.start >= start && each.stop <= stop)) {
    parts.push(text.slice(done, mark.start), html("mark", { class: mark.isSought && "sought" }, text.slice(mark.start, mark.stop)));
    done = mark.stop;
  }
  return [...parts, text.slice(done, stop)];
}

/** The run of marks within so many characters that has the most different words. Searched words count most. */
function richestMarks(text, marks, size) {
  const weight = (run) => varietyOf(text, run) + SOUGHT_WEIGHT * varietyOf(text, run.filter((mark) => mark.isSought));
  const runs = marks.map((first, at) => marks.slice(at, at + 40).filter((mark) => mark.stop <= first.start + size));
  return bestOf(runs.map((run) => ({ run, weight: weight(run) })), (each) => each.weight)?.run ?? [];
}

/** A place to cut a text, at or soon before `at` and not before `least`: after a word or a clause if it can be. */
function cutNear(text, at, least) {
  const from = Math.max(least, at - 30);
  const upToBreak = /.*[\s，、；]/s.exec(text.slice(from, at));
  if (upToBreak) return from + upToBreak[0].length;
  return /[\udc00-\udfff]/.test(text[at]) ? at - 1 : at; // not inside an emoji
}

/** The start and stop of the stretch that a list shows. It begins and ends with a sentence where one is near. */
function excerptOf(text, marks) {
  const size = UNSPACED.test(text.slice(0, 20)) ? 150 : 340;
  if (text.length <= 1.25 * size) return [0, text.length];
  const best = richestMarks(text, marks, 0.8 * size);
  const [first, last] = [best[0]?.start ?? 0, best.at(-1)?.stop ?? 0];
  const ends = sentenceEnds(text);
  const latest = Math.min(first, text.length - size);
  const starts = [0, ...ends].filter((end) => end >= latest - size / 2 && end <= first);
  const start = starts.findLast((end) => end <= latest) ?? starts[0] ?? cutNear(text, latest - 20, 0);
  const reach = Math.max(start + size, last);
  if (reach + size / 8 >= text.length) return [start, text.length];
  const stops = ends.filter((end) => end >= Math.max(last, reach - size / 3) && end <= reach + size / 8);
  return [start, stops.at(-1) ?? cutNear(text, reach, last)];
}

/** The part of a sentence that the passage before has, and that of one which goes on in the next. */
function sentenceRests(doc) {
  const isOpen = (text) => sentenceEnds(text).at(-1) !== text.length;
  const [before, after] = [neighbourOf(doc, -1)?.text ?? "", neighbourOf(doc, 1)?.text ?? ""];
  return [before.slice(sentenceEnds(before).at(-1) ?? 0), isOpen(doc.text) ? after.slice(0, sentenceEnds(after)[0]) : ""];
}

const idOf = (doc) => (doc.passage ? `${doc.id}#${doc.passage}` : doc.id);
const passageName = (doc) => say("passage {n} of {all}", { n: doc.passage, all: doc.passages });

/** Each {column, at, value} of a document: its dates by the shortest period, and its groups. */
const groupsOfDocument = (doc) => [...finestPeriods, ...data.groups]
  .map((column) => ({ column, at: doc.groups[COLUMNS.indexOf(column)] }))
  .map(({ column, at }) => ({ column, at, value: column.values[at] ? valueName(column, at) : "" }));

function citationOf(doc, text) {
  const groups = groupsOfDocument(doc).filter(({ value }) => value)
    .map(({ column, value }) => say("{column}: {value}", { column: column.name, value }));
  const source = [doc.id, doc.passage > 0 && passageName(doc), ...groups].filter(Boolean).join(say("; "));
  return say("“{text}” ({source})", { text: text.replace(/\s+/g, " ").trim(), source });
}

function documentHead(doc) {
  const groups = groupsOfDocument(doc).filter(({ value }) => value).slice(0, 4).map(({ column, at, value }) => {
    const isPlain = column.period || (/\p{L}/u.test(value) && !/^(yes|no|true|false|[a-z是否])$/i.test(value)); // without its column
    return link(toDocuments(filtersOf(column, at)), { title: column.name }, !isPlain && `${column.name} `, isolated(value));
  });
  const id = html("b", {}, isolated(doc.id));
  const name = doc.passage ? [link(toDocuments({ source: doc.id }), {}, id), " · ", passageName(doc)] : id;
  return oneStop(html("p", { class: "about note" }, joined([name, ...groups], " · ")));
}

/** A document's share of the topic at hand, or else its largest topic. */
function shareNote(doc, { topic }) {
  if (topics[topic]) return note(say("{share} on this topic", { share: percent(shareOf(doc, topic), 0) }));
  if (doc.main === OTHER) return note(doc.shares.length ? say("fits no topic") : say("has no word that the topics count"));
  return note(topicLink(doc.main), " ", percent(shareOf(doc, doc.main), 0));
}

/** The opened text, between as many neighbours as the reader asked for. Its first and last sentences are made whole. */
function wholeText(doc, target, { before, after }) {
  const rest = (text) => html("span", { class: "rest" }, text);
  const paragraph = (steps) => {
    const own = steps ? neighbourOf(doc, steps) : doc;
    if (!own) return note(say("Passage {n} is not in this page.", { n: doc.passage + steps }));
    const [lead, tail] = sentenceRests(own);
    return html("p", { class: steps ? "passage whole neighbour" : "passage whole", dir: "auto" },
      own !== doc && html("span", { class: "note under" }, passageName(own)),
      steps === -before && lead && rest(`${lead} `),
      marked(own.text, marksIn(own.text, target)),
      steps === after && tail && rest(` ${tail.trimEnd()}`));
  };
  const shares = doc.shares.filter((_, at) => at % 2 === 0).map((id) => html("span", {}, topicLink(id), " ", percent(shareOf(doc, id), 0)));
  return [
    Array.from({ length: before + 1 + after }, (_, at) => paragraph(at - before)),
    isCut(doc) && note(say("The text goes on. The model holds its first {n} characters.", { n: corpus.textLimit })),
    html("p", { class: "leads note" }, shares),
  ];
}

/** The excerpt that a list shows, as children, with an ellipsis where it is cut. */
function excerptParts(doc, target) {
  const marks = marksIn(doc.text, target);
  const [start, stop] = excerptOf(doc.text, marks);
  const [lead, tail] = sentenceRests(doc);
  const parts = marked(doc.text, marks, start, doc.text.slice(0, stop).trimEnd().length);
  const isPart = start > 0 || stop < doc.text.length || Boolean(lead || tail);
  return { isPart, parts: [(start > 0 || lead) && "…", parts, (stop < doc.text.length || tail) && "\u00a0…"] };
}

/** A document as an item of a list. `copies` are the others that it stands for. */
function documentItem(doc, copies, target) {
  const key = `document-${doc.row}`;
  const opened = kept(key, false); // or how many passages `before` and `after` it are shown
  const { isPart, parts } = excerptParts(doc, target);
  const excerpt = html("p", { class: "passage", dir: "auto" }, parts);
  const { before = 0, after = 0 } = opened || {};
  const action = (name, text, onclick, more) => button(text, onclick, { id: `${key}-${name}`, class: "plain", ...more });
  const toggle = () => {
    keep(key, !opened && { before, after });
    if (opened) byId(key).scrollIntoView({ block: "nearest" });
  };
  return html("li", { id: key },
    documentHead(doc),
    doc.text && (opened ? wholeText(doc, target, opened) : excerpt),
    oneStop(html("div", { class: "actions" },
      doc.text && [
        (isPart || opened) && action("open", opened ? say("Show less") : say("Read all"), toggle, { "aria-expanded": String(Boolean(opened)) }),
        doc.passage - before > 1 && action("before", say("Passage before"), () => keep(key, { before: before + 1, after })),
        doc.passage > 0 && doc.passage + after < doc.passages && action("after", say("Passage after"), () => keep(key, { before, after: after + 1 })),
        action("cite", say("Copy with citation"), () => copy({ "text/plain": citationOf(doc, opened ? doc.text : excerpt.textContent) })),
      ],
      copies.length > 0 && action("copies", say("{n} {n|copy|copies}", { n: copies.length }),
        () => keep(`${key}-copies`, !kept(`${key}-copies`)), { class: "plain copies", "aria-expanded": String(kept(`${key}-copies`, false)) }),
      shareNote(doc, target))),
    kept(`${key}-copies`) && html("div", { class: "copied" }, copies.map(documentHead)));
}

/** A list of the first `count` texts. Copies go under the first of them. `shown` counts those too. */
function documentList(docs, count, target) {
  const sets = [...groupedBy(docs, (doc) => doc.original).values()].slice(0, count);
  return {
    shown: sum(sets.map((set) => set.length)),
    list: html("ol", { class: "documents" }, sets.map(([doc, ...copies]) => documentItem(doc, copies, target))),
  };
}
