/** The labelling page: answers go to the outbox as they are given, and the next item comes up. */
import { persistently, request } from "../workbench/api.js";
import { Editor } from "../workbench/editor.js";
import { byId, say, write } from "../workbench/dom.js";
import { preference } from "../workbench/preferences.js";
import { advice, openOutbox } from "../workbench/saving.js";
import { settings } from "../workbench/scheme.js";
import { withSummaryWords } from "../workbench/selection.js";
import { spanName } from "../workbench/text.js";
import { listEarlier } from "./earlier.js";
import { ItemQueue } from "./item-queue.js";
import { ActiveTime } from "./timer.js";

/** @typedef {import("./item-queue.js").Assignment} Assignment */

const NOTICES = {
  done: "You have finished this item. Changes are saved as you make them.",
  skipped: "You skipped this item. An answer takes it up again, if it still has a free slot.",
  lapsed: "Others took this item while you were away. Your answers are kept, but don't count.",
};

const movesOn = preference("moves-on");
const time = new ActiveTime();
const outbox = openOutbox("labels", { saved, rebased });
const queue = new ItemQueue((path) => outbox.holds(path));
const editor = new Editor({
  answered,
  draw,
  returnTo: show,
  commands: {
    finish: () => finish(editor.item),
    skip: () => skip(editor.item),
    add: () => withSummaryWords(editor.item, { title: "Add a missed entity" }, addEntity),
    mark: () => withSummaryWords(editor.item, { title: "Mark words" }, addMark),
    markLabel: (label) => editor.answer({ labels: [...new Set([label.split(".")[0], label])] }),
    remove: () => editor.item.removeCurrent(),
    earlier: (page) => listEarlier(Number(page)),
    open: (id) => visit(async () => Number(id)),
    stepItem: (steps) => visit((from) => queue.neighbour(from, Number(steps))),
    advance,
  },
});
/** Counts the turns to another item, so that a slow reply can't pull the person back. */
let turn = 0;
/** @type {{ticket: number, from: Assignment | null, to: Promise<number | undefined>} | undefined} */
let latestVisit;
let latestProgress = null;

// What an earlier visit left unsent comes first, so that the server's copy is the latest.
const caughtUp = outbox.emptied();
caughtUp.then(() => turn || advance()).then(showProgress);

/**
 * @param {Assignment} item
 * @param {import("../workbench/item.js").Entry} [entry]
 */
function show(item, entry) {
  turn++;
  item.onWritten = (written, previous) => save(item, written, previous);
  queue.note(item);
  time.turnTo(item);
  editor.show(item, entry);
}

async function advance() {
  const ticket = ++turn;
  let item = queue.ready;
  if (!item) {
    time.turnTo(null);
    editor.showWaiting("Fetching your next item…");
    try {
      item = await persistently(
        () => (ticket === turn ? queue.next() : null),
        (error) => ticket === turn && editor.showWaiting(...advice(error)),
      );
    } catch (error) {
      if (error.code === "practice_required") return location.reload(); // Which leads there.
      return ticket === turn && editor.showWaiting(error.message);
    }
    if (ticket !== turn) return;
    if (!item) return editor.showMessage("nothing-left");
  }
  show(item);
  post(item, {}); // An item that was fetched ahead is only held briefly.
  queue.fetchAhead().catch(() => {}); // `advance` tries again, and says what is wrong.
}

/** @param {(from: number | undefined) => Promise<number | undefined>} which Takes and gives an id. */
async function visit(which) {
  byId("earlier").close();
  // A second step, before the first has arrived, goes on from where that one leads.
  const { from, to: start } =
    latestVisit?.ticket === turn ? latestVisit : { from: editor.item, to: editor.item?.id };
  const ticket = ++turn;
  const to = Promise.all([start, caughtUp]).then(async ([id]) => {
    const wanted = await which(id);
    if (!wanted && ticket === turn) say("There is no item that way.");
    return wanted ?? id;
  });
  latestVisit = { ticket, from, to };
  editor.showWaiting("Fetching that item…"); // A key pressed meanwhile must not answer this one.
  try {
    const id = await to;
    const item = id && (await queue.open(id));
    if (ticket !== turn) return;
    if (item) return show(item);
  } catch (error) {
    if (ticket !== turn) return;
    say(error.message);
  }
  if (from) show(from, from.current);
  else advance();
}

/**
 * @param {Assignment} item
 * @param {Partial<import("../workbench/outbox.js").Change>} change
 */
