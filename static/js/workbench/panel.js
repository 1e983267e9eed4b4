/** Draws the questions about the current entity or mark, and keeps its note. */
import { byId, element, write } from "./dom.js";
import { settings } from "./scheme.js";

const NOTE_PAUSE_MS = 1000;

export class Panel {
  #note = byId("note");
  /** @type {(() => void) | null} Saves what was typed, to the entry that it was typed for. */
  #saveNote = null;
  #timer = 0;
  #item = null;
  #entry = null;

  /** @param {() => void} noted */
  constructor(noted) {
    const save = () => {
      clearTimeout(this.#timer);
      const saveNote = this.#saveNote;
      this.#saveNote = null;
      if (!saveNote) return;
      saveNote();
      noted();
    };
    this.#note.oninput = () => {
      // No database takes a NUL or half a character.
      const [item, entry, note] = [
        this.#item,
        this.#entry,
        this.#note.value.toWellFormed().replaceAll("\0", ""),
      ];
      this.#saveNote = () => item.amend(entry, { note });
      clearTimeout(this.#timer);
      this.#timer = setTimeout(save, NOTE_PAUSE_MS);
    };
    this.#note.onkeydown = (event) => {
      const leaves = event.key === "Escape" || (event.key === "Enter" && !event.shiftKey);
      if (!leaves || event.isComposing) return;
      event.preventDefault();
      this.#note.blur();
    };
    this.#note.onblur = save;
    addEventListener("pagehide", save);
  }

  /** @param {import("./item.js").Item} item */
  draw(item) {
    const entry = item.current;
    if (entry !== this.#entry) this.#note.blur();
    [this.#item, this.#entry] = [item, entry];
    byId("questions").hidden = !entry;
    byId("nothing-asked").hidden = Boolean(entry);
    if (!entry) return;
    const peers = item.entries.filter(({ isMark }) => isMark === entry.isMark);
    const noun = entry.isMark ? "Mark" : entry.isAdded ? "Added entity" : "Entity";
    write("position", `${noun} ${peers.indexOf(entry) + 1} of ${peers.length}`);
    write("entity", item.summary.slice(entry.words));
    drawChoices(entry);
    drawDetails(item, entry);
    if (document.activeElement !== this.#note) this.#note.value = entry.details.note;
  }
}

/** @param {import("./item.js").Entry} entry */
function drawChoices({ chosen, content, pendingOrigin, suggestion, isMark, isOwn }) {
  const { status, origin, usage, labels } = chosen;
  const pressed = [status, origin, usage, labels?.at(-1)];
  for (const button of byId("questions").querySelectorAll(".answer")) {
    button.setAttribute("aria-pressed", pressed.includes(button.dataset.value));
  }
  const needsUsage = Boolean(origin) && !(origin in settings.impliedUsage);
  byId("origins").classList.toggle("asking", !origin && !content);
  byId("usages").classList.toggle("asking", needsUsage && !usage);
  byId("usages").classList.toggle("waiting", !origin);
  byId("suggested").hidden = !suggestion || Boolean(content || pendingOrigin);
  byId("entity-questions").hidden = isMark;
  if (byId("mark-questions")) byId("mark-questions").hidden = !isMark;
  if (byId("remove")) byId("remove").hidden = !isOwn;
}

/**
 * @param {import("./item.js").Item} item
 * @param {import("./item.js").Entry} entry
 */
function drawDetails({ source, summary }, { details, span }) {
  const line = (field, title, words) =>
    element(
      "li",
      {},
      element("span", { class: "muted" }, title),
      field === "evidence"
        ? element("button", { class: "quote", "data-command": "showAttached" }, words)
        : element("span", { class: "quote" }, words),
      element(
        "button",
        { class: "quiet small", "data-command": "clear", "data-value": field },
        "Clear",
      ),
    );
  const lines = [
    details.evidence && line("evidence", "Evidence", source.slice(details.evidence)),
    details.correction && line("correction", "Corrected from", summary.slice(span)),
  ];
  byId("details").replaceChildren(...lines.filter(Boolean));
}
