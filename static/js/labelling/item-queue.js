/** An annotator's items: those seen in this page, and the next, fetched ahead so that nobody waits. */
import { request } from "../workbench/api.js";
import { keepDrafts } from "../workbench/drafts.js";
import { Evidence } from "../workbench/evidence.js";
import { Entry, Item } from "../workbench/item.js";

export class Assignment extends Item {
  /** @param {any} given As in the API. */
  constructor(given) {
    const path = `assignments/${given.id}/`;
    const entities = given.entities.map((e) => ({
      ...e,
      address: e.id ? { entity: e.id } : { added: e.span },
    }));
    const marks = given.marks.map((m) => ({ ...m, address: { key: m.key }, span: m.content.span }));
    const entries = [...entities, ...marks].map((entry) => new Entry(entry));
    const evidence = new Evidence((spans) => request("GET", `${path}evidence/?spans=${spans}`));
    super({ ...given, path, entries, evidence });
    this.id = given.id;
    /** What it will be once the outbox is empty. */
    this.state = given.state;
    this.storedState = given.state;
    this.activeSeconds = given.active_seconds;
    keepDrafts(this);
  }
}

export class ItemQueue {
  /** @type {Map<number, Assignment>} */
  #seen = new Map();
  /** @type {number[]} Their items from first to latest, as far back as is known. */
  #order = [];
  /** @type {Assignment | null} */
  #ahead = null;
  /** @type {Promise<void> | null} */
  #fetching = null;
  /** @type {Set<number>} Shown or changed since the next was asked for. */
  #touched = new Set();
  #isUnsent;

  /** @param {(path: string) => boolean} isUnsent */
  constructor(isUnsent) {
    this.#isUnsent = isUnsent;
  }

  /** @param {string} path */
  at(path) {
    return [...this.#seen.values()].find((assignment) => assignment.path === path);
  }

  /** @param {Assignment} assignment */
  note(assignment) {
    this.#seen.set(assignment.id, assignment);
    if (!this.#order.includes(assignment.id)) this.#order.push(assignment.id);
    this.touch(assignment);
  }

  /**
   * This copy of the item is now newer than any that was fetched ahead, or is on its way.
   * @param {Assignment} assignment
   */
  touch({ id }) {
    this.#touched.add(id);
    if (id === this.#ahead?.id) this.#ahead = null;
  }

  /**
   * The server knows better: it will give the item again if there is more to do.
   * @param {Assignment} assignment
   */
  drop({ id }) {
    this.#seen.delete(id);
  }

  /** What to work on, if the page has it already. */
  get ready() {
    return [...this.#seen.values()].find(({ state }) => state === "held") ?? this.#ahead;
  }

  /** Resolves to null when nothing is left. */
  async next() {
    await this.#fetching?.catch(() => {});
    if (!this.ready) await this.fetchAhead();
    return this.ready;
  }

  async fetchAhead() {
    if (this.#ahead) return;
    this.#fetching ??= this.#fetch().finally(() => (this.#fetching = null));
    await this.#fetching;
  }

  /** @param {number} id */
  async open(id) {
    const seen = this.#seen.get(id);
    if (seen) return seen;
    if (!this.#order.includes(id)) this.#order.unshift(id);
    return new Assignment(await request("GET", `assignments/${id}/`));
  }

  /**
   * The id of the item before or after, in the order in which they were given.
   * @param {number | undefined} from None is past the latest.
   * @param {number} steps
   * @returns {Promise<number | undefined>}
   */
  async neighbour(from, steps) {
    const beside = () =>
      this.#order[(from ? this.#order.indexOf(from) : this.#order.length) + steps];
    for (let page = 1, more = steps < 0; more && !beside(); page++) {
      const { results, next } = await request("GET", `assignments/?page=${page}`);
      this.#order.unshift(
        ...results
          .map(({ id }) => id)
          .filter((id) => !this.#order.includes(id))
          .reverse(),
      );
      more = Boolean(next);
    }
    return beside();
  }

  async #fetch() {
    this.#touched.clear();
    const open = [...this.#seen.values()].filter(
      ({ state, path }) => state === "held" || this.#isUnsent(path),
    );
    const { assignment } = await request("POST", "assignments/next/", {
      besides: open.map(({ id }) => id),
    });
    if (!assignment) return;
    if (this.#touched.has(assignment.id)) return this.#fetch();
    this.#ahead = new Assignment(assignment);
    this.#ahead.evidence.prepare(this.#ahead.entries.map((entry) => entry.words));
  }
}
