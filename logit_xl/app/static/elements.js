/** Making elements, and bringing the page into line with new ones. Text is never read as HTML. */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {WeakMap<Element, unknown>} What each control, figure or chart was drawn from. */
export const records = new WeakMap();

/**
 * @param {string} tag
 * @param {Record<string, string | number | boolean | undefined>} attributes False or undefined leaves one out.
 * @param {(Node | string | false)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) made.setAttribute(name, value === true ? "" : String(value));
  }
  made.append(...children.filter((child) => child !== false).filter(Boolean));
  return made;
}

/** @param {Node} node */
const kindOf = (node) => (node instanceof HTMLElement ? `${node.tagName} ${node.dataset.key ?? ""}` : "text");

/**
 * @param {HTMLElement} old
 * @param {HTMLElement} fresh
 */
function update(old, fresh) {
  const isBeingTyped =
    old === document.activeElement && old.getAttribute("value") === fresh.getAttribute("value");
  // Whether a fold is open is the user's to say.
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const picked = fresh instanceof HTMLSelectElement && fresh.value;
  records.set(old, records.get(fresh));
  if ("redraw" in old && typeof old.redraw === "function") old.redraw();
  else morph(old, [...fresh.childNodes]);
  if (old instanceof HTMLSelectElement) old.value = picked || "";
  if (old instanceof HTMLInputElement && fresh instanceof HTMLInputElement) {
    old.checked = fresh.checked;
    if (!isBeingTyped) old.value = fresh.value;
  }
}

/**
 * Give `parent` these children, reusing its own where they match, so that the focus and a drag survive.
 * @param {Element} parent
 * @param {Node[]} children
 */
export function morph(parent, children) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const old of parent.childNodes) spare.get(kindOf(old))?.push(old) ?? spare.set(kindOf(old), [old]);
  const wanted = children.map((fresh) => {
    const old = spare.get(kindOf(fresh))?.shift();
    if (old instanceof HTMLElement && fresh instanceof HTMLElement) update(old, fresh);
    else if (old && old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return old ?? fresh;
  });
  for (const old of [...spare.values()].flat()) old.remove();
  const focused = document.activeElement;
  let place = parent.firstChild;
  for (const child of wanted) {
    if (child === place) place = place.nextSibling;
    else parent.insertBefore(child, place);
  }
  if (focused instanceof HTMLElement && focused !== document.activeElement)
    focused.focus({ preventScroll: true });
}
