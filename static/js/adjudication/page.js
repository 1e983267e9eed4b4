/** The adjudication page: walks down the list, and each verdict brings up the next entity. */
import { persistently, request } from "../workbench/api.js";
import { Desk } from "../workbench/desk.js";
import { byId, say } from "../workbench/dom.js";
import { preference } from "../workbench/preferences.js";
import { advice, openOutbox } from "../workbench/saving.js";
import { drawAnswers } from "./answers.js";
import { fetchDocket } from "./docket.js";
import { drawList, markList } from "./list.js";

/** @typedef {import("../workbench/sheet.js").Sheet} Sheet */

const filters = byId("filters");
const hidesNames = preference("hide-names");
const outbox = openOutbox("verdicts", { saved: () => {}, rebased });
const desk = new Desk({
  answered,
  draw,
  returnTo,
  commands: {
    take,
    showGiven: (index) => desk.source.show(desk.sheet.current.answers[index].content.evidence),
    reopen: () => desk.sheet.write(desk.sheet.current, null),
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
/** @type {Map<number, {coming: Promise<Sheet>, sheet?: Sheet}>} By item. */
const dockets = new Map();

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
  desk.forget();
  desk.showWaiting(why);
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
  dockets.clear();
  byId("list").inert = false;
  drawList(listed);
  markList(disputes, -1);
  if (linked || disputes.length) goTo(linked || disputes[0]);
  else desk.showMessage("nothing-left");
}

/** @param {{item: number, entity: number}} dispute */
async function goTo({ item, entity }) {
  const ticket = ++turn;
  let { sheet } = docket(item);
  if (!sheet) {
    desk.showWaiting("Loading…");
    sheet = await patiently(ticket, () => docket(item).coming);
    if (!sheet) return;
  }
  desk.show(
    sheet,
    sheet.entries.find(({ address }) => address.entity === entity),
  );
  const following = disputes
    .slice(row)
    .find((dispute) => dispute.item !== item && !dispute.settled);
  if (following) docket(following.item);
}

/** @param {number} item */
function docket(item) {
  if (dockets.has(item)) return dockets.get(item);
  const entry = { coming: fetchDocket(item, hidesNames()) };
  entry.coming.then(
    (sheet) => {
      entry.sheet = sheet;
      sheet.onWritten = (written, previous) => save(sheet, written, previous);
      sheet.evidence.prepare(
        sheet.entries.filter(({ standing }) => standing === "disputed").map(({ words }) => words),
      );
    },
    // Whoever needs it asks again, and says what is wrong.
    () => dockets.get(item) === entry && dockets.delete(item),
  );
  dockets.set(item, entry);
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
      (error) => isWanted() && desk.showWaiting(...advice(error)),
    );
    return isWanted() ? result : null;
  } catch (error) {
    if (isWanted()) desk.showWaiting(error.message);
    return null;
  }
}

/**
 * @param {Sheet} sheet
 * @param {import("./docket.js").Case} entry
 * @param {import("../workbench/sheet.js").Content | null} previous
 */
function save(sheet, entry, previous) {
  outbox.post(sheet.letter(entry, previous, "verdicts"));
  noteStanding(entry.address.entity, entry.content);
  desk.remember(() => {
    sheet.write(entry, previous);
    returnTo(sheet, entry);
  });
}

/** @type {(sheet: Sheet, entry: import("../workbench/sheet.js").Entry) => void} */
function returnTo(sheet, entry) {
  turn++;
  desk.show(sheet, entry);
}

/** @type {(entity: number, verdict: object | null) => void} */
function noteStanding(entity, verdict) {
  for (const dispute of disputes) if (dispute.entity === entity) dispute.settled = Boolean(verdict);
}

/** @param {string} index */
function take(index) {
  const { status, origin, usage, correction } = desk.sheet.current.answers[index].content;
  desk.answer({
    status,
    origin,
    usage,
    correction: correction ?? desk.sheet.current.details.correction,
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
    desk.showMessage("all-settled");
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
  for (const { sheet } of dockets.values())
    if (sheet?.path === path) sheet.rebase(subject, version, content);
  noteStanding(Number(subject), content);
  markList(disputes, -1);
  desk.draw();
}

/** @param {Sheet} sheet */
function draw(sheet) {
  const index = disputes.findIndex(({ entity }) => entity === sheet.current?.address.entity);
  if (index >= 0) row = index;
  markList(disputes, index);
  if (sheet.current) drawAnswers(sheet);
}
