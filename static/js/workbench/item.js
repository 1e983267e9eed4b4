/** One summary as it is being judged: its entities and marks, the current one, and the answers. */
import { uuid } from "./random.js";
import { Text, spanName } from "./text.js";

/**
 * @typedef {import("./text.js").Span} Span
 *
 * @typedef {object} Content Of a label, a verdict or a mark, as in the API.
 * @property {string} [status]
 * @property {string | null} [origin]
 * @property {string | null} [usage]
 * @property {string[]} [labels] Of a mark.
 * @property {Span} [span] Of a mark.
 * @property {string} [note]
 * @property {Span | null} [correction]
 * @property {Span | null} [evidence]
 *
 * @typedef {(entry: Entry, previous: Content | null) => void} Written
 */

/** An entity or a mark. */
export class Entry {
  /** @type {Content} A note, evidence or boundary that waits for an answer to be saved with. */
  draft = {};
  /** @type {string | null} An origin that waits for its usage. */
  pendingOrigin = null;
  removed = false;
  /** Its answer needs confirming, so that giving the same one again counts. */
  outdated = false;
  /** @type {"disputed" | "agreed" | null} Among the annotators; only an adjudicator knows. */
  standing = null;
  /** @type {import("./evidence.js").Place[]} Evidence that people gave, ahead of the machine's. */
  givenPlaces = [];

  /**
   * @param {object} given
   * @param {{entity?: number, added?: Span, key?: string}} given.address Names it in the API.
   * @param {Span} given.span
   * @param {number} [given.version]
   * @param {Content | null} [given.content]
   * @param {string | null} [given.suggestion]
   */
  constructor({ address, span, version = 0, content = null, suggestion = null }) {
    this.address = address;
    this.span = span;
    this.version = version;
    this.content = content;
    this.suggestion = suggestion;
    this.subject = address.key ?? String(address.entity ?? spanName(span));
    this.isMark = Boolean(address.key);
    this.isOwn = !address.entity;
    this.isAdded = Boolean(address.added);
  }

  /** The note, evidence and boundary, saved or not. */
  get details() {
    const { note = "", evidence = null, correction = null } = this.content ?? this.draft;
    return { note, evidence, correction };
  }

  /** @returns {Span} */
  get words() {
    return this.details.correction ?? this.span;
  }

  /** @returns {Content} The buttons that show as pressed. */
  get chosen() {
    if (this.pendingOrigin) return { origin: this.pendingOrigin };
    return this.content ?? { origin: this.suggestion };
  }
}

export class Item {
  /** @type {Entry | null} */
  current = null;
  /** @type {Written} */
  onWritten = () => {};
  /** @type {(entry: Entry) => void} After any change to an entry, saved or not. */
  onChanged = () => {};
  #entries;

  /**
   * @param {object} given
   * @param {string} given.summary
   * @param {string} given.source
   * @param {Entry[]} given.entries
   * @param {import("./evidence.js").Evidence} given.evidence
   * @param {string} [given.path] In the API.
   * @param {Span[]} [given.unasked]
   * @param {Span[]} [given.dimmed] Passages of the summary that are not about the source.
   */
  constructor({ summary, source, entries, evidence, path = "", unasked = [], dimmed = [] }) {
    this.summary = new Text(summary);
    this.source = new Text(source);
    this.evidence = evidence;
    this.path = path;
    this.unasked = unasked;
    this.dimmed = dimmed;
    this.#entries = entries;
    this.choose(this.nextOpen() ?? this.entries[0] ?? null);
  }

  /** Entities in reading order, then marks. */
  get entries() {
    const present = this.#entries.filter((entry) => !entry.removed);
    return present.sort((a, b) => a.isMark - b.isMark || a.span.start - b.span.start);
  }

  /** @param {Entry | null} entry */
  choose(entry) {
    if (this.current && this.current !== entry) this.current.pendingOrigin = null;
    this.current = entry;
  }

  /** @param {number} steps */
  step(steps) {
    const { entries } = this;
    this.choose(entries.at((entries.indexOf(this.current) + steps) % entries.length) ?? null);
  }

  /** The next without an answer, going round. */
  nextOpen() {
    const { entries } = this;
    const from = entries.indexOf(this.current) + 1;
    return [...entries.slice(from), ...entries.slice(0, from)].find((entry) => !entry.content);
  }

