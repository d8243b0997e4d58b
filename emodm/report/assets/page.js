const FONT = {family: getComputedStyle(document.body).fontFamily, size: 12.5, color: "#29323c"};
const AXIS = {
  gridcolor: "#e9edf1", linecolor: "#b8c1ca", zeroline: false, automargin: true,
  exponentformat: "power", title: {standoff: 8, font: {size: 13}}, ticks: "",
};
const WALL = {
  ...AXIS, gridcolor: "#c3ccd5", showbackground: true, backgroundcolor: "#f5f7f9", nticks: 5,
  tickfont: {size: 11},
};
const TEMPLATE = {layout: {
  font: FONT, colorway: COLOURS, hovermode: "closest", hoverlabel: {namelength: -1},
  margin: {l: 50, r: 16, t: 24, b: 40}, legend: {itemsizing: "constant"},
  xaxis: AXIS, yaxis: AXIS, scene: {xaxis: WALL, yaxis: WALL, zaxis: WALL},
}};
const CONFIG = {
  responsive: true, displaylogo: false, showSendToCloud: false, scrollZoom: false,
  modeBarButtonsToRemove: ["select2d", "lasso2d"],
};
const LEGEND_ABOVE = {orientation: "h", x: 0, y: 1, yanchor: "bottom"};
const NARROW = 500;

/** Names that were clicked away in a legend. They stay hidden in every figure. */
const hidden = new Set();

function render(plot, {data, layout}) {
  // On a touch screen, a drag across a figure scrolls the page.
  const touch = matchMedia("(pointer: coarse)").matches && {dragmode: false};
  const filename = plot.closest("figure").querySelector("h3")?.textContent ?? "figure";
  const config = {...CONFIG, toImageButtonOptions: {format: "svg", filename}};
  Plotly.react(plot, data, {...layout, ...touch, template: TEMPLATE}, config)
    .then(() => plot.classList.add("drawn"));
}

function draw(plot) {
  const {data, layout} = structuredClone(plot.figure) ?? JSON.parse(plot.nextElementSibling.textContent);
  const {height, ...narrow} = (plot.clientWidth < NARROW && layout.meta?.narrow) || {};
  if (height) plot.style.height = `${height}px`;
  for (const trace of data) if (hidden.has(trace.name)) trace.visible = "legendonly";
  const fresh = !plot.data;
  render(plot, {data, layout: {...layout, ...narrow}});
  if (fresh) plot.on("plotly_restyle", ([, changed]) => shareHiding(plot, changed));
}

function shareHiding(source, changed) {
  const traces = changed.map((i) => source.data[i]).filter(({name}) => name);
  for (const {name, visible} of traces) hidden[visible === "legendonly" ? "add" : "delete"](name);
  for (const plot of document.querySelectorAll(".plot")) {
    if (plot !== source && plot.data?.some((own) => traces.some(({name}) => name === own.name))) draw(plot);
  }
}

function erase(plot) {
  if (plot.data) Plotly.purge(plot);
  plot.classList.remove("drawn");
}

// A browser allows only a few WebGL contexts, so a 3-D figure gives its own back when out of view.
const watcher = new IntersectionObserver((entries) => {
  for (const {target, isIntersecting} of entries) {
    if (isIntersecting && !target.data) {
      draw(target);
    } else if (!isIntersecting && target.layout?.scene) {
      erase(target);
    }
  }
}, {rootMargin: "200px"});

function show(view, nodes) {
  for (const plot of view.querySelectorAll(".plot")) {
    watcher.unobserve(plot);
    erase(plot);
  }
  view.replaceChildren(...nodes);
  activate(view);
}

function activate(root) {
  root.querySelectorAll(".plot").forEach((plot) => watcher.observe(plot));
  for (const picker of root.querySelectorAll(".picker")) {
    const menu = picker.querySelector("select");
    const view = picker.querySelector(".blocks");
    const templates = picker.querySelectorAll(":scope > template");
    menu.onchange = () => show(view, [templates[menu.selectedIndex].content.cloneNode(true)]);
    menu.onchange();
  }
}

activate(document);

// Paper does not scroll, so every figure is drawn, and every table fitted to A4's width in pixels.
const PAPER = 700, GUTTER = 28;

function fitTo(paper) {
  document.body.classList.toggle("paper", paper);
  for (const plot of document.querySelectorAll(".plot")) if (paper && !plot.data) draw(plot);
  for (const plot of document.querySelectorAll(".js-plotly-plot")) {
    const width = plot.closest(".half") ? (PAPER - GUTTER) / 2 : PAPER;
    Plotly.relayout(plot, paper ? {width, height: plot.clientHeight} : {width: null, height: null, autosize: true});
  }
  for (const table of document.querySelectorAll("table")) {
    table.style.cssText = "width: min-content; min-width: 0";
    table.style.cssText = paper ? `zoom: ${Math.min(1, 0.98 * PAPER / table.offsetWidth)}` : "";
  }
}
addEventListener("beforeprint", () => fitTo(true));
addEventListener("afterprint", () => fitTo(false));
