// The controls that narrow the documents. Each option says how many it would leave.

const levelNames = () => ({
  main: say("Their largest topic"),
  half: say("At least half"),
  some: say("At least {share}", { share: percent(limits.some, 0) }),
});

/** How many documents would pass with each key, if the filter `except` were set to it. */
function countsBy(except, keyOf) {
  const counts = new Map();
  for (const doc of passing(state, except)) counts.set(keyOf(doc), (counts.get(keyOf(doc)) ?? 0) + 1);
  return (key) => counts.get(key) ?? 0;
}

const withCount = (text, count) => `${text} (${whole(count)})`;
const field = (name, isSet, ...children) => html("label", { class: isSet ? "field set" : "field" }, html("span", { class: "note" }, name), children);
const NO_TOPIC = { topic: undefined, theme: undefined, level: undefined };

function topicField(countOf) {
  const options = summaryRows().map((row) => {
    const { topic, theme } = row.target;
    const count = row.kind === "theme" ? sum(topicsOfTheme(theme).map(({ id }) => countOf(id))) : countOf(topic);
    const name = row.kind === "topic" ? `${themes.length ? "\u2003" : ""}${topic} ${row.name}` : row.name;
    const isChosen = topic === state.topic && theme === state.theme;
    // The counts are by largest topic, so a chosen topic at another level shows none.
    const text = isChosen && levelOf(state) !== "main" ? name : withCount(name, count);
    return { text, isChosen, choose: () => choose({ ...NO_TOPIC, topic, theme }) };
  });
  return field(say("Topic"), (state.topic ?? state.theme) !== undefined,
    menu("filter-topic", say("Topic"), [{ text: say("All"), choose: () => choose(NO_TOPIC) }, ...options]));
}

function levelField() {
  const docs = passing(state, "topic");
  const options = Object.entries(levelNames()).map(([level, name]) => ({
    text: withCount(name, docs.filter((doc) => LEVELS[level](doc, state.topic)).length),
    isChosen: level === levelOf(state),
    choose: () => choose({ level: level === "main" ? undefined : level }),
  }));
  return field(say("How much of it"), true, menu("filter-level", say("How much of it"), options));
}

function groupField(column, number) {
  const key = IN_GROUP + column.name;
  const at = COLUMNS.indexOf(column);
  const countOf = countsBy(key, (doc) => doc.groups[at]);
  const options = column.values.map((value, place) => ({
    text: withCount(valueName(column, place), countOf(place)), isChosen: state[key] === value, choose: () => choose({ [key]: value }),
  }));
  return field(column.name, state[key] !== undefined,
    menu(`filter-group-${number}`, column.name, [{ text: say("All"), choose: () => choose({ [key]: undefined }) }, ...options]));
}

function periodFields() {
  const column = timeColumn();
  const bound = (key, name, open) => {
    // A start after the end takes the end along, and the other way round.
    const set = (value) => {
      const { from, to } = { ...state, [key]: value };
      choose({ time: column.title, ...(from > to ? { from: value, to: value } : { from, to }) });
    };
    const options = column.values.map((value, at) => ({ text: valueName(column, at), isChosen: state[key] === value, choose: () => set(value) }));
    return field(name, state[key] !== undefined, menu(`filter-${key}`, name, [{ text: open, choose: () => set(undefined) }, ...options]));
  };
  return html("div", { class: "periods" },
    data.times.length > 1 && field(say("Period"), false, periodMenu("filter-period")),
    bound("from", say("From"), say("the start")),
    bound("to", say("To"), say("the end")));
}

/** Each filter that is set, as {text, without}: its name, and the changes that lift it. */
function setFilters() {
  const { topic, theme, source, q, from, to } = state;
  const pair = (column, value) => say("{column}: {value}", { column, value });
  const column = timeColumn();
  const period = (value, open) => (column.values.includes(value) ? valueName(column, column.values.indexOf(value)) : value ?? open);
  return [
    topic !== undefined && { text: titleOf(topic), without: NO_TOPIC },
    theme !== undefined && { text: pair(say("Theme"), themeOf(theme).label), without: NO_TOPIC },
    ...data.groups.map(({ name }) => IN_GROUP + name).filter((key) => state[key] !== undefined).map((key) => (
      { text: pair(key.slice(IN_GROUP.length), state[key] || say("(blank)")), without: { [key]: undefined } })),
    column && (from ?? to) !== undefined &&
      { text: pair(column.name, spanName(period(from, say("the start")), period(to, say("the end")))), without: { from: undefined, to: undefined } },
    source !== undefined && { text: source, without: { source: undefined } },
    search(q) && { text: quoted(q.trim()), without: { q: undefined } },
  ].filter(Boolean);
}

/** A phone shows the fields on request, so that the documents come first. */
function filterFields(countOfTopic) {
  const isOpen = kept("filters", false);
  return [
    button(say("Filters"), () => keep("filters", !isOpen), { id: "show-filters", class: "tool strong narrow", "aria-expanded": String(isOpen) }),
    html("div", { id: "filters", class: isOpen ? "open" : null },
      topicField(countOfTopic), topics[state.topic] && levelField(), data.groups.map(groupField), data.times.length > 0 && periodFields()),
  ];
}
