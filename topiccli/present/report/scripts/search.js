// Finding topics by words, names and numbers, and saying why a word is not there.

const fold = (text) => text.normalize("NFKC").toLowerCase().replace(/ı|i\u0307/g, "i").replaceAll("’", "'").replaceAll("_", " ");
const UNSPACED = /[\p{sc=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}]/u;
const RUNS = new RegExp(`(?:(?!\\p{P})${UNSPACED.source})+|(?:(?!${UNSPACED.source})[\\p{L}\\p{N}\\p{M}])+`, "gu");
const EDGES = /^[^\p{L}\p{N}]+|[^\p{L}\p{N}\p{M}]+$/gu;
const MOST_TERMS = 12;
let lexicon; // built at the first search, so that the page opens sooner

function openLexicon() {
  const index = (list) => new Map(list.map((text, word) => [fold(text), word]).reverse());
  const removed = data.removed.flatMap(({ why, list }) => list.map((text) => [fold(text), why]));
  const known = index(words.spellings);
  const forms = Object.entries(data.forms).flatMap(([lemma, own]) => own.map((form) => [fold(form), known.get(fold(lemma))]));
  return { folded: words.spellings.map(fold), known, forms: new Map(forms), stems: index(words.stems), removed: new Map(removed) };
}

const isListed = (text) => lexicon.known.has(text) || lexicon.removed.has(text);

/** Text without spaces is cut into the longest listed words. */
function segmented(text) {
  const [letters, terms] = [[...text], []];
  let unknown = false;
  for (let at = 0, size; at < letters.length; at += size) {
    size = Math.min(8, letters.length - at);
    while (size > 1 && !isListed(letters.slice(at, at + size).join(""))) size -= 1;
    const piece = letters.slice(at, at + size).join("");
    terms.push(unknown && !isListed(piece) ? terms.pop() + piece : piece);
    unknown = !isListed(piece);
  }
  return terms;
}

/** The words of a query. Marks are dropped unless they belong to a word, as in c++. */
function termsOf(query) {
  const terms = query.split(/\s+/).flatMap((piece) => {
    const listed = [piece, piece.replace(/^["'“(]+|["'”),.;:!?]+$/g, ""), piece.replace(EDGES, "")].find(isListed);
    if (listed) return [listed];
    const runs = piece.replace(/'s\b/g, "").match(RUNS) ?? [];
    return runs.flatMap((run) => (UNSPACED.test(run) ? segmented(run) : [run]));
  }).slice(0, MOST_TERMS);
  for (let at = 0; at < terms.length; at += 1) {
    const size = [4, 3, 2].find((length) => lexicon.known.has(terms.slice(at, at + length).join(" ")));
    if (size) terms.splice(at, size, terms.slice(at, at + size).join(" "));
  }
  return terms;
}

function byStem(term) {
  for (let size = term.length; size >= Math.max(3, term.length - 6); size -= 1) {
    const start = term.slice(0, size);
    const word = [start, start.replace(/y$/, "i"), `${start}e`].map((stem) => lexicon.stems.get(stem)).find((found) => found >= 0);
    if (word >= 0) return word;
  }
  return undefined;
}

/** {word, remark, others}. Another word stands in for the one typed only with a remark that says so. */
function lookUp(term, isLast) {
  const { folded, known, removed } = lexicon;
  const holders = [...folded.keys()].filter((word) => folded[word].includes(term) && folded[word] !== term);
  const longer = holders.filter((word) => folded[word].startsWith(term));
  const others = [...new Set([...longer, ...holders])].slice(0, 7);
  const standIn = (word, why) => ({ word, remark: `“${term}” ${why} “${words.spellings[word]}”.`, others });
  if (known.has(term)) return { word: known.get(term), others };
  if (removed.has(term)) return { remark: `“${term}” was left out of the model: ${removed.get(term)}.`, others };
  const base = lexicon.forms.get(term) ?? byStem(term);
  if (base >= 0) return standIn(base, "is taken as a form of");
  if (isLast && longer.length) return standIn(longer[0], "is not among the model’s words. Showing");
  if (!/\p{L}/u.test(term)) return { remark: `“${term}” is not among the model’s words: numbers are not counted.`, others };
  const scope = words.complete ? "the model’s" : `the model’s ${whole(folded.length)} commonest`;
  return { remark: `“${term}” is not among ${scope} words: ${data.absent}.`, others };
}

/** {hits, sought, remarks, suggestions}, or null for no query. A hit is {id, text}, best first. */
function search(typed = "") {
  const query = fold(typed.slice(0, 300)).trim();
  if (!query) return null;
  lexicon ??= openLexicon();
  const [, prefix, number] = /^(topic\s*|#)?(\d+)$/.exec(query) ?? [];
  const isNumber = Boolean(prefix) || Number(number) < topics.length;
  const terms = lexicon.known.has(query) ? [query] : isNumber ? [] : termsOf(query);
  const found = terms.map((term, at) => lookUp(term, at === terms.length - 1));
  const sought = [...new Set(found.map(({ word }) => word).filter((word) => word >= 0))];

  const parts = query.match(/[\p{L}\p{N}\p{M}]+/gu) ?? [query];
  const isNamed = (name) => name && parts.every((part) =>
    UNSPACED.test(part) ? name.includes(part) : name.split(/[^\p{L}\p{N}\p{M}]+/u).some((own) => own.startsWith(part)));
  const named = [...topics.keys()].filter((id) => id === Number(number) || isNamed(fold(topics[id].label)));

  const shares = new Map();
  for (const word of sought) {
    const own = words.topics[word];
    for (let at = 0; at < own.length; at += 2) shares.set(own[at], [...(shares.get(own[at]) ?? []), own[at + 1] / 100]);
  }
  const score = (id) => sum(shares.get(id).map(Math.sqrt)); // favours a topic that has every word
  const byWords = [...shares.keys()].filter((id) => !named.includes(id)).sort((a, b) => score(b) - score(a));

  const quoted = sought.map((word) => `“${words.spellings[word]}”`).join(", ").replace(/, (?=“[^“]*$)/, " and ");
  const remarks = found.filter(({ word, remark }) => remark && (word >= 0 || !named.length)).map(({ remark }) => remark);
  if (byWords.length) remarks.push(`Topics by their share of the uses of ${quoted}:`);
  else if (named.length) remarks.push(`Topics of that ${isNumber ? "number" : "name"}:`);
  else if (isNumber) remarks.push(`There is no topic ${number}: they are numbered 0 to ${topics.length - 1}.`);
  else if (!remarks.length) remarks.push(terms.length ? `No topic has much of ${quoted}.` : `“${typed.trim()}” has no word in it.`);
  const start = terms.slice(0, -1).map((term) => `${term} `).join("");
  return {
    sought,
    remarks,
    hits: [
      ...named.map((id) => ({ id, text: id === Number(number) ? "number" : "name" })),
      ...byWords.map((id) => ({ id, text: percent(sum(shares.get(id)) / sought.length, 0) })),
    ],
    suggestions: (found.at(-1)?.others ?? []).filter((word) => !sought.includes(word)).slice(0, 5)
      .map((word) => ({ text: words.spellings[word], query: start + words.spellings[word] })),
  };
}
