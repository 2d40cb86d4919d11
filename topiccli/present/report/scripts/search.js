// The search: the documents that have some words, and the topics, groups and ids that the words lead to.

const MOST_TERMS = 12;
const MOST_LEADS = 6;

const lexicon = cached(() => {
  const index = (list) => new Map(list.map((text, word) => [fold(text), word]).reverse());
  const removed = data.removed.flatMap(({ why, list }) => list.map((text) => [fold(text), why]));
  const folded = words.spellings.map(fold);
  return { folded, known: groupedBy(folded.keys(), (word) => folded[word]), stems: index(words.stems), removed: new Map(removed) };
});

/** A query's {text, isExact}. Punctuation around a word goes, but not that of c++, c#, .net or e-mail. */
function termsOf(query) {
  const pieces = [...query.matchAll(/["“「]([^"”」]+)["”」]?|[^\s"“”「」,;、。]+/gu)];
  const bare = (text) => text.replace(/^(?!\.\p{L})[^\p{L}\p{N}\p{S}#@]+|[^\p{L}\p{N}\p{M}\p{S}#%]+$/gu, "");
  const terms = pieces.map(([piece, quoted]) => ({ text: quoted?.trim().replace(/\s+/g, " ") ?? bare(piece), isExact: Boolean(quoted) }));
  return terms.filter(({ text }) => text).slice(0, MOST_TERMS);
}

/** Text without spaces, cut into the longest words that the model knows. The rest is left out. */
function segmented(text) {
  const [letters, found] = [[...text], []];
  const { known, removed } = lexicon();
  for (let at = 0, size; at < letters.length; at += size) {
    const piece = () => letters.slice(at, at + size).join("");
    size = Math.min(8, letters.length - at);
    while (size > 1 && !known.has(piece()) && !removed.has(piece())) size -= 1;
    if (known.has(piece()) && size > 1) found.push(piece());
  }
  return found;
}

/** The ways to read a term, each {words, prefix, remark}. A later one serves if no document has the one before. */
function readingsOf({ text, isExact }, isLast) {
  const parts = !isExact && UNSPACED.test(text) ? segmented(text) : [];
  return [
    { words: [text], isExact },
    parts.length > 0 && parts[0] !== text &&
      { words: parts, remark: say("No document has “{text}” as it stands, so these are sought: {words}.", { text, words: listOf(parts) }) },
    isLast && !isExact && ENDS_IN_LETTER.test(text) &&
      { words: [text], prefix: true, remark: say("No document has the word “{text}”, so words that start so are sought.", { text }) },
  ].filter(Boolean);
}

const findersOf = ({ words: sought, isExact, prefix }) => sought.map((word) => finderOf(isExact ? [word] : formsOf(word), { prefix }));
let lastSearch = { typed: "", found: null };

/** {query, terms, find, scores, remarks}, or null for no query. `scores` has each document with all the words. */
function search(typed = "") {
  if (typed === lastSearch.typed) return lastSearch.found;
  const query = fold(typed.slice(0, 300)).trim();
  const asked = termsOf(query);
  const occurs = (reading) => findersOf(reading).every((find) => library.some((doc) => find(doc.text, 1).length));
  const readings = asked.map((term, at) => {
    const own = readingsOf(term, at === asked.length - 1);
    return hasText ? own.find(occurs) ?? own[0] : own.find((each) => each.words.every((word) => lexicon().known.has(word))) ?? own[0];
  });
  const finders = readings.flatMap(findersOf);
  const phrase = finderOf(asked.length > 1 ? [asked.map(({ text }) => text).join(" ")] : []);
  const scores = new Map();
  for (const doc of finders.length ? library : []) {
    if (!finders.every((find) => find(doc.text, 1).length)) continue;
    const uses = sum(finders.map((find) => Math.sqrt(find(doc.text, 20).length)));
    scores.set(doc, uses + 2 * phrase(doc.text, 3).length - Math.log10(doc.text.length) / 4);
  }
  const found = query ? {
    query,
    terms: readings.filter((reading) => !reading.prefix).flatMap((reading) => reading.words),
    find: (text) => finders.flatMap((find) => find(text)),
    scores,
    remarks: hasText ? readings.map(({ remark }) => remark) : [],
  } : null;
  lastSearch = { typed, found };
  return found;
}

/** The places in `words` of a term's forms. Without the text, a stem has to be guessed. */
function modelWordsOf(term) {
  const { known, stems } = lexicon();
  const own = formsOf(term).flatMap((form) => known.get(form) ?? []);
  for (let size = term.length; !own.length && !hasText && size >= Math.max(3, term.length - 6); size -= 1) {
    if (stems.has(term.slice(0, size))) own.push(stems.get(term.slice(0, size)));
  }
  return own;
}

/** Each {id, share}: a topic with its share of the uses of these words, the largest first. */
function topicsUsing(sought) {
  const all = sum(sought.map((word) => words.uses[word])) || 1;
  const shares = new Map();
  for (const word of sought) {
    const own = words.topics[word];
    for (let at = 0; at < own.length; at += 2) shares.set(own[at], (shares.get(own[at]) ?? 0) + (own[at + 1] / 100) * (words.uses[word] / all));
  }
  return [...shares].map(([id, share]) => ({ id, share })).filter(({ share }) => share >= 0.02).sort((a, b) => b.share - a.share);
}

/** The test of whether a name has every word of a query, or a word that starts so. */
function nameTest(query) {
  const finders = termsOf(query).map(({ text }) => finderOf([text], { prefix: /\p{L}{3}$/u.test(text) }));
  return (name) => finders.length > 0 && finders.every((find) => find(name, 1).length);
}

/** The topics, themes, groups, periods and ids that are called so, as links. */
function namedLeads(query) {
  const isNamed = nameTest(query);
  const number = Number(/^(?:topic|#|主题)?\s*(\d+)$/.exec(query)?.[1]);
  const lead = (target, kind, name, count) => link(target, { class: "lead" },
    html("span", { class: "note" }, kind), " ", isolated(name), count !== undefined && html("span", { class: "note" }, ` ${whole(count)}`));
  const others = { ...state, q: undefined };
  const places = (column) => [...column.values.keys()].filter((at) => (column.period ? column.values[at] === query : isNamed(column.values[at])));
  const groups = COLUMNS.flatMap((column) => places(column).slice(0, MOST_LEADS).map((at) => {
    const target = { ...others, ...filtersOf(column, at) };
    return lead(target, column.name, valueName(column, at), passing(target).length);
  }));
  const ids = query.length < 2 || groups.length ? [] : [...new Set(library.filter((doc) => isNamed(doc.id)).map((doc) => doc.id))];
  return [
    ...topics.filter(({ id, label }) => id === number || isNamed(label)).slice(0, MOST_LEADS).map(({ id }) => topicLink(id)),
    ...themes.filter(({ label }) => isNamed(label)).map(({ id, label }) => lead(toDocuments({ theme: id }), say("Theme"), label)),
    ...groups,
    ...ids.slice(0, MOST_LEADS).map((source) => lead(toDocuments({ source }), say("Document"), source)),
  ];
}

/** What a search says above its documents: remarks, and where else its words lead. */
function searchLeads({ query, terms, remarks }) {
  const { folded, known, removed } = lexicon();
  const phrase = known.get(query) ?? [];
  const parts = terms.flatMap((term) => (known.has(term) || !UNSPACED.test(term) ? [term] : segmented(term)));
  const used = topicsUsing(terms.length > 1 && phrase.length ? phrase : parts.flatMap(modelWordsOf)).slice(0, 5);
  const named = namedLeads(query);
  const absent = terms.filter((term) => !modelWordsOf(term).length && (removed.has(term) || (!hasText && !named.length)));
  const whyAbsent = (word) => (removed.has(word)
    ? say("The topics do not count “{word}”: {why}.", { word, why: removed.get(word) })
    : say("“{word}” is not among the model’s words.", { word }));
  const longer = folded.filter((word) => word.includes(query) && !formsOf(query).includes(word) && (UNSPACED.test(query) || word.startsWith(query)));
  const line = (name, links) => links.length > 0 && oneStop(html("p", { class: "leads" }, html("span", { class: "note" }, name), links));
  return html("div", { id: "leads" },
    note(sentences(...remarks, ...absent.map(whyAbsent))),
    line(say("With that name"), named),
    line(say("Its uses in all the text, by topic"), used.map(({ id, share }) => html("span", { class: "used" }, topicLink(id), " ", html("b", {}, percent(share, 0))))),
    line(say("Longer words"), [...new Set(longer)].slice(0, MOST_LEADS).map((q) => link({ ...state, q }, { class: "lead" }, q))));
}
