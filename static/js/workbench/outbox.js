/**
 * Keeps every change until the server has acknowledged it, and sends them in order.
 *
 * A page also takes over what other pages of the same person left on the shelf. If one of those is
 * still open, both send it, which the server takes as once.
 */
import { uuid } from "./random.js";

/**
 * @typedef {object} Letter One change, to an item.
 * @property {string} path The item's, in the API.
 * @property {string} [about] For people. Without it, the letter only renews a hold.
 * @property {object} [fields] For the top level of the request.
 * @property {"labels" | "marks" | "verdicts"} [list] Where `edit` goes in the request.
 * @property {{version: number, content: any, added?: object}} [edit]
 * @property {string} [subject] Which label, mark or verdict of the item.
 * @property {any} [previous] The content that `edit` replaces.
 *
 * @typedef {Letter & {key: string, writer: string, shelved: boolean}} Posted
 * @typedef {{letter: Posted, version: number, stored: any}} Clash
 * @typedef {{letter: Posted, error: import("./api.js").ApiError}} Refusal
 *
 * @typedef {object} Listeners
 * @property {() => void} changed
 * @property {(path: string, reply: any) => void} saved With nothing more to send there.
 * @property {(letter: Letter, version: number, content: any) => void} rebased
 */

const MOST_IN_A_REQUEST = 100;
const RETRY_MS = 2000;

export class Outbox {
  /** @type {Posted[]} */
  letters;
  /** @type {import("./api.js").ApiError | null} Why sending fails for now. */
  trouble = null;
  /** @type {Clash | Refusal | null} What the person must decide before anything more is sent. */
  question = null;

  #shelf;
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
   * @param {import("./shelf.js").Shelf} shelf
   * @param {(path: string, body: object) => Promise<any>} send
   * @param {Listeners} listeners
   */
  constructor(shelf, send, listeners) {
    [this.#shelf, this.#send, this.#listeners] = [shelf, send, listeners];
    this.letters = shelf.all().map((letter) => ({ ...letter, shelved: true }));
  }

  /** @param {Letter} letter */
  post(letter) {
    // Keys sort by page and then by count, so a clock that is set back can't reorder a page's own.
    const key = `${this.#writer}:${String(this.#count++).padStart(8, "0")}`;
    this.letters.push(this.#shelve({ ...letter, key, writer: this.#writer }));
    queueMicrotask(() => this.flush()); // What one key press changes goes in one request.
  }

  /** @param {string} path */
  holds(path) {
    return this.letters.some((letter) => letter.path === path);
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
    while (this.letters.length && !this.question && (await this.#deliver(this.#batch()))) {
      this.#listeners.changed();
    }
    this.#sending = false;
    this.#listeners.changed();
    if (this.trouble) this.#timer = setTimeout(() => this.flush(), RETRY_MS);
    if (this.letters.length) return;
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

  /** The first letters, as far as one page wrote them to one item; finishing it ends a request. */
  #batch() {
    const [first] = this.letters;
    const batch = [];
    for (const letter of this.letters.slice(0, this.#oneByOne ? 1 : MOST_IN_A_REQUEST)) {
      if (letter.path !== first.path || letter.writer !== first.writer) break;
      batch.push(letter);
      if (letter.fields?.state) break;
    }
    return batch;
  }

  /**
   * @param {Posted[]} batch
   * @returns {Promise<boolean>} Whether the server answered it, one way or the other.
   */
  async #deliver(batch) {
    const [{ path }] = batch;
    const body = Object.assign({}, ...batch.map((letter) => letter.fields));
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
   * @param {Posted[]} batch
   * @param {import("./api.js").ApiError} error
   */
  #refused(batch, error) {
    const taken = batch.filter((letter) => letter.writer !== this.#writer);
    const dealtWith = taken.filter((letter) => !this.#shelf.get(letter.key));
    if (dealtWith.length)
      this.#drop(dealtWith); // By the page that wrote them.
    else if (error.clashes) this.#clashed(batch, error.clashes[0]);
    else if (batch.length > 1)
      this.#oneByOne = true; // To find the one at fault, and save the rest.
    else if (batch[0].about) this.question = { letter: batch[0], error };
    else this.#discard({ letter: batch[0], error });
  }

  /**
   * @param {Posted[]} batch
   * @param {{edits: string, index: number, version: number, stored: any, yours: any}} clash
   */
  #clashed(batch, { edits, index, version, stored, yours }) {
    const sent = batch.filter((letter) => letter.list === edits)[index];
    const chain = this.#chain(sent);
    const clash = { letter: chain.at(-1), version, stored };
    const agreed = JSON.stringify(stored) === JSON.stringify(yours);
    const addedAgain = chain[0].edit.added && chain[0].edit.version === 0 && !stored;
    if (agreed) this.#settle(clash, clash.letter !== sent);
    else if (addedAgain) this.#settle(clash, true);
    else this.question = clash;
  }

  /**
   * @param {Clash} clash
   * @param {boolean} keepMine
   */
  #settle({ letter, version, stored }, keepMine) {
    const chain = this.#chain(letter);
    if (keepMine) {
      chain.forEach((link, n) => {
        link.edit.version = version + n;
        this.#shelve(link);
      });
      this.#listeners.rebased(letter, version + chain.length, chain.at(-1).edit.content);
    } else {
      this.#drop(chain);
      this.#listeners.rebased(letter, version, stored);
    }
  }

  /** @param {Refusal} refusal */
  #discard({ letter, error }) {
    const gone = error.status === 404;
    const toTheItem = this.letters.filter(({ path }) => path === letter.path);
    this.#drop(gone && letter.about ? toTheItem : this.#chain(letter));
    if (gone) this.#listeners.saved(letter.path, { state: "gone" });
    else if (letter.edit) this.#listeners.rebased(letter, letter.edit.version, letter.previous);
  }

  /**
   * The edits that one page made to one subject, each building on the one before.
   * @param {Posted} letter
   */
  #chain(letter) {
    if (!letter.edit) return [letter];
    const parts = ["writer", "path", "subject"];
    return this.letters.filter((other) => parts.every((part) => other[part] === letter[part]));
  }

  /** @param {Omit<Posted, "shelved">} letter */
  #shelve(letter) {
    return Object.assign(letter, { shelved: !letter.about || this.#shelf.put(letter.key, letter) });
  }

  /** @param {Posted[]} letters */
  #drop(letters) {
    for (const { key } of letters) this.#shelf.remove(key);
    this.letters = this.letters.filter((letter) => !letters.includes(letter));
  }
}
