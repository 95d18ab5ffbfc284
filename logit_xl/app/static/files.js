/** What comes in and goes out: dropped, picked and pasted data, downloads, and the clipboard. */

import { byId, element } from "./elements.js";

const SHOWN_FOR = 4000; // milliseconds
/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;

/** @param {(file: File) => void} take */
export function pickFile(take) {
  const input = /** @type {HTMLInputElement} */ (byId("file"));
  input.value = "";
  input.onchange = () => input.files?.[0] && take(input.files[0]);
  input.click();
}

/** @param {(file: File, use?: string) => void} take */
export function takeDropsAndPastes(take) {
  /** @param {DragEvent} event */
  const hasFile = (event) => Boolean(event.dataTransfer?.types.includes("Files"));
  document.addEventListener("dragover", (event) => {
    if (!hasFile(event)) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  document.addEventListener("drop", (event) => {
    document.body.classList.remove("dropping");
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    // A card that has a button for a file takes one that is dropped on it.
    const card = event.target instanceof Element ? event.target.closest(".card") : null;
    take(
      event.dataTransfer.files[0],
      card?.querySelector("[data-picks]")?.getAttribute("data-picks") ?? undefined,
    );
  });
  document.addEventListener("paste", (event) => {
    const isTyping = event.target instanceof Element && event.target.matches("input, textarea:not(#paste)");
    if (isTyping || document.body.dataset.screen !== "data" || !event.clipboardData) return;
    event.preventDefault();
    // Excel also copies a picture of the cells, so the text comes first.
    const text = event.clipboardData.getData("text/plain");
    const file = text ? new File(["\ufeff", text], "Pasted cells.tsv") : event.clipboardData.files[0];
    if (file) take(file);
  });
}

/**
 * @param {string} name
 * @param {ArrayBuffer} content
 */
export function saveFile(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {string} text */
export async function copy(text) {
  let said = "Copied";
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    said = "The browser would not copy this";
  }
  byId("copied").replaceChildren(`${said}: `, element("code", {}, text));
  clearTimeout(timer);
  timer = setTimeout(() => byId("copied").replaceChildren(), said === "Copied" ? SHOWN_FOR : 10 * SHOWN_FOR);
}
