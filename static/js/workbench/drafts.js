/** Keeps a note, evidence or boundary in the browser until there is an answer to save it with. */
import { settings } from "./scheme.js";
import { Shelf } from "./shelf.js";

/**
 * Gives the sheet back what an earlier page left on it, and keeps what is left on it from now on.
 * @param {import("./sheet.js").Sheet} sheet
 */
export function keepDrafts(sheet) {
  const shelf = new Shelf(`${settings.storageKey}:drafts:${sheet.path}`);
  for (const kept of shelf.all()) if (!sheet.restore(kept)) shelf.remove(kept.subject);
  sheet.onChanged = ({ subject, address, span, version, content, removed, draft }) => {
    if (content || removed || !Object.values(draft).some(Boolean)) shelf.remove(subject);
    else shelf.put(subject, { subject, address, span, version, draft });
  };
}
