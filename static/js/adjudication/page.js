/** The adjudication page: walks down the list, and each verdict brings up the next entity. */
import { persistently, request } from "../workbench/api.js";
import { Editor } from "../workbench/editor.js";
import { byId, say } from "../workbench/dom.js";
import { preference } from "../workbench/preferences.js";
import { advice, openOutbox } from "../workbench/saving.js";
import { drawAnswers } from "./answers.js";
import { fetchReview } from "./item-review.js";
import { drawList, markList } from "./list.js";

/** @typedef {import("../workbench/item.js").Item} Item */

const filters = byId("filters");
const hidesNames = preference("hide-names");
const outbox = openOutbox("verdicts", { saved: () => {}, rebased });
const editor = new Editor({
  answered,
  draw,
  returnTo,
  commands: {
    take,
    showGiven: (index) => editor.source.show(editor.item.current.answers[index].content.evidence),
    reopen: () => editor.item.write(editor.item.current, null),
    goTo: (index) => goTo(disputes[index]),
    stepRow: (steps) =>
      disputes.length && goTo(disputes.at((row + Number(steps)) % disputes.length)),
    turnPage: (steps) => load(page + Number(steps)),
    acceptMajorities,
  },
});

/** @type {import("./list.js").Dispute[]} */
let disputes = [];
let [page, row, hasLaterPage] = [1, 0, false];
/** Counts the turns to another entity, so that a slow reply can't pull the person back. */
let turn = 0;
/** @type {Map<number, {coming: Promise<Item>, review?: Item}>} By item. */
const reviews = new Map();

const address = new URLSearchParams(location.search);
for (const [name, value] of address)
  if (filters.elements[name]) filters.elements[name].value = value;
filters.onchange = ({ target }) => {
  target.blur(); // So that the next key is a command again.
  load(1);
};
load(
  1,
  address.has("item") && {
    item: Number(address.get("item")),
    entity: Number(address.get("entity")),
  },
);

function wanted() {
  // Filtering by a name would give it away.
  filters.elements.annotator.disabled = byId("annotator-filter").hidden = hidesNames();
  return Object.fromEntries(new FormData(filters));
}

/**
 * Puts the list and its items out of reach until new ones come: going to one would call that off.
 * @param {string} why
 * @returns {number} The turn's ticket.
 */
function awaitNewList(why) {
  byId("list").inert = true;
  editor.forget();
  editor.showWaiting(why);
  return ++turn;
}

/**
 * @param {number} number
 * @param {{item: number, entity: number} | false} [linked] To show in place of the first.
 */
async function load(number, linked) {
  const ticket = awaitNewList("Loading…");
  const query = new URLSearchParams(wanted());
  history.replaceState(null, "", `?${query}`);
  await outbox.emptied();
  const listed = await patiently(ticket, () =>
    request("GET", `disputes/?${query}&page=${number}`).catch((error) => {
      if (error.status === 404 && number > 1)
        return request("GET", `disputes/?${query}&page=${(number = 1)}`);
      throw error;
    }),
  );
  if (!listed) return;
  [disputes, page, row, hasLaterPage] = [listed.results, number, 0, Boolean(listed.next)];
  reviews.clear();
  byId("list").inert = false;
  drawList(listed);
  markList(disputes, -1);
  if (linked || disputes.length) goTo(linked || disputes[0]);
  else editor.showMessage("nothing-left");
}

/** @param {{item: number, entity: number}} dispute */
async function goTo({ item, entity }) {
  const ticket = ++turn;
  let { review } = fetched(item);
  if (!review) {
    editor.showWaiting("Loading…");
    review = await patiently(ticket, () => fetched(item).coming);
    if (!review) return;
  }
  editor.show(
    review,
    review.entries.find(({ address }) => address.entity === entity),
  );
  const following = disputes
    .slice(row)
    .find((dispute) => dispute.item !== item && !dispute.settled);
  if (following) fetched(following.item);
}

/** @param {number} item */
function fetched(item) {
  if (reviews.has(item)) return reviews.get(item);
  const entry = { coming: fetchReview(item, hidesNames()) };
  entry.coming.then(
    (review) => {
      entry.review = review;
      review.onWritten = (written, previous) => save(review, written, previous);
      review.evidence.prepare(
        review.entries.filter(({ standing }) => standing === "disputed").map(({ words }) => words),
      );
    },
    // Whoever needs it asks again, and says what is wrong.
    () => reviews.get(item) === entry && reviews.delete(item),
  );
  reviews.set(item, entry);
  return entry;
}

/**
 * @template T
 * @param {number} ticket
 * @param {() => Promise<T>} attempt
 * @returns {Promise<T | null>} Null if it was refused, or the person has moved on.
 */
async function patiently(ticket, attempt) {
  const isWanted = () => ticket === turn;
  try {
    const result = await persistently(
      () => (isWanted() ? attempt() : null),
      (error) => isWanted() && editor.showWaiting(...advice(error)),
    );
    return isWanted() ? result : null;
  } catch (error) {
    if (isWanted()) editor.showWaiting(error.message);
    return null;
  }
}

/**
 * @param {Item} review
 * @param {import("./item-review.js").ReviewEntry} entry
 * @param {import("../workbench/item.js").Content | null} previous
 */
function save(review, entry, previous) {
  outbox.post(review.changeFor(entry, previous, "verdicts"));
  noteStanding(entry.address.entity, entry.content);
  editor.remember(() => {
    review.write(entry, previous);
    returnTo(review, entry);
  });
}

/** @type {(review: Item, entry: import("../workbench/item.js").Entry) => void} */
function returnTo(review, entry) {
  turn++;
  editor.show(review, entry);
}

/** @type {(entity: number, verdict: object | null) => void} */
function noteStanding(entity, verdict) {
  for (const dispute of disputes) if (dispute.entity === entity) dispute.settled = Boolean(verdict);
}

/** @param {string} index */
function take(index) {
  const { status, origin, usage, correction } = editor.item.current.answers[index].content;
  editor.answer({
    status,
    origin,
    usage,
    correction: correction ?? editor.item.current.details.correction,
  });
}

function answered() {
  const open = [...disputes.slice(row), ...disputes.slice(0, row)].find(({ settled }) => !settled);
  if (open) goTo(open);
  else if (wanted().standing !== "open") say("Verdict recorded.");
  else if (hasLaterPage || page > 1)
    load(page); // What was settled has left the list.
  else {
    markList(disputes, -1);
    editor.showMessage("all-settled");
  }
}

async function acceptMajorities() {
  byId("majorities").close();
  awaitNewList("Accepting majorities…");
  filters.inert = true; // They say what is accepted.
  await outbox.emptied();
  try {
    const { accepted } = await request("POST", "disputes/accept-majorities/", wanted());
    say(`${accepted.toLocaleString("en")} settled by majority.`);
  } catch (error) {
    say(error.message);
  }
  filters.inert = false;
  load(1);
}

/** @type {import("../workbench/outbox.js").Listeners["rebased"]} */
function rebased({ path, subject }, version, content) {
  for (const { review } of reviews.values())
    if (review?.path === path) review.rebase(subject, version, content);
  noteStanding(Number(subject), content);
  markList(disputes, -1);
  editor.draw();
}

/** @param {Item} review */
function draw(review) {
  const index = disputes.findIndex(({ entity }) => entity === review.current?.address.entity);
  if (index >= 0) row = index;
  markList(disputes, index);
  if (review.current) drawAnswers(review);
}
