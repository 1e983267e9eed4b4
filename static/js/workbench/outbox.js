/**
 * Keeps every change until the server has acknowledged it, and sends them in order.
 *
 * A page also takes over what other pages of the same person left in storage. If one of those is
 * still open, both send it, which the server takes as once.
 */
import { uuid } from "./random.js";

/**
 * @typedef {object} Change One change to an item.
 * @property {string} path The item's, in the API.
 * @property {string} [about] For people. Without it, the change only renews a hold.
 * @property {object} [fields] For the top level of the request.
 * @property {"labels" | "marks" | "verdicts"} [list] Where `edit` goes in the request.
 * @property {{version: number, content: any, added?: object}} [edit]
 * @property {string} [subject] Which label, mark or verdict of the item.
 * @property {any} [previous] The content that `edit` replaces.
 *
 * @typedef {Change & {key: string, writer: string, isKept: boolean}} Queued
 * @typedef {{change: Queued, version: number, stored: any}} Clash
 * @typedef {{change: Queued, error: import("./api.js").ApiError}} Refusal
 *
 * @typedef {object} Listeners
 * @property {() => void} changed
 * @property {(path: string, reply: any) => void} saved With nothing more to send there.
 * @property {(change: Change, version: number, content: any) => void} rebased
 */

const MOST_IN_A_REQUEST = 100;
const RETRY_MS = 2000;

export class Outbox {
  /** @type {Queued[]} */
  changes;
  /** @type {import("./api.js").ApiError | null} Why sending fails for now. */
  trouble = null;
  /** @type {Clash | Refusal | null} What the person must decide before anything more is sent. */
  question = null;

  #storage;
  #send;
  #listeners;
  #writer = `${Date.now()}-${uuid()}`;
  #count = 0;
  #sending = false;
  #oneByOne = false;
  #timer = 0;
  /** @type {(() => void)[]} */
  #waiting = [];

