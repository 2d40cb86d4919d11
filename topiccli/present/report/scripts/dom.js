// Building blocks of the page. Text always enters as text nodes, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent); // content.py describes it
const { topics, themes, words, corpus, making, limits } = data;
const TITLE = document.title;

const largest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
const smallest = (numbers) => numbers.reduce((a, b) => Math.min(a, b), Infinity);
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const bestOf = (items, score) => items.reduce((a, b) => (score(b) > score(a) ? b : a), items[0]);

/** A map from each key to its items, in their order. */
function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

/** The function, working out its result for each argument only once. */
function cached(compute) {
  const results = new Map();
  return (argument) => {
    if (!results.has(argument)) results.set(argument, compute(argument));
    return results.get(argument);
  };
}

/** Attributes that are null or false are left out, as are such children. */
function fill(node, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== null && value !== undefined && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

function put(node, ...children) {
  node.replaceChildren();
  return fill(node, {}, children);
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(byId("shapes").namespaceURI, tag), attributes, children);
const button = (text, onclick, more = {}) => html("button", { type: "button", class: "tool", onclick, ...more }, text);
const note = (...children) => html("p", { class: "note" }, children);
const card = (id, ...children) => html("section", { id, class: "card" }, children);
const wide = (node) => fill(node, { class: `${node.className} wide` });
const heading = (...children) => html("h2", { tabindex: -1 }, children);
const isolated = (text) => html("bdi", {}, text); // so that Arabic or Hebrew does not reorder its neighbours
const joined = (items, separator) => items.filter(Boolean).map((item, at) => (at ? [separator, item] : item));

/** An option is {text, isChosen, choose}. A menu with only one is plain text. */
function menu(id, name, options) {
  if (options.length === 1) return isolated(options[0].text);
  const onchange = (event) => options[event.target.selectedIndex].choose();
  return html("select", { id, "aria-label": name, onchange },
    options.map(({ text, isChosen }) => html("option", { selected: Boolean(isChosen) }, text)));
}

/** Show a short message for a moment. */
function announce(text) {
  put(byId("status"), text);
  clearTimeout(announce.timer);
  announce.timer = setTimeout(() => put(byId("status")), 2500);
}

const stepOf = (event) =>
  ({ ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Home: -Infinity, End: Infinity })[event.key];

/** Make the links and buttons of a group one stop for Tab, with the arrow keys between them. */
function oneStop(group) {
  const items = [...group.querySelectorAll("a, button")];
  const stopAt = (stop) => items.forEach((item) => (item.tabIndex = item === stop ? 0 : -1));
  stopAt(group.querySelector("[aria-current]") ?? items[0]);
  group.addEventListener("focusin", (event) => stopAt(event.target));
  group.onkeydown = (event) => {
    const shown = items.filter((item) => item.offsetParent);
    const at = shown.indexOf(event.target);
    if (at < 0 || !stepOf(event) || event.altKey) return;
    event.preventDefault();
    shown[clamp(at + stepOf(event), 0, shown.length - 1)].focus();
  };
  return group;
}
