// Filters over every design, and the plot and the table of those that pass.
const LOOKS = [
  {color: COLOURS[0], size: 8},
  {color: "#aab2ba", size: 5},
  {color: "#d9b38c", size: 5, symbol: "x"},
  {color: "#aab2ba", size: 6, symbol: "square-open"},
];
const OPEN_FILTERS = 6, PAGE = 50, LONGEST_PAGE = 200, LISTED_VARIABLES = 8;
const CROWD = 1000, CELLS_ACROSS = 110, CELLS_UP = 55;
const listed = [
  ...columns.filter(({role}) => role === "output"),
  ...columns.filter(({role}) => role === "variable").slice(0, LISTED_VARIABLES),
];
const filters = new Map();
let passing = [], order = null;

const kinds = study.kinds.map((name, kind) => {
  const box = element("input", {type: "checkbox", checked: name !== "failed", name});
  const count = study.kind.filter((other) => other === kind).length;
  if (count) byId("kinds").append(element("label", {}, box, ` ${name} `, element("small", {}, count)));
  return box;
});

/** Two boxes for a range of numbers, or a menu of choices. */
function addFilter(column) {
  let fields;
  if (column.labels) {
    const menu = element("select", {ariaLabel: column.label}, ...["any", ...column.labels].map((label) => new Option(label)));
    fields = [menu];
    filters.set(column, () => (menu.selectedIndex ? [menu.selectedIndex - 1, menu.selectedIndex - 1] : [NaN, NaN]));
  } else {
    fields = extent(column.values).map((end, i) => element("input", {
      type: "number", step: "any", placeholder: Number.isFinite(end) ? shown(end, 4) : "",
      ariaLabel: `${column.name} at ${i ? "most" : "least"}`,
    }));
    filters.set(column, () => fields.map((field) => field.valueAsNumber));
  }
  const name = element("span", {}, column.label, " ", element("small", {}, column.aim ?? ""));
  byId("filters").append(element("div", {}, name, fields[0], ...(fields[1] ? ["to", fields[1]] : [])));
  const others = columns.flatMap((other, i) => (filters.has(other) ? [] : [new Option(other.label, i)]));
  byId("more-filters").replaceChildren(new Option("Add a filter", ""), ...others);
  byId("more-filters").hidden = !others.length;
}

function filter() {
  const ranges = [...filters].map(([column, read]) => [column, ...read()]).filter(([, low, high]) => low === low || high === high);
  const within = (value, low, high) => value === value && !(value < low) && !(value > high);
  passing = rows.filter((row) =>
    kinds[study.kind[row]].checked && ranges.every(([column, low, high]) => within(column.values[row], low, high)));
  const terms = ranges.flatMap(([{name, labels}, low, high]) => (labels
    ? [`${name} = ${labels[low]}`]
    : [low === low && `${name} ≥ ${low}`, high === high && `${name} ≤ ${high}`].filter(Boolean)));
  const front = passing.filter((row) => study.kind[row] === FRONT).length;
  byId("count").textContent =
    `${passing.length} of ${rows.length} designs, ${front} on the front${terms.length ? `, with ${terms.join(", ")}` : ""}`;
  list();
  scatter();
}

function list() {
  const [column, sign] = order ?? [objectives[0], objectives[0].goal];
  const key = (row) => (Number.isNaN(column.values[row]) ? Infinity : sign * column.values[row]);
  passing.sort((a, b) => (order ? 0 : study.kind[a] - study.kind[b]) || key(a) - key(b) || a - b);
  const heading = (own) => element("th",
    {scope: "col", className: own === ids ? "label" : "", ariaSort: own === order?.[0] ? (sign > 0 ? "ascending" : "descending") : null},
    element("button", {type: "button", onclick: () => sortBy(own)}, own.label), element("small", {}, own.aim ?? ""));
  const head = [heading(ids), element("th", {scope: "col", className: "label"}, "standing", element("small")), ...listed.map(heading)];
  byId("designs").tHead.replaceChildren(element("tr", {}, ...head));
  byId("designs").tBodies[0].replaceChildren();
  const front = passing.filter((row) => study.kind[row] === FRONT).length;
  listUpTo(Math.min(Math.max(front, PAGE), LONGEST_PAGE));
}

function sortBy(column) {
  order = [column, order?.[0] === column ? -order[1] : 1];
  list();
}

function listUpTo(count) {
  const body = byId("designs").tBodies[0];
  for (const row of passing.slice(body.rows.length, count)) {
    const box = element("input", {type: "checkbox", ariaLabel: `Select design ${ids.values[row]}`});
    body.append(element("tr", {row, onclick: () => toggle(row), className: study.kind[row] === FRONT ? "front" : "other"},
      element("th", {scope: "row"}, box, ` ${ids.values[row]}`),
      element("td", {className: "aside"}, standing(row)),
      ...listed.map((column) => outputCell(column, row))));
  }
  byId("more-rows").hidden = count >= passing.length;
  byId("more-rows").textContent = `List more (${passing.length - count} left)`;
  markSelected();
}

function markSelected() {
  for (const line of byId("designs").tBodies[0].rows) {
    const side = SIDES[selected.indexOf(line.row)];
    line.querySelector("input").checked = Boolean(side);
    line.dataset.side = side?.name ?? "";
  }
}

