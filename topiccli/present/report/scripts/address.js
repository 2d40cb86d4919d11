// Where the reader is. The address holds what is shown, so that it can be sent on:
//
//   report.html#topic-1/documents?in.president=Truman&q=insurance
//
// Each entry of the history also holds the reader's place in it, so that Back returns there.

const VIEWS = ["overview", "topic", "documents", "compare", "about"];
const CHOICES = ["q", "level", "source", "order", "time", "from", "to", "by", "a", "b", "words", "wording"];
const IN_GROUP = "in."; // before the name of a column
const TRAILING = /(?:[.,;:!?)\]]|%E3%80%82|%EF%BC%8C)+$/; // what a sentence adds to a link; the last are 。 and ，
const isChoice = (key) => CHOICES.includes(key) || key.startsWith(IN_GROUP);

/** {view, topic, theme} and the choices. `missing` is a topic that the address names and the model lacks. */
function readAddress() {
  const address = location.hash.replace(TRAILING, "");
  const [, kind, number, view, query] = /^#?(?:(topic-|theme-|other)([^/?]*)\/?)?([^?]*)\??(.*)/s.exec(address);
  const choices = Object.fromEntries([...new URLSearchParams(query)].filter(([key]) => isChoice(key)));
  const id = /^\d+$/.test(number) ? Number(number) : -1;
  if (kind === "other") return { ...choices, view: "documents", topic: OTHER };
  if (kind === "theme-" && themeOf(id)) return { ...choices, view: "documents", theme: id };
  if (kind !== "topic-") return { ...choices, view: VIEWS.includes(view) && view !== "topic" ? view : "overview" };
  if (!topics[id]) return { view: "overview", missing: number };
  return { ...choices, view: VIEWS.includes(view) ? view : "topic", topic: id };
}

function addressOf({ view, topic, theme, ...rest }) {
  const path = [];
  if (topic !== undefined) path.push(topic === OTHER ? "other" : `topic-${topic}`);
  else if (theme !== undefined) path.push(`theme-${theme}`);
  if (view !== "topic") path.push(view);
  const choices = Object.entries(rest).filter(([key, value]) => isChoice(key) && value !== undefined);
  const address = `#${path.join("/")}${choices.length ? `?${new URLSearchParams(choices)}` : ""}`;
  return TRAILING.test(address) ? `${address}&` : address;
}

let state = readAddress();
/** {kept, scroll, listScroll, focus}. `kept` has what the reader opened, sorted or zoomed. */
let place = history.state ?? { kept: {} };
history.scrollRestoration = "manual";

const kept = (key, usual) => place.kept[key] ?? usual;

function keep(key, value) {
  place.kept[key] = value;
  render();
  rememberPlace();
}

const controls = () => [...document.querySelectorAll("#views a, #view :is(a, button, select, input, h2, svg[tabindex])")];

/** Where the window and the keyboard are, in a form that outlasts a new drawing of the view. */
const position = () => ({
  scroll: scrollY,
  listScroll: byId("topic-list")?.scrollTop,
  focus: { id: document.activeElement?.id, index: controls().indexOf(document.activeElement) },
});

function returnTo({ scroll = 0, listScroll = 0, focus }) {
  const list = byId("topic-list");
  if (list) list.scrollTop = listScroll;
  if (focus?.index >= 0) ((focus.id && byId(focus.id)) || controls()[focus.index])?.focus({ preventScroll: true });
  scrollTo(0, scroll);
}

function rememberPlace() {
  if (!isPrinting && !isWaiting()) history.replaceState(Object.assign(place, position()), "");
}

/** Enter an address. Small steps, such as a letter typed, `replace` the last one, so that Back skips them. */
function enter(target, ownKept, replace) {
  const address = addressOf(target);
  const isNew = !replace && address !== location.hash;
  if (isNew) rememberPlace();
  place = { kept: ownKept };
  history[isNew ? "pushState" : "replaceState"](place, "", address);
  state = readAddress();
}

/** Change some choices of this view, and stay in place. */
function choose(changes, { replace = false } = {}) {
  enter({ ...state, ...changes }, state.view === "documents" ? { filters: kept("filters") } : { ...place.kept }, replace);
  render();
}

/** Go to the top of another view. */
function visit(target) {
  enter(target, {}, false);
  render({ listScroll: position().listScroll });
  focusHeading();
}

const focusHeading = () => document.querySelector("#view h2").focus({ preventScroll: true });

/** A real link, so that it can be copied or opened in another tab. */
const link = (target, attributes, ...children) => html("a", {
  ...attributes,
  href: addressOf(target),
  onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    event.currentTarget.focus({ preventScroll: true }); // Safari would not, and Back returns to it
    visit(target);
  },
}, children);

/** Targets for links. The charted columns that the reader chose go along. */
const toView = (view) => ({ view, by: state.by, time: state.time });
const toTopic = (topic) => ({ ...toView("topic"), topic });
const toDocuments = (filters) => ({ ...toView("documents"), ...filters });

const topicLink = (id, target = toTopic(id)) =>
  link(target, { class: "topic" }, numberBadge(id), " ", html("span", {}, isolated(nameOf(id)), badgesOf(id)));

onpopstate = (event) => {
  state = readAddress();
  place = event.state ?? { kept: {} };
  render(place);
};
onscroll = () => {
  clearTimeout(rememberPlace.timer);
  rememberPlace.timer = setTimeout(rememberPlace, 150);
};
