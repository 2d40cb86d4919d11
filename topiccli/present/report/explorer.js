// The topic explorer. report/content.py describes `data`.

const data = JSON.parse(byId("data").textContent);
const { topics, words } = data;
const fold = (text) => text.normalize("NFKC").toLowerCase().replaceAll("’", "'").replaceAll("_", " ");
const folded = words.spellings.map(fold);
const state = { topic: 0, word: -1 }; // `word` indexes `words`; -1 while none is sought

const nameOf = (topic, size) => topic.label || topic.top.slice(0, size).join(", ") || "(empty)";
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const chip = (text, onclick) => html("button", { type: "button", onclick }, text);
const fact = (value, name) => html("span", {}, html("b", {}, value), ` ${name}`);

/** What each circle says: the topic's name, or a telling word that no other has. */
const mapWords = topics.reduce((taken, { label, rankings }) => {
  const telling = rankings[Math.floor(rankings.length / 2)].map((word) => words.spellings[word]);
  return [...taken, label || (telling.find((word) => !taken.includes(word)) ?? "")];
}, []);

/** Topic number -> its share of the sought word, largest first. */
const soughtTopics = () =>
  new Map((words.topics[state.word] ?? []).map(([id, percent]) => [id, percent / 100]));

function drawList() {
  const rows = state.word < 0 ? topics.map(({ share }, id) => [id, share]) : [...soughtTopics()];
  byId("topics").replaceChildren(...rows.map(([id, share]) => html(
    "label", {},
    html("input", { type: "radio", name: "topic", value: id, onchange: () => choose(id) }),
    html("span", { class: "number" }, id),
    html("span", {},
      html("span", { class: "clipped" }, nameOf(topics[id], 3)),
      html("span", { class: "clipped note" }, topics[id].top.slice(topics[id].label ? 0 : 3).join(", "))),
    html("span", { class: "note" }, percent(share, state.word < 0 ? 1 : 0)),
  )));
}

function drawHeading(topic) {
  byId("topic-title").replaceChildren(html("span", { class: "number" }, state.topic), nameOf(topic, 5));
  byId("topic-facts").replaceChildren(
    fact(percent(topic.share), "of the text"),
    fact(whole(topic.leads), topic.leads === 1 ? "document is mainly about it" : "documents are mainly about it"),
    fact(topic.npmi.toFixed(3), "coherence (NPMI)"),
    ...topic.flags.map((flag) => html("span", { class: "flag" }, flag)),
  );
}

function drawWords() {
  const [topic, slider] = [topics[state.topic], byId("relevance")];
  const ranking = topic.rankings[Math.round(slider.value / slider.step)];
  const most = (uses) => largest(ranking.map((word) => uses[word]));
  const longest = Math.min(most(words.uses), 2 * most(topic.uses)) || 1;
  byId("relevance-value").value = Number(slider.value).toFixed(1);
  byId("words").replaceChildren(...ranking.map((word) => {
    const [spelling, own, all] = [words.spellings[word], topic.uses[word], words.uses[word]];
    const label = html("button", {
      type: "button",
      class: word === state.word ? "clipped sought" : "clipped",
      title: `${spelling}: ${whole(own)} of its ${whole(all)} uses. Click to see its topics.`,
      onclick() {
        seek(word);
        document.querySelector("#words .sought").focus();
      },
    }, spelling);
    return barRow(label, whole(own), own / longest, all / longest);
  }));
}

