/** Draws one page of the entities that the filters let through. */
import { byId, element, reveal, write } from "../workbench/dom.js";
import { inWords } from "../workbench/scheme.js";

/**
 * @typedef {object} Dispute
 * @property {number} entity
 * @property {number} item
 * @property {string} text
 * @property {import("../workbench/item.js").Content[]} answers
 * @property {boolean} settled
 */

/**
 * @param {{results: Dispute[], count: number, next: string | null, previous: string | null}} page
 */
export function drawList({ results, count, next, previous }) {
  byId("disputes").replaceChildren(...results.map(row));
  write("dispute-count", `${count.toLocaleString("en")} ${count === 1 ? "entity" : "entities"}`);
  byId("earlier-page").hidden = !previous;
  byId("later-page").hidden = !next;
}

/**
 * @param {Dispute[]} disputes
 * @param {number} index Of the one in the editor, or -1.
 */
export function markList(disputes, index) {
  const buttons = byId("disputes").querySelectorAll("button");
  const moved = buttons[index]?.getAttribute("aria-current") === "false";
  buttons.forEach((button, n) => {
    button.setAttribute("aria-current", n === index);
    button.firstChild.hidden = !disputes[n].settled;
  });
  if (moved) reveal(byId("disputes"), buttons[index]);
}

/** @type {(dispute: Dispute, index: number) => HTMLElement} */
function row({ text, answers }, index) {
  const votes = new Map();
  for (const answer of answers.map(inWords)) votes.set(answer, (votes.get(answer) ?? 0) + 1);
  const tally = [...votes]
    .sort((a, b) => b[1] - a[1])
    .map(([answer, n]) => element("span", { class: "muted" }, `${n} × ${answer}`));
  const button = element(
    "button",
    { "data-command": "goTo", "data-value": index, "aria-current": false },
    element("span", { class: "badge good", hidden: "" }, "Settled"),
    element("strong", {}, text),
    ...tally,
  );
  return element("li", {}, button);
}
