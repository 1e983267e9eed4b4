/** An item before the adjudicator: its answers are verdicts, with everyone's labels beside them. */
import { request } from "../workbench/api.js";
import { keepDrafts } from "../workbench/drafts.js";
import { Evidence } from "../workbench/evidence.js";
import { inWords } from "../workbench/scheme.js";
import { Entry, Item } from "../workbench/item.js";

/**
 * @typedef {import("../workbench/item.js").Content} Content
 * @typedef {{annotator: string, suggested: boolean, content: Content}} GivenAnswer
 * @typedef {{author: string, is_verdict: boolean, at: string, content: Content | null}} PastChange
 */

export class ReviewEntry extends Entry {
  /** @param {any} given As in the API. */
  constructor(given) {
    super({ ...given, address: { entity: given.id, basis: given.basis } });
    /** @type {GivenAnswer[]} */
    this.answers = given.answers;
    /** @type {PastChange[]} */
    this.history = given.history;
    /** @type {number | null} Of its sentence. */
    this.support = given.support;
    this.isAdded = given.added;
    this.outdated = given.outdated;
    const contents = this.answers.map(({ content }) => content);
    const doubted = contents.some(({ status, correction }) => status === "unsure" || correction);
    const differ = new Set(contents.map(inWords)).size > 1;
    if (differ || doubted || this.isAdded || this.outdated) this.standing = "disputed";
    else if (contents.length) this.standing = "agreed";
    this.givenPlaces = this.answers
      .filter(({ content }) => content.evidence)
      .map(({ annotator, content }) => ({
        ...content.evidence,
        kind: "given",
        title: `Evidence from ${annotator}`,
      }));
  }
}

/**
 * @param {number} item
 * @param {boolean} hideNames
 */
export async function fetchReview(item, hideNames) {
  const path = `items/${item}/`;
  const given = await request("GET", `${path}?hide_names=${hideNames}`);
  const evidence = new Evidence((spans) => request("GET", `${path}evidence/?spans=${spans}`));
  const entries = given.entities.map((entity) => new ReviewEntry(entity));
  const review = new Item({ ...given, path, evidence, entries });
  keepDrafts(review);
  return Object.assign(review, { support: given.support });
}