/** Of a crowd, one row for each dot's worth of the view, and a few that outline the rest. */
function thinned(own, x, y, {xaxis, yaxis}) {
  if (own.length <= CROWD) return own;
  const [across, up] = [[x, xaxis], [y, yaxis]].map(([{values, log}, {range, autorange}]) => {
    const places = own.map((row) => (log ? Math.log10(values[row]) : values[row]));
    const shares = ([low, high]) => places.map((place) => (place - low) / (high - low || 1));
    const whole = shares(extent(places));
    return {whole, view: range && !autorange ? shares(range) : whole};
  });
  const taken = new Set();
  return own.filter((_, i) => {
    const cell = [across, up].every(({view}) => view[i] >= 0 && view[i] <= 1)
      ? `${Math.round(across.view[i] * CELLS_ACROSS)} ${Math.round(up.view[i] * CELLS_UP)}`
      : `beyond ${Math.round(across.whole[i] * 20)} ${Math.round(up.whole[i] * 20)}`;
    return !taken.has(cell) && taken.add(cell);
  });
}

/** With `zoomed`, the layout of the plot as it stands, the reader's own zoom is kept. */
function scatter(zoomed) {
  const [x, y, hue] = ["across", "up", "colour"].map((id) => study.columns[byId(id).value]);
  const trace = (name, own, marker, rest) => ({
    mode: "markers", name, marker, customdata: own, showlegend: true,
    x: own.map((row) => x.values[row]), y: own.map((row) => y.values[row]), text: own.map((row) => ids.values[row]),
    hovertemplate: "design %{text}<br>%{x:.5g}, %{y:.5g}<extra></extra>", ...rest,
  });
  const groups = LOOKS.map((_, kind) => passing.filter((row) => study.kind[row] === kind));
  const focus = byId("zoom").checked && groups[FRONT].length > 2 && [...groups[FRONT], ...selected, study.reference];
  const shapes = [["x", x], ["y", y]].flatMap(([letter, {min, max}]) =>
    [min, max].filter(Number.isFinite).map((limit) => limitLine(letter, limit, "#b3261e")));
  const layout = zoomed ?? {xaxis: focused(x, focus), yaxis: focused(y, focus), shapes, legend: {...LEGEND_ABOVE, itemclick: false, itemdoubleclick: false}};
  const best = groups.findIndex((own) => own.length);
  const data = LOOKS.flatMap((look, kind) => {
    const own = thinned(groups[kind], x, y, layout);
    if (!own.length) return [];
    const {tickvals, ticktext} = axis("", hue);
    const colours = hue && kind === best && {
      color: own.map((row) => hue.values[row]), colorscale: "Viridis",
      colorbar: {title: {text: plain(hue.label), side: "right"}, thickness: 12, outlinewidth: 0, tickvals, ticktext},
    };
    return [trace(study.kinds[kind], own, {...look, ...colours}, {legendrank: kind})];
  }).reverse();
  const edge = {color: "#fff", width: 1};
  if (study.reference !== null) data.push(trace("reference", [study.reference], {symbol: "diamond", size: 12, color: "#1c242d", line: edge}));
  if (study.pick !== null) data.push(trace(study.star, [study.pick], {symbol: "star", size: 16, color: COLOURS[4], line: edge}));
  selected.forEach((row, side) => {
    const {name, colour: color} = SIDES[side];
    if (row === null) return;
    data.push(trace(name, [row], {symbol: "circle-open", size: 23, color, line: {width: 2}}, {
      mode: "markers+text", text: [name], textposition: "top right", textfont: {color, weight: 700},
      showlegend: false, hoverinfo: "skip", hovertemplate: null, cliponaxis: false,
    }));
  });
  render(byId("scatter"), {data, layout});
}

/** An axis that spans some rows, so that far-off designs do not flatten the front. */
function focused(column, focus) {
  const whole = axis(column.label + (column.aim ? `, ${column.aim}` : ""), column);
  if (!focus || !column.goal) return whole;
  const [low, high] = extent(focus.map((row) => column.values[row])), margin = 0.08 * (high - low);
  return margin > 0 ? {...whole, range: [low - margin, high + margin]} : whole;
}

const [across, up, hue] = objectives.length > 1 ? objectives : [ids, ...objectives];
for (const [id, column] of Object.entries({across, up, colour: hue})) {
  const options = study.columns.map((other, i) => new Option(other.label, i, false, other === column));
  byId(id).append(...(id === "colour" ? [new Option("none", -1)] : []), ...options);
}
columns.filter(({role}) => role === "output").slice(0, OPEN_FILTERS).forEach(addFilter);

for (const form of document.forms) form.onsubmit = (event) => event.preventDefault();
let waiting;
byId("controls").oninput = () => {
  clearTimeout(waiting);
  waiting = setTimeout(filter, rows.length > 1000 ? 250 : 0);
};
byId("more-filters").onchange = ({target}) => target.value && addFilter(columns[target.value]);
byId("clear").onclick = () => {
  for (const field of byId("filters").querySelectorAll("input")) field.value = "";
  for (const menu of byId("filters").querySelectorAll("select")) menu.selectedIndex = 0;
  filter();
};
byId("more-rows").onclick = () => listUpTo(byId("designs").tBodies[0].rows.length + LONGEST_PAGE);
byId("listing").querySelector(".scroll").onscroll = ({target}) => {
  if (target.scrollTop + 2 * target.clientHeight > target.scrollHeight) byId("more-rows").click();
};
byId("axes").onchange = () => scatter();
document.addEventListener("selection", () => {
  markSelected();
  scatter(byId("scatter").layout);
});
addEventListener("beforeprint", () => listUpTo(1 + passing.findLastIndex((row) => study.kind[row] === FRONT)), {capture: true});
filter();
byId("scatter").on("plotly_relayout", (change) => {
  if (passing.length > CROWD && Object.keys(change).some((key) => key.includes("range"))) scatter(byId("scatter").layout);
});
byId("scatter").on("plotly_click", ({points}) => toggle(points[0].customdata));
