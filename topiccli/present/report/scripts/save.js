// Taking things away: tables as CSV or by the clipboard, and charts as SVG and PNG.
// Each gets the rows that are on screen, in the same units, with the same notes.

/** `content` is a blob or a data address. */
function download(title, extension, content) {
  const name = [...title.replace(/[^\p{L}\p{N}]+/gu, "-")].slice(0, 70).join("").replace(/^-|-$/g, "").toLowerCase();
  const address = content instanceof Blob ? URL.createObjectURL(content) : content;
  html("a", { href: address, download: `${name}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

/** As in the command's own CSV, text that a spreadsheet would run gets a leading quote. */
function inert(text) {
  const isNumber = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?%?$/i.test(text);
  return /^'*\s*[=+@-]/.test(text) && !isNumber ? `'${text}` : text;
}

const delimited = (lines, separator) => lines.map((cells) =>
  `${cells.map((cell) => (/[",;\t\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)).join(separator)}\r\n`).join("");

/** The notes stand in a last column, so that the file stays a plain table. */
function saveCsv({ title, notes, columns }, rows) {
  const saved = columns.filter((column) => column.saved !== false);
  const head = saved.map(({ name, kind }) => (kind.unit ? `${name} (${kind.unit})` : name));
  const cell = (column, row) => ((column.of(row) ?? null) === null ? "" : String(column.kind.saved(column.of(row))));
  const lines = rows.map((row, at) => [...saved.map((column) => cell(column, row)), at ? "" : sentences(...notes)]);
  const text = delimited([[...head, say("Notes")], ...lines].map((cells) => cells.map(inert)), ",");
  download(title, "csv", new Blob(["\ufeff", text], { type: "text/csv" })); // Excel needs the mark
}

/** `formats` has a text for each media type. The newer clipboard interface is closed to some local files. */
function copy(formats) {
  const supply = (event) => {
    event.preventDefault();
    for (const [type, text] of Object.entries(formats)) event.clipboardData.setData(type, text);
  };
  document.addEventListener("copy", supply);
  announce(document.execCommand("copy") ? say("Copied.") : say("This browser does not let the page copy."));
  document.removeEventListener("copy", supply);
}

/** A slide or a letter takes it as a table, and a spreadsheet as cells. */
function copyTable({ title, notes, columns }, rows) {
  const seen = columns.filter((column) => column.seen !== false && !column.drawn);
  const textOf = (column, row) => html("td", {}, cellOf(column, row)).textContent.trim();
  const lines = [seen.map(({ name }) => name), ...rows.map((row) => seen.map((column) => textOf(column, row)))];
  const cell = (text, at, tag) => html(tag, { align: seen[at].kind === TEXT ? "left" : "right" }, inert(text));
  const caption = sentences(say("{sentence}.", { sentence: title }), ...notes);
  const table = html("table", { border: 1, cellpadding: 4, style: "border-collapse: collapse" },
    lines.map((cells, line) => html("tr", {}, cells.map((text, at) => cell(text, at, line ? "td" : "th")))),
    html("tr", {}, html("td", { colspan: seen.length }, html("small", {}, inert(caption)))));
  copy({
    "text/html": `<meta charset="utf-8">${table.outerHTML}`,
    "text/plain": delimited([...lines, [caption]].map((cells) => cells.map(inert)), "\t"),
  });
}

const SLIDE = { width: 1024, height: 576, margin: 24, leastRow: 15 };

/** The lines of a text in a box of this width. Chinese may break after any character. */
function wrapped(text, width, ...font) {
  const lines = [""];
  for (const piece of text.match(/\p{sc=Han}\p{P}*|[^\s\p{sc=Han}]+\s*|\s+/gu) ?? []) {
    if (lines.at(-1) && widthOf(lines.at(-1) + piece.trimEnd(), ...font) > width) lines.push("");
    lines[lines.length - 1] += piece;
  }
  return lines.map((line) => shortened(line.trim(), width, ...font));
}

/** A chart's drawings for a slide, and its notes. Many bars go in two columns, and still more are cut. */
function slideParts(chart, rows, width, height) {
  const most = Math.floor((height - BAR_HEAD) / SLIDE.leastRow);
  if (!chart.hasBars || rows.length <= most) return { drawings: [chart.draw({ width, height, rows })], notes: chart.notes };
  const shown = rows.slice(0, 2 * most);
  const half = Math.ceil(shown.length / 2);
  const column = (own) => chart.draw({ width: width / 2 - 16, height, rows: own, scaledBy: shown, slots: half });
  const cut = say("Only the first {shown} of those {all} rows fit this picture.", { shown: shown.length, all: rows.length });
  return {
    drawings: [column(shown.slice(0, half)), fill(column(shown.slice(half)), { x: width / 2 + 16 })],
    notes: [...chart.notes, shown.length < rows.length && cut],
  };
}

/** A chart that stands alone, on no more than a slide: titled, on white, with its colours spelled out. */
function standalone(chart, rows) {
  const { width, margin } = SLIDE;
  const inner = width - 2 * margin;
  const noteLines = (notes) => wrapped(sentences(...notes, say("Source: {title}.", { title: TITLE })), inner, 12).slice(0, 8);
  const title = wrapped(chart.title, inner, 19, 600).slice(0, 2);
  const top = margin + 24 * title.length + 4;
  const room = SLIDE.height - top - 16 * (noteLines(chart.notes).length + 1) - margin;
  const { drawings, notes } = slideParts(chart, rows, inner, room);
  const bottom = top + largest(drawings.map((drawing) => drawing.viewBox.baseVal.height)) + 8;
  const lines = noteLines(notes);
  const height = Math.floor(bottom + 16 * lines.length + margin - 8);
  const picture = svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": FONT, lang: data.locale.code },
    svg("title", {}, chart.title),
    svg("rect", { width, height, fill: "#fff" }),
    title.map((line, at) => label(line, margin, margin + 14 + 24 * at, { "font-size": 19, "font-weight": 600, fill: "var(--ink)" })),
    svg("g", { transform: `translate(${margin} ${top})` }, drawings),
    lines.map((line, at) => label(line, margin, bottom + 12 + 16 * at)));
  const colours = getComputedStyle(byId("shapes"));
  for (const node of picture.querySelectorAll("*")) {
    for (const paint of ["fill", "stroke"]) {
      const name = /^var\((.*)\)$/.exec(node.getAttribute(paint))?.[1];
      if (name) node.setAttribute(paint, colours.getPropertyValue(name).trim());
    }
  }
  const notXml = /[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff\p{Surrogate}]/gu;
  return { width, height, text: new XMLSerializer().serializeToString(picture).replace(notXml, " ") };
}

const saveSvg = (chart, rows) =>
  download(chart.title, "svg", new Blob([standalone(chart, rows).text], { type: "image/svg+xml" }));

async function savePng(chart, rows) {
  const { width, height, text } = standalone(chart, rows);
  const image = html("img", { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  const canvas = html("canvas", { width: 2 * width, height: 2 * height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  download(chart.title, "png", canvas.toDataURL()); // toBlob waits for an idle moment, up to 7 s
}
