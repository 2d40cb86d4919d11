// Finding words in a text, however they are spelled: in any case, with or without accents, and in
// Simplified or Traditional characters. The text stays as it is, and the pattern allows for each.

const UNSPACED = /[\p{sc=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Hangul}]/u; // Korean joins its particles on
const LETTER = `(?!${UNSPACED.source})[\\p{L}\\p{N}\\p{M}]`; // of a script with spaces between its words
const ENDS_IN_LETTER = new RegExp(`${LETTER}$`, "u");
const STARTS_WITH_LETTER = new RegExp(`^${LETTER}`, "u");
const WORD_END = `(?!${LETTER}|\\+\\+|#(?!\\w))`; // so C is not found in C++ or C#
const MASK = /^\[(?:email|phone|name)\]/;

const [TRADITIONAL, TWINS] = data.twins.map((letters) => [...letters]);
const SIMPLIFIED = new Map(TRADITIONAL.map((letter, at) => [letter, TWINS[at]]));

/** The spelling by which words are compared. */
const fold = (text) => text.normalize("NFKC").toLowerCase().replace(/ı|i\u0307/g, "i").replaceAll("’", "'").replaceAll("_", " ")
  .replace(/\p{sc=Han}/gu, (letter) => SIMPLIFIED.get(letter) ?? letter);

/** By a folded character, the others that it stands for. */
const variantsOf = cached(() => {
  const range = (first, last) => Array.from({ length: last - first + 1 }, (_, at) => String.fromCodePoint(first + at));
  const others = [...TRADITIONAL, "’", ...range(0xc0, 0x24f), ...range(0x1e00, 0x1eff), ...range(0xff01, 0xff5e), "ё"];
  return groupedBy(others, (letter) => SIMPLIFIED.get(letter) ?? fold(letter).normalize("NFD").replace(/\p{M}/gu, ""));
});

/** The source of a pattern for a folded word or phrase. A hyphen may also be a space, or nothing. */
function patternOf(folded) {
  const letters = [...folded];
  return letters.map((letter, at) => {
    if (letter === " ") return "[\\s_\\-‐]+";
    if (letter === "-" && at > 0 && at < letters.length - 1) return "[\\s\\-‐‑–]?";
    const own = `[${letter.replace(/[\\\]^-]/, "\\$&")}${(variantsOf().get(letter) ?? []).join("")}]`;
    return at > 0 && UNSPACED.test(letter) ? `\\n?${own}` : own; // Chinese is wrapped even inside a word
  }).join("");
}

/**
 * The function that gives the {start, stop} of each of these folded words in a text, or only of the
 * first so many. A word must be whole, unless it is a `prefix`.
 */
function finderOf(spellings, { prefix = false } = {}) {
  const longestFirst = [...spellings].sort((a, b) => b.length - a.length);
  const byEnding = groupedBy(longestFirst, (word) => ENDS_IN_LETTER.test(word));
  const choices = (own, end) => own && `(?:${own.map(patternOf).join("|")})${end}`;
  const sources = [choices(byEnding.get(true), prefix ? `(?:${LETTER})*` : WORD_END), choices(byEnding.get(false), "")];
  const pattern = new RegExp(sources.filter(Boolean).join("|") || "(?!)", "giu");
  return (text, most = Infinity) => {
    const marks = [];
    pattern.lastIndex = 0;
    // The start of a word is checked here, since a pattern that looks behind is many times slower.
    for (let found; marks.length < most && (found = pattern.exec(text));) {
      const start = found.index;
      const isInside = STARTS_WITH_LETTER.test(found[0]) && ENDS_IN_LETTER.test(text.slice(Math.max(start - 2, 0), start));
      if (!isInside && !MASK.test(text.slice(start - 1, start + 6))) marks.push({ start, stop: pattern.lastIndex });
    }
    return marks;
  };
}

const familyIndex = cached(() => new Map(data.families.flatMap((family) => {
  const folded = family.map(fold);
  return folded.map((word) => [word, folded]);
})));

/** A folded word with its plural or singular, and whatever else the model counts as the same. */
const formsOf = (word) => familyIndex().get(word) ?? [word];

const MARKED_STEPS = [6, 10]; // of the slider: the rankings whose words are marked in documents

/** The finder of a topic's words. A lone Han character is mostly part of another word. */
const topicFinder = cached((id) => {
  const spellings = MARKED_STEPS.flatMap((step) => topics[id]?.rankings[step] ?? []).map((word) => fold(words.spellings[word]));
  return finderOf(new Set(spellings.filter((word) => word.length > 1).flatMap(formsOf)));
});

/** How many different words some marks of a text are. */
const varietyOf = (text, marks) => new Set(marks.map(({ start, stop }) => text.slice(start, stop).toLowerCase())).size;
