/** Turns clicks, typing and keys on the drawn controls into their actions. */

import { records } from "./elements.js";

/** @import { Action, Block, Figure } from "./blocks.d.ts" */

/** @type {Record<string, [down: number, across: number] | undefined>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const SAME_PRESS = 100; // milliseconds

/** @param {Event} event */
function recordAt({ target }) {
  const control = target instanceof Element ? target.closest("button, input, select") : null;
  return /** @type {(Block & Figure) | undefined} */ (control ? records.get(control) : undefined);
}

/**
 * A table is one stop for the Tab key, and the arrows move among its numbers.
 * @param {KeyboardEvent} event
 */
function moveInTable(event) {
  const [move, cell] = [ARROWS[event.key], /** @type {HTMLElement} */ (event.target).closest("td, th")];
  if (!move || !(cell instanceof HTMLTableCellElement)) return;
  const rows = /** @type {HTMLTableElement} */ (cell.closest("table")).rows;
  let [row, column] = [/** @type {HTMLTableRowElement} */ (cell.parentElement).rowIndex, cell.cellIndex];
  for (let next; (next = rows[(row += move[0])]?.cells[(column += move[1])]);) {
    const button = next.querySelector("button");
    if (!button) continue;
    event.preventDefault();
    cell.closest("table")?.querySelector("[tabindex='0']")?.setAttribute("tabindex", "-1");
    button.tabIndex = 0;
    return button.focus();
  }
}

/**
 * @param {(action: Action) => void} act
 * @param {(formula: [string, string]) => void} copyFormula
 */
export function listenToControls(act, copyFormula) {
  document.addEventListener("click", (event) => {
    const record = recordAt(event);
    if (event.detail > 1) return; // the second click of a double one may fall on a new button
    if (record?.type === "Button") act({ ...record.action });
    else if (record?.formula) copyFormula(record.formula);
  });
  // Keys step through a closed list's choices. Only the last may change the model, on Enter or on leaving.
  let lastKey = -Infinity;
  /** @type {Action | null} */
  let held = null;
  function release() {
    if (held) act(held);
    held = null;
  }
  document.addEventListener("keydown", (event) => {
    lastKey = event.key === "Enter" ? -Infinity : event.timeStamp;
    if (event.key !== "Enter" || !held) return;
    event.preventDefault();
    release();
  });
  document.addEventListener("focusout", release);
  document.addEventListener("change", (event) => {
    const [record, { value, checked }] = [recordAt(event), /** @type {HTMLInputElement} */ (event.target)];
    if (record?.type === "Tick") act({ ...record.action, entered: checked });
    if (record?.type !== "Pick" && record?.type !== "Entry") return;
    held = { ...record.action, entered: value };
    const isStepping = record.type === "Pick" && held.do === "edit" && event.timeStamp - lastKey < SAME_PRESS;
    if (isStepping && value === record.value) held = null;
    if (!isStepping) release();
  });
  document.addEventListener("input", (event) => {
    const [record, { value }] = [recordAt(event), /** @type {HTMLInputElement} */ (event.target)];
    if (record?.type === "Slider") act({ ...record.action, entered: String(record.stops[Number(value)]) });
  });
  document.addEventListener("keydown", moveInTable);
}
