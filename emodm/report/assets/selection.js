// The one or two selected designs, side by side.
const SIDES = [{name: "A", colour: COLOURS[1]}, {name: "B", colour: COLOURS[6]}];
const MOST_MARKERS = 40;
const cards = [...document.querySelectorAll("#chosen .card")];
const selected = [study.pick, study.reference === study.pick ? null : study.reference];

/** Deselect a selected design. Another takes the first free side, or else B. */
function toggle(row) {
  const side = selected.indexOf(row);
  if (side >= 0) select(side, null);
  else select(selected[0] === null ? 0 : 1, row);
}

function select(side, row) {
  selected[side] = row;
  document.dispatchEvent(new Event("selection"));
}

function download(row) {
  const text = `{${[study.inputs[row], study.conditions].filter(Boolean).join(", ")}}\n`;
  const href = URL.createObjectURL(new Blob([text], {type: "application/json"}));
  element("a", {href, download: `design-${ids.values[row]}.json`}).click();
}

function describe(row) {
  if (row === null) return "Select a design in the plot or the table, or type its id.";
  const cause = study.causes[row] ? `: ${study.causes[row]}` : "";
  const absent = ` To keep this file small, its variables are left out; ${study.command} ${ids.values[row]} writes them.`;
  return `${standing(row)}${cause}.${study.inputs[row] ? "" : absent}`;
}

function change(a, b, sign) {
  if (typeof a !== "number" || typeof b !== "number") return element("td", {}, a === b ? "" : "differs");
  if (a === b || Number.isNaN(a - b)) return element("td");
  const signed = (value) => (value > 0 ? "+" : "") + shown(value, 3);
  const share = b ? ` (${signed((100 * (a - b)) / Math.abs(b))}%)` : "";
  const verdict = sign ? ((a - b) * sign < 0 ? "better" : "worse") : "";
  return element("td", {className: verdict}, `${signed(a - b)}${share} ${verdict}`.trim());
}

function sideBySide(title, header, designs, lines) {
  const titles = [title, header, ...designs.map((d) => d.title), ...(designs[1] ? ["A − B"] : [])];
  const head = titles.map((text, i) => element("th", {scope: "col", className: i < 2 ? "label" : ""}, text));
  const body = lines.map(([label, note, cells]) =>
    element("tr", {}, element("th", {scope: "row"}, label), element("td", {className: "aside"}, note), ...cells));
  const table = element("table", {className: "full"},
    element("thead", {}, element("tr", {}, ...head)), element("tbody", {}, ...body));
  return element("figure", {}, element("div", {className: "scroll"}, table));
}

function outputTable(designs) {
  return sideBySide("Output", "Goal or limit", designs, outputs.map((column) => {
    const cells = designs.map(({row}) => outputCell(column, row));
    if (designs[1]) cells.push(change(...designs.map(({row}) => valueOf(column, row)), column.goal));
    return [column.label, column.aim ?? "", cells];
  }));
}

function variableTable(designs, scalars) {
  return sideBySide("Variable", "Range", designs, scalars.map(({name, label, range}) => {
    const values = designs.map(({input}) => input[name]);
    const cells = values.map((value) => element("td", {}, shown(value)));
    return [label, range, designs[1] ? [...cells, change(...values)] : cells];
  }));
}

/** A vector's or a grid's values, with each choice as its place in the list. */
function numbers(variable, {input}) {
  const place = (value) => (variable.labels ? variable.choices.indexOf(value) : value);
  const flat = [input[variable.name]].flat(2).map(place), width = variable.shape[1];
  return width ? Array.from({length: variable.shape[0]}, (_, r) => flat.slice(r * width, (r + 1) * width)) : flat;
}

function figure(title, data, layout, className = "") {
  const plot = element("div", {className: "plot"});
  plot.style.height = "290px";
  plot.figure = {data, layout};
  return element("figure", {className}, element("h3", {}, title), plot);
}

