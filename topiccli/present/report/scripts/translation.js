// Saying a sentence in the reader's language, by the rules of locales/translation.py.

const FIELD = /(\{\w+(?:\|[^{}]*)?\})/;

/** A whole number with its thousands set apart. */
const grouped = (number) => number.toLocaleString("en").replaceAll(",", data.locale.thousands);

/** What stands for `{name}`, or for `{name|one|many}`. */
function fieldOf(field, values) {
  const [name, ...forms] = field.slice(1, -1).split("|");
  const value = values[name];
  if (value === undefined) throw new Error(`No value for ${field}`);
  if (!forms.length) return Number.isInteger(value) ? grouped(value) : value;
  const form = data.locale.plurals.findIndex((pattern) => new RegExp(pattern).test(String(value)));
  return forms[form] ?? forms.at(-1);
}

/** A sentence as a list of children, so that a value may be a link or another node. */
function sayParts(english, values = {}) {
  const sentence = Object.hasOwn(data.locale.strings, english) ? data.locale.strings[english] : english;
  return sentence.split(FIELD).map((part, at) => (at % 2 ? fieldOf(part, values) : part));
}

/** A sentence with its fields filled. Pass a year as text, or it gets a comma. */
const say = (english, values) => sayParts(english, values).join("");

/** Sentences in a row, without the empty ones. Not every language has spaces between. */
const sentences = (...parts) => parts.filter(Boolean).join(data.locale.space);