function drawMap(topic) {
  const size = byId("map").clientWidth;
  const sought = soughtTopics();
  const bubbles = topics.map((other, id) => {
    const r = other.radius * size;
    const bubble = svg("g", {
      transform: `translate(${other.x * size} ${other.y * size})`,
      onclick: () => choose(id),
    }, svg("title", {}, `${id}: ${nameOf(other, 5)} (${percent(other.share)})`), svg("circle", { r }));
    bubble.classList.toggle("chosen", id === state.topic);
    bubble.classList.toggle("sought", sought.has(id));
    bubble.classList.toggle("near", topic.nearest.includes(id));
    const text = (content, y, font) => svg("text", { y, style: `font-size:${font}px` }, content);
    const lines = mapWords[id].split(/[ _]/);
    const ems = largest(lines.map((line) => line.length * (HAN.test(line) ? 1 : 0.58)));
    const font = Math.min(13, (2 * r) / Math.hypot(ems, lines.length + 1.4));
    const row = (index) => 1.1 * font * (index - lines.length / 2);
    if (font >= 8) bubble.append(...[id, ...lines].map((line, at) => text(line, row(at), font)));
    else if (r >= 6) bubble.append(text(id, 0, Math.min(11, 1.15 * r)));
    return bubble;
  });
  byId("map").replaceChildren(...bubbles);
  byId("nearest").replaceChildren(
    html("span", { class: "note" }, topic.nearest.length ? "Nearest" : ""),
    ...topic.nearest.map((id) => chip(`${id} ${nameOf(topics[id], 2)}`, () => {
      choose(id);
      byId("nearest").querySelector("button")?.focus({ preventScroll: true });
    })),
  );
}

function drawTime() {
  const column = data.times[byId("time-column").selectedIndex];
  if (!column) return;
  const [xs, ys] = [column.positions, column.shares[state.topic]];
  const peak = ys.indexOf(largest(ys));
  const months = (count) => {
    const step = [1, 2, 3, 6, 12, 24].find((size) => size * count >= xs.at(-1) - xs[0]) ?? 60;
    return Array.from({ length: count + 2 }, (_, index) => (Math.floor(xs[0] / step) + index) * step);
  };
  const month = (x) => `${Math.floor(x / 12)}-${String((x % 12) + 1).padStart(2, "0")}`;
  lineChart(byId("time"), {
    title: `Share of topic ${state.topic} by ${column.name}`, xs, ys, start: peak, filled: true,
    xTicks: column.monthly ? months : (count) => ticks(xs[0], xs.at(-1), count * 1.4, 1),
    xLabel: column.monthly ? month : String,
    yLabel: (share) => `${+(100 * share).toFixed(2)}%`,
    describe: (at) => `${at === peak ? "Highest in" : "In"} ${column.values[at]}: ` +
      `${percent(ys[at])} of the text of ${counted(column.documents[at], "document")}.`,
  });
}

function drawGroups() {
  const column = data.groups[byId("group-column").selectedIndex];
  if (!column) return;
  const rows = column.highest[state.topic];
  byId("group-note").textContent = "This topic’s share of each group’s text" +
    (rows.length < column.size ? `: the highest ${rows.length} of ${column.size} groups.` : ".");
  byId("groups").replaceChildren(...rows.map(([value, documents, share]) => {
    const title = `${value}: ${counted(documents, "document")}`;
    const label = html("span", { class: "clipped", title }, value || "(blank)");
    return barRow(label, percent(share), share / (rows[0][2] || 1));
  }));
}

/** The text in pieces, with top words marked. A lone Han character is mostly part of another word. */
function marked(text, topic) {
  const longer = topic.top.filter((word) => word.length > 1).sort((a, b) => b.length - a.length);
  if (!longer.length) return [text];
  const choices = longer.map((word) => {
    const exact = word.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&").replaceAll("_", "[_ ]");
    return HAN.test(word) ? exact : `(?<![\\p{L}\\p{N}])${exact}(?![\\p{L}\\p{N}])`;
  });
  const pieces = text.split(new RegExp(`(${choices.join("|")})`, "iu"));
  return pieces.map((piece, index) => (index % 2 ? html("mark", {}, piece) : piece));
}

