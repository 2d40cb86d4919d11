// Charts with a row for each thing: a bar, or two dots.

const SIDES = [{ fill: "var(--accent)", stroke: "var(--accent)" }, { fill: "var(--warm)", stroke: "var(--warm)", rx: 0 }];
const BAR_HEAD = 44; // the most that a legend and an axis take above the rows

/**
 * A row is {name, value, text, reading, target}. It may have a `lead` before its name, an interval
 * (`low`, `high`), a paler bar behind it (`all`), a `colour`, an `aside` and a `nameTarget`, and be
 * `strong`. With two `sides`, it has a `pair` of {value, low, high, target} instead, drawn as dots.
 * One column of two is `scaledBy` the rows of both, and has room for `slots` rows.
 */
function barChart({ width, height, rows, tell, scaledBy = rows, slots = rows.length }, { key, format, sides }) {
  const [legend, above] = sides ? legendOf(sides.map((name, side) => [name, SIDES[side]]), width, 12) : [null, -12];
  const top = above + 32;
  const step = height ? Math.min((height - top) / slots, 36) : sides ? 26 : 22;
  const weightOf = (row) => (row.strong ? 600 : 400);
  const leadOf = (row) => (row.lead === undefined ? "" : `${row.lead} `);
  const end = width > 700 && rows.some((row) => row.aside) ? 0.55 * width : width;
  const left = Math.min(0.44 * end, largest(scaledBy.map((row) => widthOf(leadOf(row) + row.name, 13, weightOf(row)))) + 2) + 8;
  const right = end - largest(scaledBy.map((row) => widthOf(row.text, 12, weightOf(row)))) - 14;
  // A very long interval or paler bar runs off the end, lest it flatten the rest.
  const values = scaledBy.flatMap((row) => row.pair ?? row).filter((own) => own.value !== null);
  const high = Math.min(largest(values.map((own) => own.high ?? own.all ?? own.value)), 2 * largest(values.map((own) => own.value))) || 1;
  const x = (value) => scale(0, high, left, right)(Math.min(value, high));
  const bottom = top + step * rows.length;
  const thickness = clamp(0.55 * step, 9, 18);

  const levels = ticks(0, high, Math.max((right - left) / 55, 2.5), format === whole ? 1 : 0);
  const grid = levels.filter((value) => value <= high).map((value) => [
    rule(x(value), top - 3, x(value), bottom, value ? "var(--line)" : "var(--soft)"),
    label(format(value), x(value), top - 9, { "text-anchor": "middle" }),
  ]);
  const interval = (own, y, colour) => typeof own.low === "number" && [
    rule(x(own.low), y, x(own.high), y, colour, { class: "interval" }),
    [own.low, own.high].map((bound) => bound <= high && rule(x(bound), y - 3, x(bound), y + 3, colour)),
  ];
  const bar = (value, y, colour) => value !== null &&
    svg("rect", { x: left, y: y - thickness / 2, width: Math.max(x(value) - left, 1), height: thickness, rx: 2, fill: colour });
  const dots = (row, y) => row.pair.map((own, side) => {
    const level = y + (side - 0.5) * Math.min(9, 0.4 * step);
    return [interval(own, level, SIDES[side].stroke), dot(x(own.value), level, 3.3, SIDES[side])];
  });
  const names = scaledBy.map((row) => row.name);
  const nameIn = (row) => leadOf(row) + shortenedAmong(row.name, names, left - 8 - widthOf(leadOf(row), 13, weightOf(row)), 13, weightOf(row));
  const drawRow = (row, at) => {
    const y = top + step * (at + 0.5);
    const weight = row.strong && { "font-weight": 600, fill: "var(--ink)" };
    return svg("g", { class: "row" },
      sides && rule(0, y + step / 2, width, y + step / 2, "var(--line)", { opacity: 0.6 }),
      label(nameIn(row), left - 8, y + 4.5, { class: "name", "text-anchor": "end", "font-size": 13, fill: "var(--ink)", ...weight }),
      row.all > 0 && bar(row.all, y, "var(--rest)"),
      row.all > high && label("›", right + 1, y + 4),
      sides ? dots(row, y) : bar(row.value, y, row.colour ?? "var(--bar)"),
      interval(row, y, "var(--ink)"),
      label(row.text, end, y + 4, { "text-anchor": "end", ...weight }),
      end < width && row.aside && label(shortened(row.aside, width - end - 18, 12), end + 18, y + 4));
  };

  const cursor = svg("rect", { class: "cursor", width, height: step, rx: 4, fill: "none" });
  const chart = frame(width, bottom, legend, cursor, grid, rows.map(drawRow));
  return !tell ? chart : readable(chart, {
    key,
    count: rows.length,
    locate: (point) => Math.floor((point.y - top) / step),
    targetOf(at, point) {
      const row = rows[at];
      if (row.nameTarget && (!point || point.x < left)) return row.nameTarget;
      return row.pair ? row.pair[point.y > top + step * (at + 0.5) ? 1 : 0].target : row.target;
    },
    show(at) {
      fill(cursor, { y: top + step * at });
      tell(rows[at].reading());
    },
  });
}