function post(item, change) {
  const fields = { ...change.fields, active_seconds: Math.round(item.activeSeconds) };
  outbox.post({ path: item.path, ...change, fields });
  queue.touch(item);
}

/**
 * @param {Assignment} item
 * @param {import("../workbench/item.js").Entry} entry
 * @param {import("../workbench/item.js").Content | null} previous
 */
function save(item, entry, previous) {
  post(item, item.changeFor(entry, previous, entry.isMark ? "marks" : "labels"));
  if (item.state === "skipped" || (item.state === "done" && !entry.content && !entry.isOwn))
    item.state = "held";
  editor.remember(() => {
    const latest = queue.at(item.path) ?? item;
    if (latest === item) item.write(entry, previous);
    show(latest, latest === item ? entry : undefined);
  });
}

/** @param {Assignment} item */
function answered(item) {
  const open = item.nextOpen();
  if (item.current.isMark) return; // A mark usually gets a note and evidence next.
  if (open) item.choose(open);
  // Whoever adds one missed entity may add another, and only they know when marks are complete.
  else if (item.state === "held" && movesOn() && !settings.asksForMarks && !item.current.isOwn)
    finish(item);
}

/** @param {Assignment} item */
function finish(item) {
  const open = item.current?.pendingOrigin ? item.current : item.nextOpen();
  if (open && item.state !== "lapsed" && item.state !== "skipped") {
    item.choose(open);
    return say("This one still needs an answer.");
  }
  if (!open && (item.state !== "done" || settings.asksForMarks)) {
    if (item.state !== "done") say("Item done. Z goes back to it.");
    leave(item, "Finishing an item", { state: "done", read: settings.asksForMarks });
  }
  advance();
}

/** @param {Assignment} item */
function skip(item) {
  leave(item, "Skipping an item", { state: "skipped" });
  say("Skipped. Z goes back to it.");
  editor.remember(() => {
    leave(item, "Taking an item up again", { state: "held" });
    show(item);
  });
  advance();
}

/** @type {(item: Assignment, about: string, fields: {state: string, read?: boolean}) => void} */
function leave(item, about, fields) {
  time.tick();
  item.state = fields.state;
  post(item, { about, fields });
}

/** @param {import("../workbench/text.js").Span} span */
function addEntity(span) {
  const { item } = editor;
  if (item.unasked.map(spanName).includes(spanName(span)))
    say("That was tagged, but isn't asked about.");
  else item.addEntity(span);
  editor.draw();
}

/** @param {import("../workbench/text.js").Span} span */
function addMark(span) {
  editor.item.addMark(span);
  editor.draw();
}

/** @type {import("../workbench/outbox.js").Listeners["saved"]} */
function saved(path, { state }) {
  const item = queue.at(path);
  if (!item) return;
  const expected = item.state;
  if (state !== item.storedState) showProgress();
  item.state = item.storedState = state;
  if (state === expected) return;
  const isShown = item === editor.item;
  const untouched = item.entries.every((entry) => !entry.content && !entry.pendingOrigin);
  if (state === "gone" || (isShown && untouched)) {
    queue.drop(item);
    if (isShown) advance();
  } else if (state === "held" && !isShown) {
    queue.drop(item); // Another tab took an answer back.
    if (!editor.item) advance();
  } else if (state === "lapsed" && !isShown) say(NOTICES.lapsed);
  editor.draw();
}

/** @type {import("../workbench/outbox.js").Listeners["rebased"]} */
function rebased({ path, subject }, version, content) {
  const item = queue.at(path);
  item?.rebase(subject, version, content);
  if (item && !outbox.holds(path)) post(item, {}); // The reply says where the item now stands.
  editor.draw();
}

/** @param {Assignment} item */
function draw(item) {
  const complete = !item.nextOpen();
  byId("item-notice").hidden = !NOTICES[item.state];
  write("item-notice", NOTICES[item.state] ?? "");
  byId("skip").hidden = item.state !== "held";
  write("finish-title", item.state === "held" ? "Finish item" : "Back to work");
  byId("finish").classList.toggle("primary", complete || item.state !== "held");
}

async function showProgress() {
  const asked = (latestProgress = request("GET", "assignments/progress/").catch(() => null));
  const progress = await asked;
  if (!progress || asked !== latestProgress) return;
  const { done, left } = progress;
  Object.assign(byId("progress"), { max: done + left || 1, value: done });
  write("progress-text", `${done.toLocaleString("en")} done · ${left.toLocaleString("en")} left`);
}
