// Charts as SVG. Each is a function of its width and of `say`, which reads out a point; a chart
// that is saved or printed has no `say`. Colours are attributes, so that they travel with it.

const label = (text, x, y, more) =>
  svg("text", { x, y, "font-size": 12, fill: "var(--soft)", ...more }, text);
const rule = (x1, y1, x2, y2, stroke = "var(--line)", more = {}) => svg("line", { x1, y1, x2, y2, stroke, ...more });
const frame = (width, height, ...children) =>
  svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, role: "img", overflow: "visible" }, children);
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

/** Where a pointer is, in the chart's own units. */
const pointIn = (chart, event) =>
  new DOMPoint(event.clientX, event.clientY).matrixTransform(chart.getScreenCTM().inverse());

/** Let a pointer, a tap and the arrow keys move among `count` points. Enter or a click picks one. */
function readable(chart, { count, start = 0, locate, show, pick }) {
  let current;
  const move = (index) => show((current = clamp(index, 0, count - 1)));
  if (!count) return chart;
  move(start);
  return fill(chart, {
    tabindex: 0,
    onpointerdown: (event) => move(locate(pointIn(chart, event))),
    onpointermove: (event) => move(locate(pointIn(chart, event))),
    onclick: (event) => event.target.closest(".pick") && pick(current),
    onkeydown(event) {
      if (event.key === "Enter") pick?.(current);
      if (!stepOf(event) || event.altKey) return;
      event.preventDefault();
      move(current + stepOf(event));
    },
  });
}

/** Entries are [text, attributes of its circle]. Gives the shapes, and the `y` of their last line. */
function legendOf(entries, width, y) {
  let x = 0;
  const shapes = entries.map(([name, paint]) => {
    const text = shortened(name, width - 20, 12);
    const room = widthOf(text, 12) + 34;
    if (x && x + room - 16 > width) [x, y] = [0, y + 18];
    x += room;
    return [svg("circle", { cx: x - room + 7, cy: y - 4, r: 6, ...paint }), label(text, x - room + 18, y)];
  });
  return [svg("g", { class: "legend" }, shapes), y];
}

const SIDES = [{ fill: "var(--accent)", stroke: "var(--accent)" }, { fill: "var(--card)", stroke: "var(--warm)", "stroke-width": 2 }];

/**
 * A row is {name, value, text, reading}, and may have an interval (`low`, `high`), a paler bar
 * behind it (`all`), and be `marked`, `strong` or `faint`. With two `sides`, it has a `pair` of
 * values with their intervals instead, drawn as dots.
 */
