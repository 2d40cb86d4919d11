// The map of topics: labels that do not collide, zoom, and a legend.

const WHOLE_MAP = { zoom: 1, x: 0.5, y: 0.5 }; // x and y: the point of the unit square that is in the middle
const MOST_ZOOM = 8;
const MAP_NAMES = topics.map(({ id }) => nameOf(id));

/** Places for a label, nearest first. Those that are `far` get a leader line. */
function* placesFor({ x, y, r }, width, room, far) {
  const inside = clamp(x, width / 2, room - width / 2);
  for (const shift of [0, 0.4 * r, -0.4 * r, 0.8 * r, -0.8 * r, r + 6, -r - 6]) yield [inside, y + shift];
  for (const side of [1, -1]) yield [x + side * (width / 2 - 4), y];
  for (let reach = r + 9; far && reach < 400; reach += 14) {
    for (const turn of [2, 6, 0, 4, 1, 3, 5, 7]) {
      const angle = (turn * Math.PI) / 4;
      yield [x + (reach + width / 2 - 8) * Math.cos(angle), y + reach * Math.sin(angle)];
    }
  }
}

/** Labels in order of importance, each at the first free place. Others' circles are no place. */
function placeLabels(circles, width, height) {
  const boxes = [];
  const isFree = (x, y, half) => x >= half && x <= width - half && y >= 9 && y <= height - 9 &&
    boxes.every((box) => Math.abs(box.x - x) >= box.half + half || Math.abs(box.y - y) >= 17);
  const isOwn = (circle, x, y) => circles.every((other) => other === circle || Math.hypot(other.x - x, other.y - y) > other.r);
  const place = (circle, text, far = false) => {
    const half = widthOf(text, 12, circle.must ? 600 : 400) / 2 + 2;
    for (const [x, y] of placesFor(circle, 2 * half, width, far)) {
      if (isFree(x, y, half) && (far || isOwn(circle, x, y))) return boxes.push({ circle, text, x, y, half });
    }
    return 0;
  };
  const roomy = (width * height) / circles.length > 9_000;
  const textsOf = ({ id, must }) => (roomy || must ? [Math.min(180, width / 2.6), 90] : [90])
    .map((room) => `${id} ${shortenedAmong(MAP_NAMES[id], MAP_NAMES, room, 12)}`);
  const unplaced = circles.filter((circle) => !textsOf(circle).some((text) => place(circle, text)) &&
    !(circle.must && place(circle, textsOf(circle).at(-1), true)));
  for (const circle of unplaced) place(circle, String(circle.id));
  return boxes;
}

/** Past the last colour, themes would share theirs, and a map has nothing else to tell them by. */
const themePaint = (theme) => (THEMES_BY_SIZE.slice(0, THEME_COLOURS).includes(themeOf(theme))
  ? { fill: themeColour(theme), "fill-opacity": 0.45 } : { fill: "var(--bubble)" });

const mapLegend = (width, y, chosen) => legendOf([
  chosen !== null && [say("This topic"), { fill: "none", stroke: "var(--ink)", "stroke-width": 2.5 }],
  chosen !== null && [say("Most like it"), { fill: "none", stroke: "var(--accent)", "stroke-width": 1.5 }],
  ...THEMES_BY_SIZE.slice(0, THEME_COLOURS).map(({ id, label }) => [label, themePaint(id)]),
  topics.some((topic) => topic.added) && [say("new"), { fill: "var(--new-ground)", stroke: "var(--new)" }],
  topics.some(isDoubtful) && [say("Read with care"), { fill: "var(--rest)", stroke: "var(--soft)", "stroke-dasharray": "3 2" }],
].filter(Boolean), width, y);

function bubblePaint(id, chosen, isNear) {
  const paint = { ...themePaint(topics[id].theme), stroke: "none" };
  if (isDoubtful(topics[id])) Object.assign(paint, { fill: "var(--rest)", stroke: "var(--soft)", "stroke-dasharray": "3 2" });
  if (topics[id].added) Object.assign(paint, { fill: "var(--new-ground)", stroke: "var(--new)" });
  if (id === chosen) return { ...paint, stroke: "var(--ink)", "stroke-width": 2.5 };
  return isNear ? { ...paint, stroke: "var(--accent)", "stroke-width": 1.5 } : paint;
}