function curve(variable, designs) {
  const data = designs.map((design) => ({
    y: numbers(variable, design), name: design.title,
    mode: variable.shape[0] > MOST_MARKERS ? "lines" : "lines+markers",
    line: {color: design.colour, width: 2, shape: variable.labels ? "hvh" : "linear", dash: design.name === "B" ? "dot" : "solid"},
  }));
  const shapes = variable.labels ? [] : variable.bounds.map((bound) => limitLine("y", bound, "#b8c1ca"));
  const layout = {
    xaxis: {...axis("cell"), dtick: variable.shape[0] < 12 ? 1 : undefined}, yaxis: axis(variable.label, variable),
    shapes, showlegend: true, legend: LEGEND_ABOVE,
  };
  return [figure(`${variable.label}, between its bounds`, data, layout)];
}

function limitLine(letter, value, color) {
  const other = letter === "x" ? "y" : "x";
  return {
    type: "line", layer: "below", line: {color, width: 1.3, dash: "dash"},
    [`${letter}0`]: value, [`${letter}1`]: value, [`${other}ref`]: "paper", [`${other}0`]: 0, [`${other}1`]: 1,
  };
}

function pictures(variable, designs) {
  const picture = (title, trace) => figure(
    `${variable.label}, ${title}`,
    [{type: "heatmap", hovertemplate: "row %{y}, column %{x}: %{z:.5g}<extra></extra>", ...trace}],
    {
      xaxis: {...axis("column"), constrain: "domain", showgrid: false},
      yaxis: {...axis("row"), autorange: "reversed", scaleanchor: "x", constrain: "domain", showgrid: false},
    },
    "half",
  );
  const grids = designs.map((design) => numbers(variable, design));
  const [zmin, zmax] = variable.bounds, {tickvals, ticktext} = axis("", variable);
  const colorbar = {thickness: 12, outlinewidth: 0};
  const scale = {zmin, zmax, colorscale: [[0, "#f5f7f9"], [1, "#12344d"]], colorbar: {...colorbar, tickvals, ticktext}};
  const figures = designs.map((design, i) => picture(design.title, {z: grids[i], ...scale}));
  if (designs[1] && !variable.labels) {
    const z = grids[0].map((line, r) => line.map((value, c) => value - grids[1][r][c]));
    const colorscale = [[0, SIDES[1].colour], [0.5, "#fff"], [1, SIDES[0].colour]];
    figures.push(picture("A − B", {z, zmid: 0, colorscale, colorbar}));
  }
  return figures;
}

function compare() {
  const designs = [];
  selected.forEach((row, side) => {
    const [box, button, note] = cards[side].querySelectorAll("input, button, p");
    box.value = row === null ? "" : ids.values[row];
    button.disabled = !study.inputs[row];
    note.textContent = describe(row);
    if (row === null) return;
    const input = study.inputs[row] && JSON.parse(`{${study.inputs[row]}}`);
    designs.push({...SIDES[side], row, input, title: `${SIDES[side].name}: design ${ids.values[row]}`});
  });
  const held = designs.filter((design) => design.input);
  const scalars = study.variables.filter(({shape}) => !shape.length);
  const arrays = held.length ? study.variables.filter(({shape}) => shape.length) : [];
  show(byId("comparison"), [
    ...(designs.length ? [outputTable(designs)] : []),
    ...(held.length && scalars.length ? [variableTable(held, scalars)] : []),
    ...arrays.flatMap((variable) => (variable.shape[1] ? pictures : curve)(variable, held)),
  ]);
}

cards.forEach((card, side) => {
  const [box, button, note] = card.querySelectorAll("input, button, p");
  button.onclick = () => download(selected[side]);
  box.onchange = () => {
    const typed = box.value, row = ids.values.indexOf(box.valueAsNumber);
    select(side, row < 0 ? null : row);
    if (row < 0 && typed) note.textContent = `Design ${typed} has no result in this study.`;
  };
});
document.addEventListener("selection", compare);
compare();
