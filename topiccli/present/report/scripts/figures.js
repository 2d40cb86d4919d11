// What all charts share. A chart is a sheet (see tables.js) with `draw({width, height, rows, tell})`,
// which gives an SVG. `tell` reads out a point; a chart that is saved or printed has none. `height`
// is given only where room is short. Colours are attributes, so that they travel with the chart.

const label = (text, x, y, more) => svg("text", { x, y, "font-size": 12, fill: "var(--soft)", ...more }, text);
const rule = (x1, y1, x2, y2, stroke = "var(--line)", more = {}) => svg("line", { x1, y1, x2, y2, stroke, ...more });
const frame = (width, height, ...children) =>
  svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, role: "img", overflow: "visible" }, children);
/** A round mark, or a square one if `rx` is 0. */
const dot = (x, y, r, paint) => svg("rect", { class: "dot", x: x - r, y: y - r, width: 2 * r, height: 2 * r, rx: r, ...paint });
const axisPercent = (share) => `${+(100 * share).toFixed(2)}%`;

/** The function that maps low..high onto from..to. */
const scale = (low, high, from, to) => (value) =>
  +(from + (to - from) * (high > low ? (value - low) / (high - low) : 0.5)).toFixed(1);

/** Round numbers that span low to high in about `count` steps, none finer than `finest`. */
function ticks(low, high, count, finest = 0) {
  const rough = Math.max((high - low || Math.abs(high) || 1) / Math.max(count, 1), finest);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  const length = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length }, (_, index) => +((first + index) * step).toPrecision(12));
}

/** Entries are [text, attributes of its dot]. Gives the shapes, and the `y` of their last line. */
function legendOf(entries, width, y) {
  let x = 0;
  const shapes = entries.map(([name, paint]) => {
    const text = shortenedAmong(name, entries.map(([other]) => other), width - 20, 12);
    const room = widthOf(text, 12) + 34;
    if (x && x + room - 16 > width) [x, y] = [0, y + 18];
    x += room;
    return [dot(x - room + 7, y - 4, 6, paint), label(text, x - room + 18, y)];
  });
  return [svg("g", { class: "legend" }, shapes), y];
}

/** Where a pointer is, in the chart's own units. */
const pointIn = (chart, event) =>
  new DOMPoint(event.clientX, event.clientY).matrixTransform(chart.getScreenCTM().inverse());

/**
 * Let a pointer, a tap and the arrow keys move among `count` points. A click or Enter visits
 * `targetOf(at, point)`. A finger only reads a point out, and the reading has the link.
 */
function readable(chart, { key, count, start = 0, locate, show, targetOf }) {
  let current;
  let isTouch = false;
  const move = (index) => show((current = clamp(index, 0, count - 1)));
  const open = (point) => {
    place.kept[`${key}-point`] = current;
    if (targetOf(current, point)) visit(targetOf(current, point));
  };
  if (!count) return chart;
  move(kept(`${key}-point`, start));
  return fill(chart, {
    tabindex: 0,
    class: targetOf(current) && "pick",
    onpointerdown(event) {
      isTouch = event.pointerType === "touch";
      move(locate(pointIn(chart, event)));
      place.kept[`${key}-point`] = current;
    },
    onpointermove: (event) => event.pointerType !== "touch" && move(locate(pointIn(chart, event))),
    onclick: (event) => isTouch || open(pointIn(chart, event)),
    onkeydown(event) {
      if (event.key === "Enter") open();
      if (!stepOf(event) || event.altKey) return;
      event.preventDefault();
      move(current + stepOf(event));
    },
  });
}

const pictureTools = (chart, rows) => [
  button("SVG", () => saveSvg(chart, rows), { title: say("Save the picture, at the size of a slide") }),
  button("PNG", () => savePng(chart, rows), { title: say("Save the picture, at the size of a slide") }),
];

const undrawn = []; // A chart is drawn once its box is in the page, and so has a width.

/** A chart with its notes, a line that reads it out, and the tools that show its numbers and save it. */
function figure(chart) {
  const { key, title } = chart;
  const rows = shownRows(chart);
  const showsTable = kept(`${key}-table`, false);
  const reading = html("p", { class: "reading", "aria-live": "polite" });
  const box = html("div", { class: "figure" }, reading);
  undrawn.push(() => {
    const tell = isPrinting ? null : (...children) => put(reading, children);
    const drawing = chart.draw({ width: box.clientWidth || 600, rows, tell });
    box.prepend(fill(drawing, { id: `${key}-chart`, "aria-label": say("{title}. The arrow keys read it out.", { title }) }));
  });
  const toggle = () => keep(`${key}-table`, !showsTable);
  const tools = (seen) => [
    pictureTools(seen, rows),
    button(say("Table"), toggle, { id: `${key}-table`, "aria-expanded": String(showsTable) }),
  ];
  return [captionOf(chart), box, footOf(chart, rows, tools), showsTable && gridOf(chart, sortedRows(chart, rows))];
}