function drawMap({ width, height: room, tell }, chosen) {
  const usual = clamp(width * (topics.length > 40 ? 0.6 : 0.35), topics.length > 20 ? 440 : 320, 680);
  const height = Math.round(room ? room - 26 - mapLegend(width, 0, chosen)[1] : usual);
  const near = chosen === null ? [] : topics[chosen].nearest;
  const rank = (id) => (id === chosen ? 3 : near.includes(id) ? 2 : 0);
  const ids = [...topics.keys()].filter((id) => topics[id].mapped || rank(id) > 1);
  ids.sort((a, b) => rank(b) - rank(a) || topics[b].share - topics[a].share);
  const scene = svg("svg", { width, height, overflow: "hidden" });
  const [legend, bottom] = mapLegend(width, height + 20, chosen);
  const chart = frame(width, bottom + 6, svg("rect", { width, height, rx: 6, fill: "none", stroke: "var(--line)" }), scene, legend);
  const view = (place.kept.camera ??= { ...WHOLE_MAP });
  let [circles, current] = [[], ids[0]];

  function paint() {
    const edge = 0.5 / view.zoom ** 2; // Zoomed in, a topic at the rim can come near the middle.
    [view.x, view.y] = [clamp(view.x, edge, 1 - edge), clamp(view.y, edge, 1 - edge)];
    circles = ids.map((id) => ({
      id,
      must: rank(id) > 1,
      x: width * (0.5 + 0.96 * (topics[id].x - view.x) * view.zoom),
      y: height * (0.5 + 0.96 * (topics[id].y - view.y) * view.zoom),
      r: Math.max(3, 0.96 * topics[id].radius * Math.min(width, height) * view.zoom ** 0.7),
    })).filter(({ x, y, r }) => x > -r && x < width + r && y > -r && y < height + r);
    const bubbles = circles.map(({ id, x, y, r, must }) => svg("circle", {
      "data-topic": id, class: "pick", cx: x.toFixed(1), cy: y.toFixed(1), r: r.toFixed(1), ...bubblePaint(id, chosen, must),
    }));
    const labels = placeLabels(circles, width, height).map(({ circle, text, x, y, half }) => [
      (Math.abs(x - circle.x) > circle.r + half || Math.abs(y - circle.y) > circle.r + 10) &&
        rule(circle.x, circle.y, clamp(circle.x, x - half, x + half), clamp(circle.y, y - 8, y + 8), "var(--accent)"),
      label(text, x.toFixed(1), (y + 4).toFixed(1), {
        "data-topic": circle.id, class: "pick", "text-anchor": "middle", fill: "var(--ink)", "font-weight": circle.must && 600,
        stroke: "var(--card)", "stroke-width": 3, "stroke-opacity": 0.55, "stroke-linejoin": "round", "paint-order": "stroke",
      }),
    ]);
    put(scene, bubbles.reverse(), labels);
    chart.style.touchAction = view.zoom > 1 ? "none" : "pan-y";
  }

  function read(id) {
    current = id;
    scene.querySelector(".pointed")?.classList.remove("pointed");
    scene.querySelector(`circle[data-topic="${id}"]`)?.classList.add("pointed");
    const facts = [say("{share} of all words", { share: percent(topics[id].share) }), listOf(topics[id].top.slice(0, 6))];
    tell(joined([link(toTopic(id), { class: "plain" }, titleOf(id)), ...facts], " · "));
  }

  /** Zoom about a point of the chart, or else on the chosen topic while that is in sight. */
  chart.zoomBy = (factor, point) => {
    const zoom = clamp(view.zoom * factor, 1, MOST_ZOOM);
    const drift = 1 / view.zoom - 1 / zoom;
    if (point) Object.assign(view, { x: view.x + (point.x / width - 0.5) * drift, y: view.y + (point.y / height - 0.5) * drift });
    else if (circles.some(({ id }) => id === chosen)) Object.assign(view, { x: topics[chosen].x, y: topics[chosen].y });
    view.zoom = zoom;
    paint();
  };
  chart.panBy = (dx, dy) => {
    Object.assign(view, { x: view.x - dx / width / view.zoom, y: view.y - dy / height / view.zoom });
    paint();
  };
  chart.step = (by) => {
    const order = circles.map(({ id }) => id).sort((a, b) => a - b);
    if (order.length) read(order[clamp(order.indexOf(current) + by, 0, order.length - 1)]);
  };
  paint();
  if (!tell) return chart;
  read(current);
  return steered(chart, read, () => current);
}