function barChart(width, say, { rows, format, pick, sides }) {
  const [legend, above] = sides ? legendOf(sides.map((name, side) => [name, SIDES[side]]), width, 12) : [null, -12];
  const [step, top] = [sides ? 26 : 22, above + 32];
  const weightOf = (row) => (row.strong ? 600 : 400);
  const left = Math.min(0.42 * width, largest(rows.map((row) => widthOf(row.name, 13, weightOf(row)))) + 2) + 8;
  const right = width - largest(rows.map((row) => widthOf(row.text, 12, weightOf(row)))) - 14;
  // A very long interval or paler bar runs off the end, lest it flatten the rest.
  const values = rows.flatMap((row) => row.pair ?? row);
  const high = Math.min(largest(values.map((own) => own.high ?? own.all ?? own.value)), 2 * largest(values.map((own) => own.value))) || 1;
  const x = (value) => scale(0, high, left, right)(Math.min(value, high));
  const height = top + step * rows.length;
  const cursor = svg("rect", { class: "cursor", width, height: step, rx: 4, fill: "none" });
  const grid = ticks(0, high, Math.max((right - left) / 50, 2.5)).filter((value) => value <= high).map((value) => [
    rule(x(value), top - 3, x(value), height, value ? "var(--line)" : "var(--soft)"),
    label(format(value), x(value), top - 9, { "text-anchor": "middle" }),
  ]);
  const interval = (own, y, colour) => typeof own.low === "number" && [
    rule(x(own.low), y, x(own.high), y, colour, { class: "interval" }),
    [own.low, own.high].map((end) => end <= high && rule(x(end), y - 3, x(end), y + 3, colour)),
  ];
  const bar = (value, y, colour) => svg("rect", { x: left, y: y - 6, width: Math.max(x(value) - left, 1), height: 12, rx: 2, fill: colour });
  const dots = (row, y) => row.pair.map((own, side) => [
    interval(own, y - 4.5 + 9 * side, SIDES[side].stroke),
    svg("circle", { cx: x(own.value), cy: y - 4.5 + 9 * side, r: 3.3, ...SIDES[side] }),
  ]);
  const bars = rows.map((row, at) => {
    const y = top + step * (at + 0.5);
    const weight = row.strong && { "font-weight": 600, fill: "var(--ink)" };
    return svg("g", { class: "row" },
      sides && rule(0, y + step / 2, width, y + step / 2, "var(--line)", { opacity: 0.6 }),
      row.marked && svg("rect", { class: "sought", y: y - 10, width: left - 4, height: 20, rx: 4, fill: "var(--mark)" }),
      label(shortened(row.name, left - 8, 13, weightOf(row)), left - 8, y + 4.5,
        { class: pick ? "name pick" : "name", "text-anchor": "end", "font-size": 13, fill: "var(--ink)", ...weight }),
      row.all > 0 && bar(row.all, y, "var(--rest)"),
      row.all > high && label("›", right + 1, y + 4),
      sides ? dots(row, y) : bar(row.value, y, row.faint ? "var(--rest)" : row.all ? "var(--accent)" : "var(--bar)"),
      interval(row, y, "var(--ink)"),
      label(row.text, width, y + 4, { "text-anchor": "end", ...weight }));
  });
  const chart = frame(width, height, legend, cursor, grid, bars);
  return !say ? chart : readable(chart, {
    count: rows.length,
    locate: (point) => Math.floor((point.y - top) / step),
    pick: pick && ((at) => pick(rows[at])),
    show(at) {
      fill(cursor, { y: top + step * at });
      say(rows[at].reading);
    },
  });
}

/** The runs of neighbouring rows that have an interval. */
const intervalRuns = (rows) => rows.reduce((runs, row) => {
  if (typeof row.low === "number") runs.at(-1).push(row);
  else runs.push([]);
  return runs;
}, [[]]).filter((run) => run.length);

/** Beneath a time chart: how many documents each point rests on. */
function countStrip(rows, x, left, right, top) {
  const most = largest(rows.map((row) => row.documents));
  const stems = rows.map((row) => `M${x(row.position)} ${top + 26}v${-Math.max(1, (22 * row.documents) / most).toFixed(1)}`);
  const thickness = clamp((0.7 * (right - left)) / rows.length, 1, 10);
  return [
    svg("path", { d: stems.join(""), stroke: "var(--soft)", opacity: 0.35, "stroke-width": thickness }),
    label(`Documents behind each point, up to ${whole(most)}`, left, top + 41),
  ];
}

