/** Keeps a note, evidence or boundary in the browser until there is an answer to save it with. */
import { settings } from "./scheme.js";
import { BrowserStorage } from "./storage.js";

/**
 * Gives the item back what an earlier page left on it, and keeps what is left on it from now on.
 * @param {import("./item.js").Item} item
 */
export function keepDrafts(item) {
  const storage = new BrowserStorage(`${settings.storageKey}:drafts:${item.path}`);
  for (const kept of storage.all()) if (!item.restore(kept)) storage.remove(kept.subject);
  item.onChanged = ({ subject, address, span, version, content, removed, draft }) => {
    if (content || removed || !Object.values(draft).some(Boolean)) storage.remove(subject);
    else storage.put(subject, { subject, address, span, version, draft });
  };
}