function drawDocuments(topic) {
  const rows = topic.documents.map(({ id, share, about, excerpt }) => html(
    "li", {},
    html("b", { title: "The topic’s share of this document" }, percent(share, 0)),
    html("div", {},
      html("p", { class: "note" }, html("b", {}, id), ...about.map((value) => ` · ${value}`)),
      html("p", {}, ...marked(excerpt, topic))),
  ));
  byId("documents").replaceChildren(...rows);
  byId("documents").parentElement.hidden = !rows.length;
}

function drawTopic() {
  const topic = topics[state.topic];
  for (const draw of [drawHeading, drawWords, drawMap, drawTime, drawGroups, drawDocuments]) draw(topic);
  for (const radio of byId("topics").querySelectorAll("input")) {
    radio.checked = Number(radio.value) === state.topic;
  }
  const [list, row] = [byId("topics"), document.querySelector("#topics label:has(:checked)")];
  if (!row) return;
  const lowest = row.offsetTop + row.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(row.offsetTop, Math.max(list.scrollTop, lowest));
}

function drawCurve() {
  const [xs, ys] = [0, 1].map((column) => data.history.map((row) => row[column]));
  if (!xs.length) return;
  lineChart(byId("curve"), {
    title: "Training curve", xs, ys, start: xs.length - 1, xLabel: whole, yLabel: String,
    xTicks: (count) => ticks(xs[0], xs.at(-1), count, 1),
    describe: (at) => `Iteration ${whole(xs[at])}: ${ys[at].toFixed(4)}`,
  });
}

function choose(id) {
  state.topic = id;
  history.replaceState(null, "", `#topic-${id}`);
  drawTopic();
}

function seek(word) {
  byId("search").value = words.spellings[word];
  search(word);
}

/** Show the topics of the word typed or, failing that, of the commonest word that contains it. */
function search(wanted) {
  const typed = byId("search").value.trim();
  const query = fold(typed);
  const matches = query ? [...folded.keys()].filter((word) => folded[word].includes(query)) : [];
  state.word = wanted ?? matches.find((word) => folded[word] === query) ??
    matches.find((word) => folded[word].startsWith(query)) ?? matches[0] ?? -1;
  const scope = words.complete ? "the model’s" : `the ${whole(folded.length)} commonest`;
  byId("found").textContent = state.word >= 0
    ? `The main topics of “${words.spellings[state.word]}” (${counted(words.uses[state.word], "use")}):`
    : query && `“${typed}” is not among ${scope} words.`;
  const others = matches.filter((word) => word !== state.word).slice(0, 6);
  byId("suggestions").replaceChildren(...others.map((word) => chip(words.spellings[word], () => {
    seek(word);
    byId("search").focus();
  })));
  drawList();
  drawTopic();
}

/** Go to the topic that the address names, as in report.html#topic-7. */
function followAddress() {
  const id = Number(/^#topic-(\d+)$/.exec(location.hash)?.[1]);
  if (!topics[id]) return;
  choose(id);
  scrollTo(0, 0);
}

function offerColumns(kind, columns, draw) {
  const menu = byId(`${kind}-column`);
  menu.append(...columns.map((column) => html("option", {}, column.name)));
  menu.disabled = columns.length < 2;
  menu.onchange = draw;
  byId(`${kind}-card`).hidden = !columns.length;
  byId(`${kind}-card`).classList.toggle("wide", !data.times.length || !data.groups.length);
}

byId("explorer").hidden = false;
offerColumns("time", data.times, drawTime);
offerColumns("group", data.groups, drawGroups);
document.querySelectorAll("td.trend").forEach((cell, id) =>
  cell.append(sparkline(data.times[0].positions, data.times[0].shares[id])));
byId("relevance").oninput = drawWords;
byId("search").oninput = () => {
  search();
  if (soughtTopics().size) choose(words.topics[state.word][0][0]);
};
onhashchange = followAddress;
onresize = () => {
  drawMap(topics[state.topic]);
  drawTime();
  drawCurve();
};
search();
drawCurve();
followAddress();