  /**
   * @param {string} origin
   * @param {Record<string, string>} impliedUsage
   * @returns {boolean} Whether there is nothing more to ask.
   */
  giveOrigin(origin, impliedUsage) {
    const { content } = this.current;
    const usage = impliedUsage[origin];
    if (usage) this.answer({ origin, usage });
    // A change of mind keeps the usage that they chose, so what shows is always what is saved.
    else if (content?.origin && !impliedUsage[content.origin])
      this.answer({ origin, usage: content.usage });
    else this.current.pendingOrigin = origin;
    return Boolean(usage);
  }

  /** @param {Content} answer For the current entry. */
  answer(answer) {
    const entry = this.current;
    const blank = entry.isMark
      ? { span: entry.span }
      : { status: "answered", origin: null, usage: null };
    this.write(entry, { ...blank, ...entry.details, ...answer });
  }

  /**
   * @param {Entry} entry
   * @param {Content} details
   */
  amend(entry, details) {
    const { content, pendingOrigin } = entry;
    if (content) this.write(entry, { ...content, ...details });
    else this.redraft(entry, details);
    entry.pendingOrigin = pendingOrigin;
  }

  /**
   * @param {Entry} entry
   * @param {Content} details
   */
  redraft(entry, details) {
    Object.assign(entry.draft, details);
    this.onChanged(entry);
  }

  /**
   * Brings back a draft, with its added entity or mark, which the server has yet to hear of.
   * @param {Pick<Entry, "subject" | "address" | "span" | "version" | "draft">} kept
   * @returns {boolean} False if it has had its answer since.
   */
  restore({ subject, draft, ...given }) {
    let entry = this.#entries.find((candidate) => candidate.subject === subject);
    if (!entry && !given.address.entity) this.#entries.push((entry = new Entry(given)));
    if (!entry || entry.content) return false;
    entry.draft = draft;
    this.choose(this.entries.find(({ content }) => !content));
    return true;
  }

  /**
   * @param {Entry} entry
   * @param {Content | null} content Null takes the answer back.
   */
  write(entry, content) {
    const previous = entry.content;
    Object.assign(entry, { pendingOrigin: null, removed: false, draft: entry.details });
    if (same(previous, content) && !entry.outdated) return;
    Object.assign(entry, { content, outdated: false, version: entry.version + 1 });
    this.onWritten(entry, previous);
    this.onChanged(entry);
  }

  /**
   * Goes to the entity with these words, adding it if there is none.
   * @param {Span} span
   */
  addEntity(span) {
    const known = this.#entries.find((e) => !e.isMark && spanName(e.span) === spanName(span));
    if (!known) return this.#add({ added: span }, span);
    this.choose(Object.assign(known, { removed: false }));
    this.onChanged(known);
  }

  /** @param {Span} span */
  addMark(span) {
    this.#add({ key: uuid() }, span);
  }

  removeCurrent() {
    const entry = this.current;
    this.write(entry, null);
    entry.removed = true;
    this.onChanged(entry);
    this.choose(this.nextOpen() ?? this.entries[0] ?? null);
  }

  /**
   * Takes the server's word for where a subject stands.
   * @param {string} subject
   * @param {number} version
   * @param {Content | null} content
   */
  rebase(subject, version, content) {
    const entry = this.#entries.find((candidate) => candidate.subject === subject);
    if (!entry) return;
    Object.assign(entry, { version, content, removed: entry.isOwn && !content });
    this.onChanged(entry);
    if (this.current?.removed) this.choose(this.entries[0] ?? null);
  }

  /**
   * The change that saves what was just written.
   * @param {Entry} entry
   * @param {Content | null} previous
   * @param {import("./outbox.js").Change["list"]} list
   * @returns {import("./outbox.js").Change}
   */
  changeFor(entry, previous, list) {
    const { address, subject, version, content, span } = entry;
    const edit = { ...address, version: version - 1, content };
    return {
      path: this.path,
      about: `“${this.summary.slice(span)}”`,
      list,
      subject,
      edit,
      previous,
    };
  }

  /** @type {(address: object, span: Span) => void} */
  #add(address, span) {
    this.#entries.push(new Entry({ address, span }));
    this.choose(this.#entries.at(-1));
  }
}

/** @type {(a: Content | null, b: Content | null) => boolean} */
function same(a, b) {
  if (!a || !b) return a === b;
  return Object.keys(b).every((key) => JSON.stringify(a[key] ?? null) === JSON.stringify(b[key]));
}
