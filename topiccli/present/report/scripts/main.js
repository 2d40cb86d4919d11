// Drawing what the address says, and the list of topics with its search box.

const VIEW_NAMES = { overview: "Overview", topic: "Topic", compare: "Compare", about: "About" };
const SHOWN_BY = { overview: showOverview, topic: showTopic, compare: showComparison, about: showAbout };
const searchBox = byId("search");
let listed; // {query, found, ids}: what the list shows

function topicRow({ id, text }) {
  const choose = (event) => {
    const byArrow = event.detail === 0; // such a step is not worth a place in the history
    go({ view: "topic", topic: id }, { replace: byArrow && state.view === "topic" });
    if (!byArrow) reveal({ focus: false });
  };
  const open = (event) => {
    if (event.key !== "Enter") return;
    go({ view: "topic", topic: id });
    reveal();
  };
  return html("label", {},
    html("input", { type: "radio", name: "topic", value: id, onclick: choose, onkeydown: open }),
    html("span", { class: "number" }, id),
    html("span", {},
      html("bdi", { class: "clipped" }, nameOf(id)),
      html("bdi", { class: "clipped note" }, topics[id].top.slice(topics[id].label ? 0 : 3).join(", "))),
    html("span", { class: "note" }, text, isDoubtful(topics[id]) && html("span", { class: "flag under" }, topics[id].cautions[0].kind)));
}

function showList() {
  const list = byId("topics");
  if (!listed || listed.query !== state.q) {
    const found = search(state.q);
    const hits = found?.hits ?? topics.map(({ share }, id) => ({ id, text: percent(share) }));
    listed = { query: state.q, found, ids: hits.map(({ id }) => id) };
    put(list, hits.map(topicRow));
    put(byId("found"), found?.remarks.join(" "));
    oneStop(put(byId("suggestions"), found?.suggestions.map(({ text, query }) => button(text, () => {
      find(query);
      searchBox.focus();
    }))));
  }
  if (searchBox.value !== (state.q ?? "")) searchBox.value = state.q ?? "";
  for (const radio of list.querySelectorAll("input")) {
    radio.checked = state.view === "topic" && Number(radio.value) === state.topic;
  }
  const row = list.querySelector(":checked")?.parentElement;
  if (row) list.scrollTop = clamp(list.scrollTop, row.offsetTop + row.offsetHeight - list.clientHeight, row.offsetTop);
}

function find(query) {
  const topic = search(query)?.hits[0]?.id ?? state.topic;
  go({ view: "topic", topic, q: query || undefined }, { replace: state.q !== undefined });
}

function render() {
  if (state.view === "compare" && !data.groups.length) state.view = "overview";
  showList();
  const isEmpty = state.view === "topic" && !listed.ids.length;
  document.body.dataset.view = state.view;
  for (const view of document.querySelectorAll(".view")) view.hidden = view.id !== (isEmpty ? "nothing" : state.view);
  put(byId("nothing-why"), listed.found?.remarks.join(" "));
  put(byId("missing"), state.missing !== undefined && `There is no topic ${state.missing}: they are numbered 0 to ${topics.length - 1}. Here is the overview.`);
  byId("missing").hidden = state.missing === undefined;
  put(byId("views"), VIEWS.filter((view) => view !== "compare" || data.groups.length).map((view) =>
    link({ view, q: undefined }, { "aria-current": view === state.view && "page" },
      view === "topic" ? `Topic ${state.topic}` : VIEW_NAMES[view])));
  for (const menu of document.querySelectorAll("select.by")) {
    offer(menu, data.groups.map(({ name }) => name), data.groups.indexOf(groupColumn()));
  }
  for (const menu of document.querySelectorAll("select.when")) {
    offer(menu, data.times.map(({ title }) => title), data.times.indexOf(timeColumn()));
  }
  document.title = state.view === "topic" && !isEmpty ? `${titleOf(state.topic)} · ${TITLE}` : TITLE; // for Back's list and bookmarks
  if (!isEmpty) SHOWN_BY[state.view](listed.found);
}

searchBox.oninput = (event) => event.isComposing || find(searchBox.value);
searchBox.addEventListener("compositionend", () => find(searchBox.value));
searchBox.onkeydown = (event) => {
  const { ids } = listed;
  const at = state.view === "topic" ? ids.indexOf(state.topic) : -1;
  const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
  if (step === undefined || event.isComposing || !ids.length) return;
  event.preventDefault();
  go({ view: "topic", topic: ids[clamp(at + step, 0, ids.length - 1)] }, { replace: state.view === "topic" });
  if (!step) reveal();
};
onkeydown = (event) => {
  if (event.key !== "/" || event.target === searchBox || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  searchBox.select();
  searchBox.focus();
};
onchange = ({ target }) => {
  const at = target.selectedIndex;
  if (target.matches("select.by")) go({ by: data.groups[at].name, a: undefined, b: undefined });
  if (target.matches("select.when")) go({ time: data.times[at].title });
  if (target.matches("#group-a, #group-b")) {
    const [a, b] = ["a", "b"].map((key) => groupColumn().values[byId(`group-${key}`).selectedIndex]);
    go({ a, b });
  }
};
byId("relevance").oninput = ({ target }) => {
  const step = Math.round(10 * target.value);
  go({ words: step === USUAL_WORDS ? undefined : step }, { replace: true });
};
byId("skip").onclick = () => reveal();
byId("clear").onclick = () => {
  find("");
  searchBox.focus();
};
byId("print-button").onclick = () => print();
onpopstate = () => {
  state = readAddress();
  render();
};
let drawnWidth = innerWidth;
onresize = () => {
  if (innerWidth !== drawnWidth && !printing.matches) render(); // a phone's bars change only the height
  drawnWidth = innerWidth;
};

byId("explorer").hidden = false;
render();
if (state.view === "topic" && isNarrow()) reveal({ focus: false });