/** Pointing reads a topic out and a click opens it. Drag, pinch and Ctrl with the wheel move the map. */
function steered(chart, read, current) {
  const fingers = new Map();
  let [travelled, isTouch] = [0, false];
  const topicAt = (event) => Number(event.target.dataset.topic ?? NaN);
  const lift = (event) => fingers.delete(event.pointerId);
  return fill(chart, {
    tabindex: 0,
    onpointerdown(event) {
      fingers.set(event.pointerId, pointIn(chart, event));
      [travelled, isTouch] = [0, event.pointerType === "touch"];
    },
    onpointermove(event) {
      const [from, to] = [fingers.get(event.pointerId), pointIn(chart, event)];
      if (!from) return event.pointerType === "mouse" && topicAt(event) >= 0 ? read(topicAt(event)) : undefined;
      travelled += Math.hypot(to.x - from.x, to.y - from.y);
      fingers.set(event.pointerId, to);
      if (travelled < 5) return;
      chart.setPointerCapture(event.pointerId);
      const other = [...fingers.values()].find((point) => point !== to);
      const gap = (point) => Math.hypot(point.x - other.x, point.y - other.y) || 1;
      if (other) chart.zoomBy(gap(to) / gap(from), other);
      else chart.panBy(to.x - from.x, to.y - from.y);
    },
    onpointerup: lift,
    onpointercancel: lift,
    onclick(event) {
      const id = topicAt(event);
      if (travelled >= 5 || !(id >= 0)) return;
      if (isTouch && id !== current()) read(id); // a second tap opens it
      else visit(toTopic(id));
    },
    onwheel(event) {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      chart.zoomBy(2 ** clamp(-event.deltaY / 100, -0.5, 0.5), pointIn(chart, event));
    },
    onkeydown(event) {
      const factor = { "+": 1.6, "=": 1.6, "-": 1 / 1.6 }[event.key];
      const pan = event.shiftKey && { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] }[event.key];
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === "Enter") visit(toTopic(current()));
      else if (factor) chart.zoomBy(factor);
      else if (pan) chart.panBy(...pan);
      else if (stepOf(event)) chart.step(stepOf(event));
      else return;
      event.preventDefault();
    },
  });
}

function mapCard(chosen) {
  const unmapped = topics.filter((topic) => !topic.mapped).length;
  const zoom = (factor) => () => byId("map-chart").zoomBy(factor);
  return card("map",
    html("div", { class: "titled" },
      html(chosen === null ? "h2" : "h3", {}, say("Map of the topics")),
      oneStop(html("div", { class: "tools", role: "toolbar", "aria-label": say("Zoom") },
        button("+", zoom(1.6), { "aria-label": say("Zoom in") }),
        button("−", zoom(1 / 1.6), { "aria-label": say("Zoom out") }),
        button(say("Whole map"), zoom(0))))),
    figure({
      key: "map",
      title: chosen === null ? say("Map of the topics") : say("{topic}, on the map of topics", { topic: titleOf(chosen) }),
      notes: [
        say("Topics with similar words lie close; the directions mean nothing."),
        say("A circle’s area is the topic’s share of the words."),
        unmapped > 0 && say("The {n} smallest topics appear only when chosen.", { n: unmapped }),
      ],
      rows: topics,
      columns: [
        ...topicColumns(),
        tableColumn(say("Share of words"), SHARE, (row) => row.share),
        tableColumn(say("Most like it"), TEXT, (row) => row.nearest.map((id) => `${id} ${nameOf(id)}`).join(say("; "))),
        ...["x", "y"].map((axis) => savedColumn(axis, decimals(4), (row) => row[axis])),
      ],
      draw: (room) => drawMap(room, chosen),
    }));
}