  /**
   * @param {import("./storage.js").BrowserStorage} storage
   * @param {(path: string, body: object) => Promise<any>} send
   * @param {Listeners} listeners
   */
  constructor(storage, send, listeners) {
    [this.#storage, this.#send, this.#listeners] = [storage, send, listeners];
    this.changes = storage.all().map((change) => ({ ...change, isKept: true }));
  }

  /** @param {Change} change */
  post(change) {
    // Keys sort by page and then by count, so a clock that is set back can't reorder a page's own.
    const key = `${this.#writer}:${String(this.#count++).padStart(8, "0")}`;
    this.changes.push(this.#keep({ ...change, key, writer: this.#writer }));
    queueMicrotask(() => this.flush()); // What one key press changes goes in one request.
  }

  /** @param {string} path */
  holds(path) {
    return this.changes.some((change) => change.path === path);
  }

  /** Resolves once the server has everything. */
  emptied() {
    return new Promise((resolve) => {
      this.#waiting.push(resolve);
      this.flush();
    });
  }

  async flush() {
    clearTimeout(this.#timer);
    this.#listeners.changed();
    if (this.#sending) return;
    this.#sending = true;
    while (this.changes.length && !this.question && (await this.#sendBatch(this.#batch()))) {
      this.#listeners.changed();
    }
    this.#sending = false;
    this.#listeners.changed();
    if (this.trouble) this.#timer = setTimeout(() => this.flush(), RETRY_MS);
    if (this.changes.length) return;
    this.#oneByOne = false;
    for (const resolve of this.#waiting.splice(0)) resolve();
  }

  /**
   * Answers the question. Keeping a refused change tries it again.
   * @param {boolean} keepMine
   */
  decide(keepMine) {
    const { question } = this;
    this.question = null;
    if (!("error" in question)) this.#settle(question, keepMine);
    else if (!keepMine) this.#discard(question);
    this.flush();
  }

  /** The first changes, as far as one page wrote them to one item; finishing it ends a request. */
  #batch() {
    const [first] = this.changes;
    const batch = [];
    for (const change of this.changes.slice(0, this.#oneByOne ? 1 : MOST_IN_A_REQUEST)) {
      if (change.path !== first.path || change.writer !== first.writer) break;
      batch.push(change);
      if (change.fields?.state) break;
    }
    return batch;
  }

  /**
   * @param {Queued[]} batch
   * @returns {Promise<boolean>} Whether the server answered it, one way or the other.
   */
  async #sendBatch(batch) {
    const [{ path }] = batch;
    const body = Object.assign({}, ...batch.map((change) => change.fields));
    for (const { list, edit } of batch) if (list) (body[list] ??= []).push(edit);
    let reply;
    try {
      reply = await this.#send(path, body);
    } catch (error) {
      this.trouble = error.isRefusal ? null : error;
      if (error.isRefusal) this.#refused(batch, error);
      return error.isRefusal;
    }
    this.trouble = null;
    this.#drop(batch);
    if (!this.holds(path)) this.#listeners.saved(path, reply);
    return true;
  }

  /**
   * @param {Queued[]} batch
   * @param {import("./api.js").ApiError} error
   */
  #refused(batch, error) {
    const taken = batch.filter((change) => change.writer !== this.#writer);
    const dealtWith = taken.filter((change) => !this.#storage.get(change.key));
    if (dealtWith.length)
      this.#drop(dealtWith); // By the page that wrote them.
    else if (error.clashes) this.#clashed(batch, error.clashes[0]);
    else if (batch.length > 1)
      this.#oneByOne = true; // To find the one at fault, and save the rest.
    else if (batch[0].about) this.question = { change: batch[0], error };
    else this.#discard({ change: batch[0], error });
  }

  /**
   * @param {Queued[]} batch
   * @param {{edits: string, index: number, version: number, stored: any, yours: any}} clash
   */
  #clashed(batch, { edits, index, version, stored, yours }) {
    const sent = batch.filter((change) => change.list === edits)[index];
    const chain = this.#chain(sent);
    const clash = { change: chain.at(-1), version, stored };
    const agreed = JSON.stringify(stored) === JSON.stringify(yours);
    const addedAgain = chain[0].edit.added && chain[0].edit.version === 0 && !stored;
    if (agreed) this.#settle(clash, clash.change !== sent);
    else if (addedAgain) this.#settle(clash, true);
    else this.question = clash;
  }

  /**
   * @param {Clash} clash
   * @param {boolean} keepMine
   */
  #settle({ change, version, stored }, keepMine) {
    const chain = this.#chain(change);
    if (keepMine) {
      chain.forEach((link, n) => {
        link.edit.version = version + n;
        this.#keep(link);
      });
      this.#listeners.rebased(change, version + chain.length, chain.at(-1).edit.content);
    } else {
      this.#drop(chain);
      this.#listeners.rebased(change, version, stored);
    }
  }

  /** @param {Refusal} refusal */
  #discard({ change, error }) {
    const gone = error.status === 404;
    const toTheItem = this.changes.filter(({ path }) => path === change.path);
    this.#drop(gone && change.about ? toTheItem : this.#chain(change));
    if (gone) this.#listeners.saved(change.path, { state: "gone" });
    else if (change.edit) this.#listeners.rebased(change, change.edit.version, change.previous);
  }

  /**
   * The edits that one page made to one subject, each building on the one before.
   * @param {Queued} change
   */
  #chain(change) {
    if (!change.edit) return [change];
    const parts = ["writer", "path", "subject"];
    return this.changes.filter((other) => parts.every((part) => other[part] === change[part]));
  }

  /** @param {Omit<Queued, "isKept">} change */
  #keep(change) {
    const isKept = !change.about || this.#storage.put(change.key, change);
    return Object.assign(change, { isKept });
  }

  /** @param {Queued[]} changes */
  #drop(changes) {
    for (const { key } of changes) this.#storage.remove(key);
    this.changes = this.changes.filter((change) => !changes.includes(change));
  }
}
