/** Checkboxes that this browser remembers. */
import { byId } from "./dom.js";
import { settings } from "./scheme.js";
import { Shelf } from "./shelf.js";

const shelf = new Shelf(`${settings.storageKey}:preference:`);

/**
 * @param {string} id The checkbox's; the page gives its default.
 * @returns {() => boolean}
 */
export function preference(id) {
  const box = byId(id);
  box.checked = shelf.get(id) ?? box.defaultChecked;
  box.addEventListener("change", () => shelf.put(id, box.checked));
  return () => box.checked;
}
