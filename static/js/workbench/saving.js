/** Opens the outbox, says what is unsaved and why, and puts its questions to the person. */
import { request } from "./api.js";
import { byId, element, write } from "./dom.js";
import { Outbox } from "./outbox.js";
import { inWords, settings } from "./scheme.js";
import { BrowserStorage } from "./storage.js";

/**
 * @param {string} name One for each role, so that losing one role holds up no work in another.
 * @param {Omit<import("./outbox.js").Listeners, "changed">} listeners
 */
export function openOutbox(name, listeners) {
  const outbox = new Outbox(
    new BrowserStorage(`${settings.storageKey}:${name}:`),
    (path, body) => request("PATCH", path, body),
    { ...listeners, changed: () => draw(outbox) },
  );
  byId("keep-mine").onclick = () => outbox.decide(true);
  byId("drop-mine").onclick = () => outbox.decide(false);
  // Escape doesn't answer it. Were it to close for a moment, the next key would reach the page.
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && outbox.question) event.preventDefault();
  });
  byId("question").onclose = () => draw(outbox); // By a phone's Back button.
  addEventListener("online", () => outbox.flush());
  addEventListener("beforeunload", (event) => {
    if (outbox.changes.some((change) => !change.isKept)) event.preventDefault();
  });
  return outbox;
}

/**
 * What the person can do about a request that keeps failing.
 * @param {import("./api.js").ApiError} error
 */
export function advice(error) {
  if (error.status !== 401) return [`${error.message} Trying again…`];
  const back = encodeURIComponent(location.pathname + location.search);
  const signIn = element("a", { href: `${settings.signIn}?next=${back}` }, "Sign in again");
  return ["Your sign-in has ended. ", signIn, ` as ${settings.username}.`];
}

/** @type {(change: import("./outbox.js").Change) => string} */
const described = ({ about, edit }) => (edit ? `${about}: ${inWords(edit.content)}` : about);

/** @param {Outbox} outbox */
function draw({ changes, trouble, question }) {
  const unsaved = changes.filter((change) => change.about);
  const stuck = unsaved.length > 0 && Boolean(trouble || question);
  const count = `${unsaved.length} unsaved ${unsaved.length === 1 ? "change" : "changes"}`;
  write("save-status", stuck ? count : unsaved.length ? "Saving…" : "All saved");
  byId("save-status").dataset.state = stuck ? "stuck" : unsaved.length ? "saving" : "saved";
  byId("trouble").hidden = !trouble;
  if (trouble) drawTrouble(trouble, unsaved);
  if (question) drawQuestion(question);
  else if (byId("question").open) byId("question").close();
}

/**
 * @param {import("./api.js").ApiError} trouble
 * @param {import("./outbox.js").Queued[]} unsaved
 */
function drawTrouble(trouble, unsaved) {
  const cause = element("span", {}, ...advice(trouble));
  if (cause.textContent !== byId("trouble-cause").textContent)
    byId("trouble-cause").replaceChildren(cause);
  const safe = unsaved.every((change) => change.isKept)
    ? "Not saved yet, but kept in this browser until it can be sent"
    : "Not saved yet, and this browser can't keep it, so leave this page open";
  write("trouble-unsaved", unsaved.length ? `${safe}: ${unsaved.map(described).join("; ")}.` : "");
}

/** @param {import("./outbox.js").Clash | import("./outbox.js").Refusal} question */
function drawQuestion(question) {
  const { change, error, stored } = question;
  write("question-title", error ? "This could not be saved" : "This was changed somewhere else");
  write(
    "question-cause",
    error?.message ??
      `${change.about} has a newer answer than this page knew of. Which one stands?`,
  );
  write("question-mine", described(change) + details(change.edit?.content));
  write("question-stored", error ? "" : `${change.about}: ${inWords(stored)}${details(stored)}`);
  byId("question-stored").parentElement.hidden = Boolean(error);
  write("keep-mine", error ? "Try again" : "Keep this page's");
  write("drop-mine", error ? "Discard it" : "Keep the saved one");
  if (!byId("question").open) byId("question").showModal();
}

/** @param {import("./item.js").Content | null | undefined} content */
function details(content) {
  const { note, evidence, correction } = content ?? {};
  const parts = [
    note && `note: “${note}”`,
    evidence && `evidence at ${evidence.start}–${evidence.end}`,
    correction && `boundary at ${correction.start}–${correction.end}`,
  ];
  return parts.map((part) => (part ? `; ${part}` : "")).join("");
}
