/** The element <logit-chart>, which has Plotly draw a Chart. */

import { byId, records } from "./elements.js";

/** @import { Axis, Blocks, Trace } from "./blocks.d.ts" */
/** @typedef {{ react(...given: unknown[]): Promise<unknown>, purge(plot: Element): void }} Plotly */

const [HEIGHT, ROW, AROUND_ROWS, KEY_ROW] = [280, 30, 70, 22]; // pixels
const [INK, RULE] = ["#52606d", "#e4e8ed"];

const loaded = () => /** @type {{ Plotly?: Plotly }} */ (window).Plotly;
/** @type {Promise<unknown>} */
const ready = loaded()
  ? Promise.resolve()
  : new Promise((done) => byId("plotly").addEventListener("load", done));

/**
 * Plotly reads some tags in any text, links among them.
 * @param {unknown} text
 */
const plain = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** @type {(text: string, most: number) => string} */
const cut = (text, most) => plain(text.length > most ? `${text.slice(0, most - 1)}…` : text);

/**
 * @param {Trace} trace
 * @param {boolean} hasLabels
 * @returns {object[]}
 */
function tracesOf({ kind, name, x, y, colour, lower, upper }, hasLabels) {
  const labelled = hasLabels && {
    y: y.map((_, at) => at),
    hovertext: y.map(plain),
    hoverinfo: "x+text+name",
  };
  const common = { name: plain(name), x, y, hoverinfo: "x+y", ...labelled };
  if (kind === "bars") return [{ ...common, type: "bar", orientation: "h", marker: { color: colour } }];
  if (kind === "guide")
    return [{ ...common, mode: "lines", line: { color: colour, dash: "dot" }, hoverinfo: "skip" }];
  if (kind === "points") {
    /** @param {(number | null)[]} ends */
    const reach = (ends) => ends.map((end, at) => (end === null ? null : Math.abs(end - (x[at] ?? end))));
    const limits = {
      array: reach(upper),
      arrayminus: reach(lower),
      color: colour,
      width: 0,
      visible: lower.length > 0,
    };
    return [{ ...common, mode: "markers", marker: { color: colour, size: 9 }, error_x: limits }];
  }
  const line = { ...common, mode: "lines", line: { color: colour, width: 2.5 } };
  // A band is drawn only where it has both its ends.
  /** @type {number[][]} */
  const runs = [];
  lower.forEach((end, at) => {
    if (end === null || upper[at] === null) return;
    if (runs.at(-1)?.at(-1) !== at - 1) runs.push([]);
    runs.at(-1)?.push(at);
  });
  const bands = runs.map((run) => ({
    x: [...run, ...run.toReversed()].map((at) => x[at]),
    y: [...run.map((at) => lower[at]), ...run.toReversed().map((at) => upper[at])],
    mode: "none",
    fill: "toself",
    fillcolor: `${colour}26`,
    hoverinfo: "skip",
    showlegend: false,
  }));
  return [...bands, line];
}

/** @param {Axis} axis */
function axisOf({ title, in_percent, from_zero }) {
  return {
    title: { text: cut(title, 45), standoff: 8 },
    ...(in_percent
      ? { tickformat: ".3~%", hoverformat: ".1%" }
      : { exponentformat: "none", hoverformat: ",.4~r" }),
    rangemode: from_zero ? "tozero" : "normal",
    type: "linear",
    fixedrange: true,
    automargin: true,
    gridcolor: RULE,
    zeroline: from_zero,
    zerolinecolor: INK,
  };
}

/**
 * @param {Blocks["Chart"]} chart
 * @param {number} width
 */
function figureOf({ traces, x, y }, width) {
  const labels = traces[0].y.filter((label) => typeof label === "string");
  const ticks = {
    tickvals: labels.map((_, at) => at),
    ticktext: labels.map((label) => `${cut(label, width / 20)} `),
  };
  const hasKey = traces.length > 1;
  const keyRows = hasKey
    ? Math.ceil(traces.reduce((sum, { name }) => sum + 7 * name.length + 50, 0) / (0.7 * width))
    : 0;
  const layout = {
    width,
    height: (labels.length ? AROUND_ROWS + ROW * labels.length : HEIGHT) + KEY_ROW * keyRows,
    margin: { l: 8, r: 16, t: 8, b: 8 },
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: INK },
    xaxis: axisOf(x),
    yaxis: {
      ...axisOf(y),
      ...(labels.length && { ...ticks, range: [labels.length - 0.5, -0.5], showgrid: false }),
    },
    barmode: "stack",
    showlegend: hasKey,
    legend: {
      orientation: "h",
      y: 1,
      yanchor: "bottom",
      traceorder: "normal",
      itemclick: false,
      itemdoubleclick: false,
    },
    paper_bgcolor: "#0000",
    plot_bgcolor: "#0000",
  };
  return [traces.flatMap((trace) => tracesOf(trace, labels.length > 0)), layout];
}

class Chart extends HTMLElement {
  #plot = document.createElement("div");
  #watcher = new ResizeObserver(() => this.redraw());
  #drawn = "";

  connectedCallback() {
    this.append(this.#plot);
    this.#watcher.observe(this);
  }

  disconnectedCallback() {
    this.#watcher.disconnect();
    loaded()?.purge(this.#plot);
    this.#drawn = "";
  }

  async redraw() {
    await ready;
    if (!this.clientWidth) return;
    const figure = figureOf(/** @type {Blocks["Chart"]} */ (records.get(this)), this.clientWidth);
    if (this.#drawn === (this.#drawn = JSON.stringify(figure))) return;
    await loaded()?.react(this.#plot, ...figure, { displayModeBar: false });
  }
}

customElements.define("logit-chart", Chart);
