/** Checkboxes that this browser remembers. */
import { byId } from "./dom.js";
import { settings } from "./scheme.js";
import { BrowserStorage } from "./storage.js";

const storage = new BrowserStorage(`${settings.storageKey}:preference:`);

/**
 * @param {string} id The checkbox's; the page gives its default.
 * @returns {() => boolean}
 */
export function preference(id) {
  const box = byId(id);
  box.checked = storage.get(id) ?? box.defaultChecked;
  box.addEventListener("change", () => storage.put(id, box.checked));
  return () => box.checked;
}
