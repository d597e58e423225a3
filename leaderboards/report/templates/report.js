// Users' text reaches the page only through textContent and Vega's own text marks.
const find = (selector) => document.querySelector(selector);
const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

const headings = [...document.querySelectorAll(".board thead th")];
headings.forEach((heading, column) => heading.addEventListener("click", () => {
  const turned = { ascending: "descending", descending: "ascending" };
  const order = turned[heading.getAttribute("aria-sort")] ?? heading.dataset.first;
  headings.forEach((each) => each.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", order);
  const sign = order === "ascending" ? 1 : -1, body = find(".board tbody");
  const words = new Intl.Collator(undefined, { numeric: true });
  const key = (cell) => cell.dataset.key ?? cell.querySelector("bdi")?.textContent ?? "";
  const compare = heading.classList.contains("name") ? words.compare : (a, b) => a - b;
  const rows = [...body.rows].map((row) => [key(row.cells[column]), row]);
  rows.sort(([a], [b]) => (a === "" || b === "" ? (a === "") - (b === "") : sign * compare(a, b)));
  body.append(...rows.map(([, row]) => row));
}));

const packed = Uint8Array.from(atob(find("#data").textContent), (each) => each.charCodeAt(0));
const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
const [data, lineUps] = await new Response(unpacked).json();
const dark = matchMedia("(prefers-color-scheme: dark)");
const chooser = find("#line-up select");
const plots = new Map();
let queue = Promise.resolve();

// One drawing at a time, so that a late one never lands on top of its successor.
function later(job) {
  document.body.ariaBusy = "true";
  const mine = queue = queue.then(job).catch(console.error).then(() => {
    if (queue === mine) document.body.ariaBusy = "false";
  });
}

async function draw(plot) {
  const state = plots.get(plot);
  if (!state || !plot.clientWidth) return;
  state.drawn?.finalize();
  state.width = plot.clientWidth;
  const theme = dark.matches ? "dark" : "light", { name, spec } = state.chart;
  const size = { width: state.width, autosize: { type: "fit-x", contains: "padding" } };
  const many = name === "payoffs" && data.names.length > 60;
  if (name === "payoffs") size.height = Math.min(spec.height, state.width);
  state.drawn = await vegaEmbed(plot, { ...structuredClone(spec), ...size }, {
    mode: "vega-lite", actions: false, renderer: many ? "canvas" : "svg",
    config: data.themes[theme], tooltip: { theme },
  });
  if (name === "payoffs") state.drawn.view.addEventListener("click", (_, item) => {
    if (item?.datum?.row !== undefined) openPair(item.datum.row, item.datum.column);
  });
}

function show(grid, charts) {
  for (const plot of grid.querySelectorAll(".plot")) {
    plots.get(plot).drawn?.finalize();
    plots.delete(plot);
  }
  grid.replaceChildren(...charts.map((chart) => {
    const plot = make("div", { className: "plot", role: "img", ariaLabel: chart.title });
    const caption = make("figcaption", {}, make("h3", {}, chart.title), make("p", {}, chart.reading));
    const figure = make("figure", { className: "card" }, caption, plot);
    figure.dataset.chart = chart.name;
    figure.classList.toggle("wide", data.names.length > 30 && ["scores", "payoffs"].includes(chart.name));
    plots.set(plot, { chart });
    later(() => draw(plot));
    return figure;
  }));
}

function earnings(row, column) {
  const earned = (mine, theirs) => {
    const payoff = data.pairs[mine * data.names.length + theirs];
    return `${data.names[mine]} earned ${payoff.toFixed(3)} against ${data.names[theirs]}`;
  };
  const sides = row === column ? [earned(row, row)] : [earned(row, column), earned(column, row)];
  return `Mean ${data.unit}: ${sides.join(", and ")}.`;
}

function openLineUp(index, pair) {
  const lineUp = lineUps[index], words = [];
  pair ??= lineUp.seats.length === 2 && lineUp.seats.every((s) => s < data.names.length) && lineUp.seats;
  if (pair) words.push(earnings(...pair));
  if (!lineUp) {
    const names = pair.map((each) => JSON.stringify(data.names[each])).join(", ");
    words.push(
      `This page has room for the charts of ${lineUps.length.toLocaleString("en")} of the`,
      `${data.total.toLocaleString("en")} line-ups, the leaders' first.`,
      `Python draws any other, as in board.chart("regret", ${names}).`,
    );
  }
  chooser.selectedIndex = index;
  find("#pair").textContent = words.join(" ");
  show(find("#line-up .grid"), lineUp?.charts ?? []);
}

function openPair(row, column) {
  const meet = ({ seats }) => seats.includes(row) && seats.includes(column)
    && (row !== column || seats.length === 1 || seats.indexOf(row) !== seats.lastIndexOf(row));
  openLineUp(lineUps.findIndex(meet), [row, column]);
  later(() => find("#line-up").scrollIntoView());
}

chooser.append(...lineUps.map((each) => make("option", {}, each.label)));
chooser.addEventListener("change", () => openLineUp(chooser.selectedIndex));
show(find("#field .grid"), data.overview);
openLineUp(0);
dark.addEventListener("change", () => plots.forEach((_, plot) => later(() => draw(plot))));
new ResizeObserver(() => plots.forEach((state, plot) => {
  later(() => state.width !== plot.clientWidth && draw(plot));
})).observe(find("main"));
