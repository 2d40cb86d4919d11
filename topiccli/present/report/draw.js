// Building blocks of the page. Text always enters as text nodes, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const whole = (number) => Math.round(number).toLocaleString("en");
const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
const largest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
const HAN = /\p{Script=Han}/u;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(byId("map").namespaceURI, tag), attributes, children);

/** A row of a bar list. `own` and `all` are lengths, where 1 is the track; a longer bar fades. */
function barRow(label, value, own, all = 0) {
  const bar = (kind, length) =>
    html("i", { class: length > 1.001 ? "cut" : kind, style: `width:${100 * Math.min(length, 1)}%` });
  const track = html("span", { class: "track" }, all ? bar("all", all) : "", bar("own", own));
  return html("li", {}, label, track, html("span", { class: "note" }, value));
}

/** Round numbers that span low to high in about `count` steps, none finer than `finest`. */
function ticks(low, high, count, finest = 0) {
  const rough = Math.max((high - low || Math.abs(high) || 1) / count, finest);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  const length = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length }, (_, index) => +((first + index) * step).toPrecision(12));
}

/** The function that maps low..high onto from..to. */
const scale = (low, high, from, to) => (value) =>
  from + (to - from) * (high > low ? (value - low) / (high - low) : 0.5);

function linePaths(xs, ys, x, y, filled) {
  const points = xs.map((value, index) => `${x(value).toFixed(1)},${y(ys[index]).toFixed(1)}`);
  const line = svg("polyline", { class: "line", points: points.join(" ") });
  if (!filled) return [line];
  const outline = [`${x(xs[0])},${y(0)}`, ...points, `${x(xs.at(-1))},${y(0)}`];
  return [svg("polygon", { class: "area", points: outline.join(" ") }), line];
}

function sparkline(xs, ys) {
  const x = scale(xs[0], xs.at(-1), 0, 140);
  const y = scale(0, largest(ys) || 1, 23, 1);
  const frame = { width: 140, height: 24, "aria-hidden": true };
  return svg("svg", frame, ...linePaths(xs, ys, x, y, true));
}

/**
 * Draw a line into `box`, with a caption that reads out one point: at first the one numbered
 * `start`, then the one under the pointer or reached by the arrow keys.
 */
function lineChart(box, { xs, ys, xTicks, xLabel, yLabel, describe, start, filled, title }) {
  const [width, height, left] = [box.clientWidth, 230, 46];
  const yTicks = ticks(filled ? 0 : -largest(ys.map((value) => -value)), largest(ys), 5);
  const x = scale(xs[0], xs.at(-1), left, width - 22);
  const y = scale(yTicks[0], yTicks.at(-1), height - 24, 8);
  const caption = html("p", { class: "note", "aria-live": "polite" });
  const dot = svg("circle", { class: "dot", r: 4.5 });
  let current;

  function readOut(index) {
    current = Math.min(Math.max(index, 0), xs.length - 1);
    fill(dot, { cx: x(xs[current]), cy: y(ys[current]) }, []);
    caption.textContent = describe(current);
  }

  const frame = {
    width, height, tabindex: 0, role: "img", "aria-label": `${title}. Arrow keys read the points.`,
    onpointermove(event) {
      const at = event.clientX - box.getBoundingClientRect().left;
      const nearness = xs.map((value) => -Math.abs(x(value) - at));
      readOut(nearness.indexOf(largest(nearness)));
    },
    onpointerleave: () => readOut(start),
    onkeydown: (event) => readOut(current + ({ ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? 0)),
  };
  const rules = yTicks.flatMap((value) => [
    svg("line", { class: "grid", x1: left, x2: width - 22, y1: y(value), y2: y(value) }),
    svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, yLabel(value)),
  ]);
  const labels = xTicks(Math.floor(width / 75))
    .filter((value) => value >= xs[0] && value <= xs.at(-1))
    .map((value) =>
      svg("text", { x: x(value), y: height - 6, "text-anchor": "middle" }, xLabel(value)));
  const paths = linePaths(xs, ys, x, y, filled);
  box.replaceChildren(caption, svg("svg", frame, ...rules, ...labels, ...paths, dot));
  readOut(start);
}
