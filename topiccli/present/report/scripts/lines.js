// Charts along time. A row is {position, value, reading, target}. It may have an interval, be
// `thin`, and follow `missing` periods. No line or band crosses those.

/** The runs of rows that are neighbours and not thin. */
const firmRuns = (rows) => rows.reduce((runs, row) => {
  if (row.thin || row.missing) runs.push([]);
  if (!row.thin) runs.at(-1).push(row);
  return runs;
}, [[]]).filter((run) => run.length);

/** The pairs of neighbours of which one is thin. */
const thinSteps = (rows) => rows.slice(1).map((row, at) => [rows[at], row])
  .filter(([before, row]) => !row.missing && (before.thin || row.thin));

/** The rows that set the scale: a thin one does only if it is the `peak`. */
const scalingRows = (rows, peak) => (peak.thin ? rows : rows.filter((row) => !row.thin));

/** A line that is solid between firm points, and dotted to thin ones. */
function curveOf(rows, x, y, thickness) {
  const path = (runs) => runs.map((run) => `M${run.map((row) => `${x(row.position)},${y(row.value)}`).join("L")}h0`).join("");
  const stroke = { fill: "none", stroke: "var(--accent)", "stroke-linejoin": "round", "stroke-linecap": "round" };
  return [
    svg("path", { class: "firm", d: path(firmRuns(rows)), "stroke-width": thickness, ...stroke }),
    svg("path", { d: path(thinSteps(rows)), "stroke-dasharray": "1 3", opacity: 0.7, ...stroke }),
  ];
}

/** How far apart the closest two points are drawn. */
const stepIn = (rows, x) => smallest(rows.slice(1).map((row, at) => x(row.position) - x(rows[at].position)));

/** A shaded box for each stretch of missing periods. */
const gapShades = (rows, x, top, bottom) => rows.map((row, at) => {
  if (!row.missing) return null;
  const [from, to] = [x(rows[at - 1].position), x(row.position)];
  const half = Math.min(stepIn(rows, x) / 2, (to - from) / 4);
  const text = say("no documents");
  return [
    svg("rect", { class: "missing", x: from + half, y: top, width: to - from - 2 * half, height: bottom - top, fill: "var(--rest)", opacity: 0.55 }),
    widthOf(text, 12) < to - from - 2 * half && label(text, (from + to) / 2, top + 18, { "text-anchor": "middle" }),
  ];
});

/** Beneath a time chart: how many documents each point rests on. */
function countStrip(rows, x, left, top) {
  const most = largest(rows.map((row) => row.documents));
  const stems = rows.map((row) => `M${x(row.position)} ${top + 26}v${-Math.max(1, (22 * row.documents) / most).toFixed(1)}`);
  const thickness = clamp(0.7 * stepIn(rows, x), 1, 10);
  return [
    svg("path", { d: stems.join(""), stroke: "var(--soft)", opacity: 0.35, "stroke-width": thickness }),
    label(say("Documents behind each point, up to {n}", { n: most }), left, top + 41),
  ];
}

/** Labels along the axis. `marks` are [position, text], best first; one that would collide is left out. */
function axisLabels(marks, x, left, right, width, y) {
  const taken = [];
  return marks.map(([position, text]) => {
    const half = widthOf(text, 12) / 2;
    const at = clamp(x(position), half, width - half);
    const collides = taken.some((other) => Math.abs(other.at - at) < half + other.half + 10);
    if (x(position) < left || x(position) > right || collides) return null;
    taken.push({ at, half });
    return label(text, at, y, { "text-anchor": "middle" });
  });
}

/** `marks(count)` gives the axis its labels. Shares have a `peak`, and start at 0. */
function lineChart({ width, height = 264, rows, tell }, { key, marks, format, peak, withCounts }) {
  const bottom = height - 22 - (withCounts ? 44 : 0);
  const scaling = peak ? scalingRows(rows, peak) : rows;
  const values = scaling.map((row) => row.value);
  const ceiling = Math.min(largest(scaling.map((row) => row.high ?? row.value)), peak ? 1.6 * largest(values) : Infinity);
  const levels = ticks(peak ? 0 : smallest(values), ceiling, Math.max(bottom / 40, 3));
  const [left, right] = [largest(levels.map((value) => widthOf(format(value), 12))) + 12, width - 18];
  const x = scale(rows[0].position, rows.at(-1).position, left, right);
  const y = (value) => scale(levels[0], levels.at(-1), bottom, 8)(clamp(value, levels[0], levels.at(-1)));

  const grid = levels.map((value) => [
    rule(left, y(value), right, y(value)),
    label(format(value), left - 8, y(value) + 4, { "text-anchor": "end" }),
  ]);
  const edge = (run, bound) => run.map((row) => `${x(row.position)},${y(row[bound])}`).join(" ");
  const bands = peak && firmRuns(rows).map((run) => svg("polygon", {
    class: "interval", points: `${edge(run, "low")} ${edge([...run].reverse(), "high")}`,
    fill: "var(--bubble)", stroke: "var(--bubble)", "stroke-width": run.length > 1 ? 0 : 4, opacity: 0.8,
  }));
  const radius = clamp(0.4 * stepIn(rows, x), 1.4, 3);
  const hollow = { class: "thin", fill: "var(--card)", stroke: "var(--accent)" };
  const dots = peak && rows.map((row) => {
    const [cx, cy] = [x(row.position), y(row.value)];
    if (row.value > levels.at(-1)) return svg("path", { d: `M${cx} ${cy - 5}l4.5 8h-9z`, ...hollow });
    return svg("circle", { cx, cy, r: row.thin ? radius : 0.8 * radius, ...(row.thin ? hollow : { fill: "var(--accent)" }) });
  });
  const chart = frame(width, height,
    gapShades(rows, x, 8, bottom), grid, axisLabels(marks((right - left) / 45), x, left, right, width, bottom + 18),
    bands, curveOf(rows, x, y, 1.8), dots, withCounts && countStrip(rows, x, left, bottom + 22));
  if (!tell) return chart;

  const ring = chart.appendChild(svg("circle", { r: 6, fill: "none", stroke: "var(--ink)", "stroke-width": 1.5 }));
  return readable(chart, {
    key,
    count: rows.length,
    start: peak ? rows.indexOf(peak) : rows.length - 1,
    locate: (point) => bestOf([...rows.keys()], (at) => -Math.abs(x(rows[at].position) - point.x)),
    targetOf: (at) => rows[at].target,
    show(at) {
      fill(ring, { cx: x(rows[at].position), cy: y(rows[at].value) });
      tell(rows[at].reading());
    },
  });
}

function sparkline(rows, peak) {
  const top = largest(scalingRows(rows, peak).map((row) => row.value)) || 1;
  const x = scale(rows[0].position, rows.at(-1).position, 1, 119);
  const y = (value) => scale(0, top, 23, 2)(Math.min(value, top));
  return svg("svg", { class: "spark", viewBox: "0 0 120 24", "aria-hidden": "true" },
    gapShades(rows, x, 0, 24).map((shade) => shade?.[0]), rule(0, 23.5, 120, 23.5), curveOf(rows, x, y, 1.4));
}
