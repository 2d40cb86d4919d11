// What is on screen, kept in the address: report.html#topic-7/compare?by=party&a=Whig

const VIEWS = ["overview", "topic", "compare", "about"];
const CHOICES = ["q", "by", "a", "b", "time", "words"];
let state = readAddress();

/** `missing` is a topic that the address names and the model lacks. */
function readAddress() {
  const [, number, view, query] = /^#?(?:topic-([^/?]*)\/?)?([^?]*)\??(.*)/s.exec(location.hash);
  const exists = /^\d+$/.test(number) && Number(number) < topics.length;
  const usual = ["training", "settings", "scores"].includes(view) ? "about" : exists ? "topic" : "overview";
  const given = [...new URLSearchParams(query)].filter(([key]) => CHOICES.includes(key));
  const missing = exists ? undefined : number;
  return {
    ...Object.fromEntries(given),
    view: VIEWS.includes(view) && missing === undefined ? view : usual,
    topic: exists ? Number(number) : 0,
    missing,
  };
}

function addressOf(changes) {
  const next = { ...state, ...changes };
  const given = CHOICES.filter((key) => next[key] !== undefined).map((key) => [key, next[key]]);
  const view = next.view === "topic" ? "" : `/${next.view}`;
  return `#topic-${next.topic}${view}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

/** Small steps, such as a letter typed, `replace` the last one, so that Back skips them. */
function go(changes, { replace = false } = {}) {
  const address = addressOf(changes);
  if (address !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", address);
  state = readAddress();
  render();
}

/** A real link, so that it can be copied or opened in another tab. */
const link = (changes, attributes, ...children) => html("a", {
  ...attributes,
  href: addressOf(changes),
  onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
    reveal();
  },
}, children);

const toTopic = (id, more = {}) => ({ view: "topic", topic: id, q: undefined, ...more });
const topicLink = (id, more) =>
  link(toTopic(id, more), { class: "topic" }, html("span", { class: "number" }, id), html("bdi", {}, nameOf(id)));

function openTopic(id) {
  go(toTopic(id));
  reveal();
}

const isNarrow = () => matchMedia("(max-width: 60rem)").matches;

/** Bring the start of the view on screen, and take the keyboard there. */
function reveal({ focus = true } = {}) {
  const heading = document.querySelector(".view:not([hidden]) h2");
  if (isNarrow() && state.view === "topic") heading.closest(".view").scrollIntoView();
  else scrollTo(0, 0);
  if (focus) heading.focus({ preventScroll: true });
}
