// Drawing what the address says, and the header with its search box.

const DRAWN_BY = { overview: overviewView, topic: topicView, documents: documentsView, compare: compareView, about: aboutView };
const searchBox = byId("search");
let lastTopic = summaryRows().find((row) => row.kind === "topic").id;

function drawCharts() {
  for (const draw of undrawn.splice(0)) draw();
}

function showFacts() {
  const fact = (parts) => html("span", {}, parts);
  const bold = (n) => ({ n, count: html("b", {}, whole(n)) });
  put(byId("facts"),
    fact(sayParts("{count} {n|document|documents}", bold(corpus.documents))),
    corpus.sources > 0 && fact(sayParts("cut from {count} {n|source|sources}", bold(corpus.sources))),
    corpus.copies > 0 && fact(sayParts("{count} of them {n|a copy|copies}", bold(corpus.copies))),
    themes.length > 0 && fact(sayParts("{count} {n|theme|themes}", bold(themes.length))),
    fact(sayParts("{count} {n|topic|topics}", bold(topics.length))),
    making.edits.length > 0 && flag(say("edited after training"), null, "quiet"),
    isSample && flag(say("holds a sample of {n}", { n: corpus.held }), sampleNote(), "quiet"));
}

function showNavigation() {
  const names = { overview: say("Overview"), topic: say("By topic"), documents: say("Documents"), compare: say("Compare"), about: say("Method") };
  const views = VIEWS.filter((view) => view !== "compare" || data.groups.length);
  put(byId("views"), views.map((view) =>
    link(view === "topic" ? toTopic(lastTopic) : toView(view), { "aria-current": view === state.view && "page" }, names[view])));
  const name = state.view === "topic" ? titleOf(state.topic) : names[state.view];
  document.title = state.view === "overview" ? TITLE : `${name} · ${TITLE}`; // for Back's list and bookmarks
}

/** Draw the view, and put the window and the keyboard at a position: where they are, unless told. */
function render(where = position()) {
  if (state.view === "compare" && !data.groups.length) state.view = "overview";
  if (state.view === "topic") lastTopic = state.topic;
  if (typing.from !== state && searchBox.value !== (state.q ?? "")) searchBox.value = state.q ?? "";
  showNavigation();
  put(fill(byId("view"), { "data-view": state.view }), DRAWN_BY[state.view]());
  drawCharts();
  returnTo(where);
  const [list, current] = [byId("topic-list"), document.querySelector("#topic-list [aria-current]")];
  if (current) list.scrollTop = clamp(list.scrollTop, current.offsetTop + current.offsetHeight - list.clientHeight, current.offsetTop);
}

/**
 * `place` is the entry of the history that this run of typing made; further letters replace it.
 * `from` is the state in which letters were typed that have yet to be searched.
 */
const typing = { place: null, from: null, timer: null };

function runSearch() {
  typing.from = null;
  const q = searchBox.value || undefined;
  if (q === state.q && (state.view === "documents" || !q)) return;
  enter(state.view === "documents" ? { ...state, q } : toDocuments({ q }), {}, typing.place === place);
  typing.place = place;
  render({});
}

function searchSoon() {
  clearTimeout(typing.timer);
  typing.from = state;
  typing.timer = setTimeout(() => typing.from === state && runSearch(), 200);
}

searchBox.oninput = (event) => (event.isComposing ? clearTimeout(typing.timer) : searchSoon());
searchBox.addEventListener("compositionend", searchSoon);
searchBox.onblur = () => (typing.place = null);
searchBox.onkeydown = (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  runSearch();
  focusHeading();
};
onkeydown = (event) => {
  if (event.key !== "/" || event.target === searchBox || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  searchBox.select();
  searchBox.focus();
};
byId("skip").onclick = focusHeading;
byId("print").onclick = () => print();

let drawnWidth = innerWidth;
onresize = () => {
  if (innerWidth !== drawnWidth && !isPrinting) render(); // a phone's bars change only the height
  drawnWidth = innerWidth;
};

showFacts();
render(place);
document.addEventListener("DOMContentLoaded", async () => {
  await openLibrary();
  if (["topic", "documents"].includes(state.view)) render(scrollY > (place.scroll ?? 0) || !place.scroll ? position() : place);
  document.documentElement.dataset.ready = "";
});
