// A study's designs, as report/study_data.py wrote them, and the ways to show their values.
const byId = (id) => document.getElementById(id);
const study = JSON.parse(byId("study").textContent);
const FRONT = 0;

for (const column of study.columns) {
  const text = atob(column.values), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  column.values = new Float64Array(bytes.buffer);
}
const [ids, ...columns] = study.columns;
const outputs = columns.filter((column) => column.role !== "variable");
const objectives = columns.filter((column) => column.goal);
const rows = Array.from(ids.values.keys());

/** An element. Its children are nodes or strings, so users' text is never read as markup. */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children) node.append(child);
  return node;
}

/** Plotly reads tags in its labels. */
const plain = (text) => element("p", {}, String(text)).innerHTML;

function shown(value, digits = 5) {
  if (typeof value !== "number") return String(value ?? "");
  if (Number.isNaN(value)) return "";
  if (Number.isInteger(value) && Math.abs(value) < 1e9) return String(value);
  const rounded = Number(value.toPrecision(digits)), size = Math.abs(rounded);
  return size >= 1e9 || size < 1e-4 ? rounded.toExponential() : String(rounded);
}

function valueOf(column, row) {
  return column.labels ? column.labels[column.values[row]] : column.values[row];
}

function breaks(column, row) {
  return column.values[row] < (column.min ?? -Infinity) || column.values[row] > (column.max ?? Infinity);
}

function outputCell(column, row) {
  const broken = breaks(column, row);
  return element("td", broken ? {className: "broken"} : {}, "✗ ".repeat(broken) + shown(valueOf(column, row)));
}

function standing(row) {
  const marks = [row === study.pick && "★", row === study.reference && "◆ reference,"];
  return [...marks, study.kinds[study.kind[row]]].filter(Boolean).join(" ");
}

function extent(values) {
  let low = Infinity, high = -Infinity;
  for (const value of values) {
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return [low, high];
}

function axis(label, {labels, log} = {}) {
  const ticks = labels && {tickvals: labels.map((_, i) => i), ticktext: labels.map(plain)};
  return {title: {text: plain(label)}, type: log ? "log" : "linear", ...ticks};
}
