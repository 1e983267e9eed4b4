/** The places in the source that the server suggests for each span of one summary. */
import { spanName } from "./text.js";

/**
 * @typedef {import("./text.js").Span} Span
 * @typedef {Span & {kind: string, title?: string}} Place
 * @typedef {{span: Span, places: Place[]}} Found
 */

const SPANS_A_REQUEST = 8;

export class Evidence {
  /** @type {Map<string, Place[]>} */
  #places = new Map();
  /** @type {Set<string>} */
  #asked = new Set();
  #fetch;
  onFound = () => {};

  /** @param {(spans: string) => Promise<Found[]>} fetch */
  constructor(fetch) {
    this.#fetch = fetch;
  }

  /**
   * @param {Span} span
   * @returns {Place[] | undefined} Undefined until they have come.
   */
  of(span) {
    return this.#places.get(spanName(span));
  }

  /**
   * Fetches ahead of the reader, a few at a time so that the first come quickly.
   * @param {Span[]} spans In the order in which they will be needed.
   */
  async prepare(spans) {
    const names = [...new Set(spans.map(spanName))];
    if (names.slice(0, SPANS_A_REQUEST).every((name) => this.#asked.has(name))) return;
    const wanted = names.filter((name) => !this.#asked.has(name)).slice(0, SPANS_A_REQUEST);
    for (const name of wanted) this.#asked.add(name);
    const found = await this.#fetch(wanted.join(",")).catch(() => null);
    if (!found) return wanted.forEach((name) => this.#asked.delete(name)); // The next key tries again.
    for (const { span, places } of found) this.#places.set(spanName(span), places);
    this.onFound();
  }
}
