// Users' text reaches the page only through textContent and Vega's own text marks.
const find = (selector) => document.querySelector(selector);
const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

for (const board of document.querySelectorAll(".board")) {
  const headings = [...board.tHead.rows[0].cells], body = board.tBodies[0];
  headings.forEach((heading, column) => heading.addEventListener("click", () => {
    const turned = { ascending: "descending", descending: "ascending" };
    const order = turned[heading.getAttribute("aria-sort")] ?? heading.dataset.first;
    headings.forEach((each) => each.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", order);
    const sign = order === "ascending" ? 1 : -1;
    const words = new Intl.Collator(undefined, { numeric: true });
    const key = (cell) => cell?.dataset.key ?? cell?.querySelector("bdi")?.textContent ?? "";
    const compare = heading.classList.contains("name") ? words.compare : (a, b) => a - b;
    const rows = [...body.rows].map((row) => [key(row.cells[column]), row]);
    rows.sort(([a], [b]) => (a === "" || b === "" ? (a === "") - (b === "") : sign * compare(a, b)));
    body.append(...rows.map(([, row]) => row));
  }));
}

const packed = Uint8Array.from(atob(find("#data").textContent), (each) => each.charCodeAt(0));
const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
const [data, lineUps] = await new Response(unpacked).json();
const dark = matchMedia("(prefers-color-scheme: dark)");
const chooser = find("#line-up select"), entrants = find("#entrant select");
const plots = new Map();
const ROW = 12, LABELS = 160, MOST_ZOOM = 16;
let queue = Promise.resolve();

// One drawing at a time, so that a late one never lands on top of its successor.
function later(job) {
  document.body.ariaBusy = "true";
  const mine = queue = queue.then(job).catch(console.error).then(() => {
    if (queue === mine) document.body.ariaBusy = "false";
  });
}

async function draw(plot) {
  const state = plots.get(plot), frame = plot.parentElement;
  if (!state || !frame.offsetWidth) return;
  state.drawn?.finalize();
  state.width = frame.offsetWidth;
  const theme = dark.matches ? "dark" : "light", { name, spec } = state.chart;
  const size = { width: state.width * state.zoom, autosize: { type: "fit-x", contains: "padding" } };
  const count = data.paired, many = name === "payoffs" && count > 60;
  if (name === "payoffs") {
    // Where its names would not fit, a heatmap scrolls within its frame.
    if (!many) size.width = Math.max(size.width, LABELS + ROW * count);
    size.height = Math.min(spec.height, size.width);
  }
  if (state.zoom > 1) size.height = spec.height * state.zoom;
  state.drawn = await vegaEmbed(plot, { ...structuredClone(spec), ...size }, {
    mode: "vega-lite", actions: false, renderer: many ? "canvas" : "svg",
    config: data.themes[theme], tooltip: { theme },
  });
  if (name === "payoffs") state.drawn.view.addEventListener("click", (_, item) => {
    if (item?.datum?.row !== undefined) location.hash = link("pair", item.datum.row, item.datum.column);
  });
}

function zoomButtons(plot) {
  const button = (text, ariaLabel, factor) => make("button", { ariaLabel, onclick: () => later(async () => {
    const state = plots.get(plot), frame = plot.parentElement;
    const across = (frame.scrollLeft + frame.clientWidth / 2) / frame.scrollWidth;
    const down = (frame.scrollTop + frame.clientHeight / 2) / frame.scrollHeight;
    state.zoom = Math.min(Math.max(state.zoom * factor, 1), MOST_ZOOM);
    await draw(plot);
    frame.scrollTo(across * frame.scrollWidth - frame.clientWidth / 2, down * frame.scrollHeight - frame.clientHeight / 2);
  }) }, text);
  return make("p", { className: "zoom" }, button("+", "Zoom in", 2), button("−", "Zoom out", 0.5));
}

function show(grid, charts) {
  for (const plot of grid.querySelectorAll(".plot")) {
    plots.get(plot).drawn?.finalize();
    plots.delete(plot);
  }
  grid.replaceChildren(...charts.map((chart) => {
    const plot = make("div", { className: "plot", role: "img", ariaLabel: chart.title });
    const caption = make("figcaption", {}, make("h3", {}, chart.title), make("p", {}, chart.reading));
    if (chart.name === "map" && chart.spec.projection) caption.prepend(zoomButtons(plot));
    const figure = make("figure", { className: "card" }, caption, make("div", { className: "frame" }, plot));
    figure.dataset.chart = chart.name;
    figure.classList.toggle("wide", data.paired > 30 && ["scores", "payoffs"].includes(chart.name));
    plots.set(plot, { chart, zoom: 1 });
    later(() => draw(plot));
    return figure;
  }));
}

// The address names what is open: an entrant, a pair from the heatmap, or a whole line-up.
const link = (key, ...seats) => `#${new URLSearchParams(seats.map((seat) => [key, data.names[seat]]))}`;
const payoff = (mine, theirs) => (Math.max(mine, theirs) < data.paired ? data.pairs[mine * data.paired + theirs] : null);
const figure = (value) => value?.toFixed(3) ?? "";
const meet = (mine, theirs) => ({ seats }) => seats.includes(mine) && seats.includes(theirs)
  && (mine !== theirs || seats.length === 1 || seats.indexOf(mine) !== seats.lastIndexOf(mine));

function openEntrant(me) {
  entrants.value = me;
  const rivals = [...data.names.keys()].filter((rival) => payoff(me, rival) !== null);
  rivals.sort((a, b) => payoff(me, a) - payoff(me, b));
  find("#entrant tbody").replaceChildren(...rivals.map((rival) => make("tr", {},
    make("th", { scope: "row" }, make("a", { href: link("pair", me, rival) }, data.names[rival])),
    make("td", {}, figure(payoff(me, rival))), make("td", {}, figure(payoff(rival, me))))));
  find("#entrant .standing").textContent = data.standings[me];
  const auctions = [...new Set([rivals[0], rivals.at(-1)])].flatMap((rival) => {
    const chart = lineUps.find(meet(me, rival))?.charts.find((each) => each.name === "last-auction");
    return chart ? [{ ...chart, name: "sample", title: `Its last auction against ${data.names[rival]}` }] : [];
  });
  show(find("#entrant .grid"), [...data.curves[me] ?? [], ...auctions]);
}

function openLineUp(index, pair) {
  const lineUp = lineUps[index], words = [];
  if (lineUp) words.push(lineUp.summary);
  if (pair && lineUp?.seats.length !== 2 && payoff(...pair) !== null) {
    const [mine, theirs] = pair.map((each) => data.names[each]);
    words.push(`Over all their line-ups, ${mine} earned ${figure(payoff(...pair))} against ${theirs}.`);
  }
  if (!lineUp) {
    words.push(
      `This page has room for the charts of ${lineUps.length.toLocaleString("en")} of the`,
      `${data.total.toLocaleString("en")} line-ups, the leaders' first.`,
      `Python draws any other, as in board.chart("regret", ${pair.map((each) => JSON.stringify(data.names[each])).join(", ")}).`,
    );
  }
  chooser.value = index;
  find("#pair").textContent = words.join(" ");
  show(find("#line-up .grid"), lineUp?.charts ?? []);
}

function follow(first) {
  const asked = new URLSearchParams(location.hash.slice(1));
  const [entrant, pair, seats] = ["entrant", "pair", "line-up"].map((key) => {
    const places = asked.getAll(key).map((name) => data.names.indexOf(name));
    return places.length && !places.includes(-1) ? places : null;
  });
  const whole = lineUps.findIndex((each) => `${each.seats}` === `${seats}`);
  const plain = first || !location.hash;
  if (entrant || plain) openEntrant(entrant?.[0] ?? 0);
  if (pair?.length === 2) openLineUp(lineUps.findIndex(meet(...pair)), pair);
  else if (whole >= 0 || plain) openLineUp(Math.max(whole, 0));
  if (entrant || pair || seats) later(() => find(entrant ? "#entrant" : "#line-up").scrollIntoView());
}

function offerLineUps() {
  const words = find("#line-up input").value.toLowerCase().split(/\s+/), open = chooser.value;
  const options = lineUps.map((each, value) => make("option", { value }, each.label));
  chooser.replaceChildren(...options.filter(({ text }) => words.every((word) => text.toLowerCase().includes(word))));
  chooser.value = open;
}

entrants.append(...data.names.map((name, value) => make("option", { value }, name)));
entrants.addEventListener("change", () => { location.hash = link("entrant", entrants.value); });
offerLineUps();
find("#line-up input").addEventListener("input", offerLineUps);
chooser.addEventListener("change", () => { location.hash = link("line-up", ...lineUps[chooser.value].seats); });
addEventListener("hashchange", () => follow(false));
show(find("#field .grid"), data.overview);
follow(true);
dark.addEventListener("change", () => plots.forEach((_, plot) => later(() => draw(plot))));
new ResizeObserver(() => plots.forEach((state, plot) => {
  later(() => state.width !== plot.parentElement.offsetWidth && draw(plot));
})).observe(find("main"));
