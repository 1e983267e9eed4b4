/** The list of an annotator's earlier items. */
import { request } from "../workbench/api.js";
import { byId, element, write } from "../workbench/dom.js";

const STATES = {
  done: ["Done", "good"],
  held: ["Begun", "info"],
  skipped: ["Skipped", ""],
  lapsed: ["Not finished", "warning"],
};

/** Counts the requests, so that a slow reply can't add its rows to a later list. */
let asked = 0;

/** @param {number} page */
export async function listEarlier(page) {
  const ticket = ++asked;
  write("earlier-note", "Loading…");
  if (page === 1) byId("earlier-list").replaceChildren();
  if (!byId("earlier").open) byId("earlier").showModal();
  byId("earlier-more").hidden = true;
  try {
    const { results, next, count } = await request("GET", `assignments/?page=${page}&page_size=25`);
    if (ticket !== asked) return;
    byId("earlier-list").append(...results.map(row));
    Object.assign(byId("earlier-more"), { hidden: !next }).dataset.value = page + 1;
    write(
      "earlier-note",
      count ? "" : "None yet. Items show here once you have answered or skipped them.",
    );
  } catch (error) {
    if (ticket === asked) write("earlier-note", error.message);
  }
}

/** @param {{id: number, state: string, summary: string}} item */
function row({ id, state, summary }) {
  const [title, tone] = STATES[state];
  const button = element(
    "button",
    { "data-command": "open", "data-value": id },
    element("span", { class: "quote" }, summary),
    element("span", { class: `badge ${tone}` }, title),
  );
  return element("li", {}, button);
}
