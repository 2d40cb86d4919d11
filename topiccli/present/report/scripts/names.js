// What numbers, topics, groups and periods are called, and how a name is cut to fit.

const whole = (number) => grouped(Math.round(number));
const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
const points = (change) => `${change <= -0.0005 ? "−" : "+"}${Math.abs(100 * change).toFixed(1)}`;
const listOf = (texts) => texts.join(say(", "));
const quoted = (text) => text && say("“{text}”", { text });
const documentCount = (n) => say("{n} {n|document|documents}", { n });

/** The number that stands for the documents which are empty or fit no topic. */
const OTHER = topics.length;
const byDocuments = (a, b) => b.documents - a.documents;
const topicsOfTheme = (theme) => topics.filter((topic) => topic.theme === theme).sort(byDocuments);
for (const theme of themes) theme.documents = sum(topicsOfTheme(theme.id).map((topic) => topic.documents));
const THEMES_BY_SIZE = [...themes].sort(byDocuments);
const themeOf = (id) => themes.find((theme) => theme.id === id);
const THEME_COLOURS = 8; // in style.css
const themeColour = (id) => (id === null ? "var(--bar)" : `var(--theme-${THEMES_BY_SIZE.indexOf(themeOf(id)) % THEME_COLOURS})`);

function nameOf(id) {
  if (id === OTHER) return say("Other");
  return topics[id].label || listOf(topics[id].top.slice(0, 3)) || say("(empty topic)");
}

/** What must stay with a topic's name wherever it goes: that it is new, or not to be built on. */
const marksOf = (id) => [topics[id]?.added && say("new"), topics[id]?.unsound && say(topics[id].unsound)].filter(Boolean);
const markedNameOf = (id) => [...marksOf(id).map((mark) => `[${mark}]`), nameOf(id)].join(" ");
const titleOf = (id) => (id === OTHER ? nameOf(id) : say("Topic {topic}: {name}", { topic: String(id), name: markedNameOf(id) }));

const isDoubtful = (topic) => topic.cautions.length > 0;
const cautionName = ({ kind, twin }) => (twin === null ? say(kind) : say("duplicate of {topic}", { topic: String(twin) }));
const cautionReason = ({ kind }) => ({
  empty: say("No text belongs to it."),
  tiny: say("Too little text belongs to it to say much."),
  duplicate: say("It has nearly the same words as a larger topic."),
  background: say("It is spread thinly over most documents: more a manner than a subject."),
  junk: say("Its words seldom meet in the same documents, so it may be no subject at all."),
  unstable: say("It may not come back when the program starts afresh. Do not build on it."),
  scarce: say("It was asked for by a few words, and the text has little of it."),
})[kind];
const newReason = ({ added }) => (added.date
  ? say("It was added later, for a subject that appeared in text up to {date}.", added)
  : say("It was added later, for a subject that appeared in new text."));

const flag = (text, title, kind = "") => html("span", { class: `flag ${kind}`, title }, text);
const numberBadge = (id) => html("span", { class: "number" }, id === OTHER ? "–" : id);

/** The `marksOf` a topic, as badges. */
function badgesOf(id) {
  const topic = topics[id] ?? {};
  return [
    topic.added && [" ", flag(say("new"), newReason(topic), "new")],
    topic.unsound && [" ", flag(say(topic.unsound), cautionReason({ kind: topic.unsound }))],
  ];
}

/** The name of the group or period at a place in a column. */
function valueName(column, at) {
  const value = column.values[at];
  if (column.period === "decade") return say("{decade}s", { decade: value.slice(0, -1) });
  return value || say("(blank)");
}

const spanName = (first, last) => (first === last ? first : say("{first} to {last}", { first, last }));

const FONT = getComputedStyle(document.body).fontFamily;
const ruler = document.createElement("canvas").getContext("2d");

function widthOf(text, size = 13, weight = 400) {
  ruler.font = `${weight} ${size}px ${FONT}`;
  return ruler.measureText(text).width;
}

function shortened(text, room, ...font) {
  if (widthOf(text, ...font) <= room) return text;
  const letters = [...text].slice(0, Math.max(1, room / 3));
  while (letters.length > 1 && widthOf(`${letters.join("")}…`, ...font) > room) letters.pop();
  return `${letters.join("").trimEnd()}…`;
}

/** A name cut to fit, keeping what tells it from the `others`: "Department…Health". */
function shortenedAmong(name, others, room, ...font) {
  const plain = shortened(name, room, ...font);
  const alike = plain === name ? [] : others.filter((other) => other !== name && other.startsWith(plain.slice(0, -1)));
  if (!alike.length) return plain;
  const letters = [...name];
  const sharedWith = (other) => [...other, null].findIndex((letter, at) => letter !== letters[at]);
  const shared = Math.min(largest(alike.map(sharedWith)), letters.length - 1);
  const wordStart = letters.lastIndexOf(" ", shared) + 1;
  const head = shortened(name, 0.35 * room, ...font);
  const from = shared - wordStart <= 4 ? wordStart : shared - 2;
  return shortened(head + letters.slice(from).join(""), room, ...font);
}
