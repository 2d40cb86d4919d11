// Taking things away: tables as CSV, and charts as SVG and PNG.

/** `content` is a blob or a data address. */
function download(title, extension, content) {
  const name = title.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 70).replace(/^-|-$/g, "").toLowerCase();
  const address = content instanceof Blob ? URL.createObjectURL(content) : content;
  html("a", { href: address, download: `${name}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

/** As in the command's own CSV, text that a spreadsheet would run gets a leading quote. */
function csvCell(value) {
  if (typeof value !== "string") return typeof value === "number" ? +value.toPrecision(7) : "";
  const runs = /^'*\s*[=+@-]/.test(value) && !/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(value);
  const text = runs ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function saveCsv(title, columns, rows) {
  const kept = columns.filter((column) => column.saved !== false);
  const lines = [kept.map(({ name }) => name), ...rows.map((row) => kept.map(({ of }) => of(row)))];
  const text = lines.map((cells) => `${cells.map(csvCell).join(",")}\r\n`).join("");
  download(title, "csv", new Blob(["\ufeff", text], { type: "text/csv" })); // Excel needs the mark
}

/** A chart that stands alone: titled, on white, and with its colours spelled out. */
function standalone({ title, subtitle, draw }) {
  const [width, margin, top] = [760, 20, 66];
  const chart = draw(width - 2 * margin, null);
  const height = top + chart.viewBox.baseVal.height + margin;
  const line = (text, y, size, weight, colour) =>
    label(shortened(text, width - 2 * margin, size, weight), margin, y,
      { "font-size": size, "font-weight": weight, fill: colour });
  const picture = svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": FONT },
    svg("title", {}, title),
    svg("rect", { width, height, fill: "#fff" }),
    line(title, 28, 17, 600, "var(--ink)"),
    line(subtitle, 50, 12, 400, "var(--soft)"),
    fill(chart, { x: margin, y: top }));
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

const saveSvg = (chart) =>
  download(chart.title, "svg", new Blob([standalone(chart).text], { type: "image/svg+xml" }));

async function savePng(chart) {
  const { width, height, text } = standalone(chart);
  const image = html("img", { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  const sharpness = Math.min(2.5, 16_000 / height); // browsers refuse a taller canvas
  const canvas = html("canvas", { width: Math.round(sharpness * width), height: Math.round(sharpness * height) });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  download(chart.title, "png", canvas.toDataURL()); // toBlob waits for an idle moment, up to 7 s
}
