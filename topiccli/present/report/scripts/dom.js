// Building blocks of the page. Text always enters as text nodes, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent); // content.py describes it
const { topics, words } = data;
const TITLE = document.title;

const whole = (number) => Math.round(number).toLocaleString("en");
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
const points = (change) => `${change < -0.0005 ? "−" : "+"}${Math.abs(100 * change).toFixed(1)}`;
const largest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
const smallest = (numbers) => numbers.reduce((a, b) => Math.min(a, b), Infinity);
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const bestOf = (items, score) => items.reduce((a, b) => (score(b) > score(a) ? b : a), items[0]);

const nameOf = (id, size = 3) => topics[id].label || topics[id].top.slice(0, size).join(", ") || "(empty)";
/** The name beside a verdict, where a topic not to build on says so. */
const markedNameOf = (id) => (topics[id].unsound ? `[${topics[id].unsound}] ${nameOf(id)}` : nameOf(id));
const titleOf = (id) => `Topic ${id}: ${markedNameOf(id)}`;

/** Attributes that are null or false are left out, as are such children. */
function fill(node, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== null && value !== undefined && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(5)) if (child || child === 0) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(byId("shapes").namespaceURI, tag), attributes, children);
const button = (text, onclick, more = {}) => html("button", { type: "button", onclick, ...more }, text);
const note = (...children) => html("p", { class: "note" }, children);

function put(node, ...children) {
  node.replaceChildren();
  return fill(node, {}, children);
}

function offer(menu, labels, chosen) {
  put(menu, labels.map((label) => html("option", {}, label)));
  menu.selectedIndex = chosen;
  menu.disabled = labels.length < 2;
}

const FONT = 'system-ui, "Segoe UI", Roboto, "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif';
const ruler = document.createElement("canvas").getContext("2d");

function widthOf(text, size = 13, weight = 400) {
  ruler.font = `${weight} ${size}px ${FONT}`;
  return ruler.measureText(text).width;
}

function shortened(text, room, ...font) {
  if (widthOf(text, ...font) <= room) return text;
  const letters = [...text].slice(0, 200);
  while (letters.length > 1 && widthOf(`${letters.join("")}…`, ...font) > room) letters.pop();
  return `${letters.join("").trimEnd()}…`;
}

const stepOf = (event) =>
  ({ ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Home: -Infinity, End: Infinity })[event.key];

/** Make the links and buttons of a group one stop for Tab, with the arrow keys between them. */
function oneStop(group) {
  const items = [...group.querySelectorAll("a, button")];
  items.forEach((item, at) => (item.tabIndex = at ? -1 : 0));
  group.onkeydown = (event) => {
    const at = items.indexOf(event.target);
    if (at < 0 || !stepOf(event) || event.altKey) return;
    event.preventDefault();
    const next = items[clamp(at + stepOf(event), 0, items.length - 1)];
    [event.target.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  };
  return group;
}