/** A row is {position, value, reading}, and may have an interval. `marks` gives [position, text], best first. */
function lineChart(width, say, { rows, marks, format, start, floor, withCounts, height = 220 }) {
  const values = rows.map((row) => row.value);
  const ceiling = Math.min(largest(rows.map((row) => row.high ?? row.value)), floor === 0 ? 1.6 * largest(values) : Infinity);
  const levels = ticks(floor ?? smallest(values), ceiling, Math.max(height / 45, 3));
  const [left, right] = [largest(levels.map((value) => widthOf(format(value), 12))) + 8, width - 18];
  const x = scale(rows[0].position, rows.at(-1).position, left, right);
  const y = (value) => scale(levels[0], levels.at(-1), height - 22, 8)(clamp(value, levels[0], levels.at(-1)));
  const path = (some, key) => some.map((row) => `${x(row.position)},${y(row[key])}`).join(" ");
  const grid = levels.map((value) => [
    rule(left, y(value), right, y(value)),
    label(format(value), left - 6, y(value) + 4, { "text-anchor": "end" }),
  ]);
  const taken = [];
  const axis = marks((right - left) / 45).map(([position, text]) => {
    const half = widthOf(text, 12) / 2;
    const at = clamp(x(position), half, width - half);
    if (x(position) < left || x(position) > right || taken.some((other) => Math.abs(other - at) < 2 * half + 10)) return null;
    taken.push(at);
    return label(text, at, height - 4, { "text-anchor": "middle" });
  });
  const bands = intervalRuns(rows).map((run) => svg("polygon", {
    class: "interval", points: `${path(run, "low")} ${path([...run].reverse(), "high")}`,
    fill: "var(--bubble)", stroke: "var(--bubble)", "stroke-width": run.length > 1 ? 0 : 4, opacity: 0.8,
  }));
  const line = svg("polyline", {
    points: path(rows, "value"), fill: "none", stroke: "var(--accent)", "stroke-width": 1.8, "stroke-linejoin": "round",
  });
  const counts = withCounts && countStrip(rows, x, left, right, height);
  const chart = frame(width, height + (counts ? 44 : 0), grid, axis, bands, line, counts);
  if (!say) return chart;
  const dot = chart.appendChild(svg("circle", { r: 4.5, fill: "var(--accent)", stroke: "var(--card)" }));
  return readable(chart, {
    count: rows.length,
    start,
    locate: (point) => bestOf([...rows.keys()], (at) => -Math.abs(x(rows[at].position) - point.x)),
    show(at) {
      fill(dot, { cx: x(rows[at].position), cy: y(rows[at].value) });
      say(rows[at].reading);
    },
  });
}

function sparkline(column, id) {
  const [xs, ys] = [column.positions, column.shares[id]];
  const [x, y] = [scale(xs[0], xs.at(-1), 1, 99), scale(0, largest(ys) || 1, 21, 1)];
  const line = xs.map((position, at) => `${x(position)},${y(ys[at])}`).join(" ");
  return svg("svg", { class: "spark", viewBox: "0 0 100 22", preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("polygon", { points: `1,22 ${line} 99,22`, fill: "var(--bubble)" }),
    svg("polyline", { points: line, fill: "none", stroke: "var(--accent)" }));
}

/**
 * Fill `box` with a chart {title, subtitle, draw, columns, rows}, a line that reads it out, and the
 * tools that show its numbers and save it. With `limit`, it starts with so many rows.
 */
function figure(box, chart) {
  const { title, columns, rows, limit = Infinity } = chart;
  const focused = [...box.querySelectorAll("svg[tabindex], .tools button")].indexOf(document.activeElement);
  const toggle = (key) => () => {
    box.toggleAttribute(key);
    figure(box, chart);
  };
  const [showsAll, showsTable] = [box.hasAttribute("data-all"), box.hasAttribute("data-table")];
  const reading = html("p", { class: "reading", "aria-live": "polite" });
  const width = box.clientWidth || 600;
  const drawing = chart.draw(width, (text) => (reading.textContent = text), showsAll ? Infinity : limit);
  const tool = (text, onclick, more) => button(text, onclick, { class: "tool", ...more });
  put(box,
    fill(drawing, { "aria-label": `${title}. The arrow keys read it out.` }),
    html("div", { class: "beneath" }, reading, oneStop(html("div", { class: "tools", role: "toolbar", "aria-label": title },
      rows.length > limit && tool(showsAll ? "Show fewer" : `Show all ${whole(rows.length)}`, toggle("data-all")),
      tool("Table", toggle("data-table"), { "aria-expanded": String(showsTable) }),
      tool("CSV", () => saveCsv(title, columns, rows), { title: "Save the numbers as CSV" }),
      tool("SVG", () => saveSvg(chart), { title: "Save the chart as SVG" }),
      tool("PNG", () => savePng(chart), { title: "Save the chart as PNG" })))),
    showsTable && table({ title, columns, rows, savable: false }));
  box.querySelectorAll("svg[tabindex], .tools button")[focused]?.focus({ preventScroll: true });
}
