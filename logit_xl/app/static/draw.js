/** Each of Python's blocks as an element. */

import "./charts.js";
import { element, records } from "./elements.js";

/** @import { Block, Blocks, Figure } from "./blocks.d.ts" */

const LONG = 24; // characters, for which a cell is kept wide

/**
 * @param {HTMLElement} made
 * @param {unknown} record
 */
function from(made, record) {
  records.set(made, record);
  return made;
}

/** @param {boolean | undefined} state */
const spelled = (state) => (state === undefined ? undefined : String(state));

/**
 * A number is a button that copies its formula.
 * @param {Figure} figure
 * @param {boolean} isTabStop
 */
function figureOf(figure, isTabStop = true) {
  const attributes = { class: "figure", title: "Copy its formula", tabindex: isTabStop ? 0 : -1 };
  return figure.formula ? from(element("button", attributes, figure.text), figure) : figure.text;
}

/** @param {Blocks["Grid"]} grid */
function tableOf({ caption, header, rows, words }) {
  const first = rows.flat().find((figure) => figure.formula);
  /** @param {number} at */
  const alignment = (at) => (words.includes(at) ? "words" : "numbers");
  /** @type {(figure: Figure, at: number) => HTMLElement} */
  const cell = (figure, at) => {
    const paint = ["shade", "bar"].find((name) => name in figure);
    const style = paint && `--amount: ${figure.shade ?? figure.bar ?? 0}`;
    const isHeader = !at && Boolean(figure.text);
    const attributes = {
      class: `${alignment(at)} ${paint ?? (figure.text.length > LONG ? "long" : "")}`,
      style,
      scope: isHeader && "row",
    };
    return element(isHeader ? "th" : "td", attributes, figureOf(figure, figure === first));
  };
  const head = header.map((text, at) => element("th", { scope: "col", class: alignment(at) }, text));
  const body = rows.map((row) => element("tr", {}, ...row.map(cell)));
  const table = element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...head)),
    element("tbody", {}, ...body),
  );
  const scroller = element(
    "div",
    { class: "scroller", role: "group", "aria-label": caption, tabindex: !first && 0 },
    table,
  );
  return element("figure", {}, element("figcaption", {}, caption), scroller);
}

/** @param {Blocks["Entry"]} entry */
function entryOf(entry) {
  const list = entry.suggestions.length ? `for-${encodeURIComponent(entry.action.name)}` : undefined;
  const options = entry.suggestions.map((value) => element("option", { value }));
  const input = element("input", {
    type: "text",
    value: entry.value,
    placeholder: entry.hint,
    list,
    autocomplete: "off",
  });
  const words = element("span", {}, entry.text);
  return element(
    "label",
    { class: "field" },
    words,
    from(input, entry),
    list ? element("datalist", { id: list }, ...options) : false,
  );
}

/** @param {Blocks["Group"]} group */
function groupOf({ layout, blocks, key }) {
  const [first, ...rest] = blocks;
  if (layout === "folded" && first.type === "Heading") {
    return element("details", {}, element("summary", {}, first.text), ...rest.map(drawn));
  }
  return element("div", { class: layout, "data-key": key || layout }, ...blocks.map(drawn));
}

/** @type {{ [Type in keyof Blocks]: (block: Blocks[Type]) => HTMLElement }} */
const DRAWINGS = {
  Heading: ({ text, level }) => element(`h${level}`, {}, text),
  Paragraph: ({ text, tone, lead }) =>
    element("p", { class: tone }, lead && element("b", {}, `${lead} `), text),
  Button: (button) => {
    const { text, look, detail, label } = button;
    const states = { "aria-pressed": spelled(button.pressed), "aria-expanded": spelled(button.expanded) };
    const picks = button.action.do === "pick" && button.action.name;
    const attributes = { class: look, "aria-label": label || undefined, "data-picks": picks, ...states };
    const more = detail && element("small", {}, ` ${detail}`);
    return from(element("button", attributes, element("span", {}, text), more), button);
  },
  Tick: (tick) => {
    const box = element("input", {
      type: "checkbox",
      checked: tick.ticked,
      "aria-label": tick.label || undefined,
    });
    return element("label", { class: "tick" }, from(box, tick), tick.text);
  },
  Pick: (pick) => {
    const options = pick.choices.map(([value, words]) =>
      element("option", { value, selected: value === pick.value }, words),
    );
    const select = from(element("select", { "aria-label": pick.text }, ...options), pick);
    return element(
      "label",
      { class: "field", "data-key": pick.text },
      element("span", {}, pick.text),
      select,
    );
  },
  Entry: entryOf,
  Slider: (slider) => {
    const { text, stops, place } = slider;
    const described = {
      "aria-label": text,
      "aria-valuetext": stops[place],
      class: slider.is_set ? "set" : "",
    };
    return from(
      element("input", { type: "range", max: stops.length - 1, value: place, ...described }),
      slider,
    );
  },
  Result: ({ text, figure, detail }) =>
    element(
      "p",
      { class: "result" },
      element("span", {}, text),
      element("b", {}, figureOf(figure)),
      element("small", {}, detail),
    ),
  Grid: tableOf,
  Histogram: ({ heights, label }) => {
    const bars = heights.map((height) => element("span", { style: `--amount: ${height}` }));
    return element(
      "div",
      { class: "histogram", role: "img", "aria-label": label || "No values", title: label },
      ...bars,
    );
  },
  Chart: (chart) => {
    const plot = from(element("logit-chart", { role: "img", "aria-label": chart.caption }), chart);
    return element("figure", { "data-key": "chart" }, element("figcaption", {}, chart.caption), plot);
  },
  Group: groupOf,
};

/**
 * @param {Block} block
 * @returns {HTMLElement}
 */
export function drawn(block) {
  return /** @type {(block: Block) => HTMLElement} */ (DRAWINGS[block.type])(block);
}
