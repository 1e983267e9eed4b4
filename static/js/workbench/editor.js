/** The summary, the questions and the source together, with the commands that every page has. */
import { bindCommands } from "./commands.js";
import { byId, say } from "./dom.js";
import { Panel } from "./panel.js";
import { settings } from "./scheme.js";
import { endSelection, selectedSpan, withSummaryWords } from "./selection.js";
import { SourceView } from "./source-view.js";
import { SummaryView } from "./summary-view.js";
import { spanName } from "./text.js";

/**
 * @typedef {import("./item.js").Item} Item
 * @typedef {import("./item.js").Entry} Entry
 *
 * @typedef {object} Page What differs between labelling, practice and adjudication.
 * @property {import("./commands.js").Commands} commands
 * @property {(item: Item) => void} answered The current entry has its whole answer.
 * @property {(item: Item) => void} draw
 * @property {(item: Item, entry: Entry) => void} [returnTo] After an undo, from wherever they are.
 */

const HABIT_MS = 600;

export class Editor {
  /** @type {Item | null} */
  item = null;
  source = new SourceView();
  #summary = new SummaryView((entry) => this.show(this.item, entry));
  #panel = new Panel(() => this.draw());
  #page;
  /** @type {(() => void)[]} */
  #undoable = [];
  #undoing = false;
  #implied = { usage: "", at: 0 };

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    bindCommands({ ...this.#answerCommands(), ...this.#otherCommands(), ...page.commands }, () =>
      this.draw(),
    );
    // With a mouse, selecting is enough. A finger adjusts its selection, and then uses the button.
    byId("source").addEventListener("pointerdown", ({ pointerType }) => {
      if (pointerType !== "mouse" || !byId("attach")) return;
      addEventListener("mouseup", () => this.#attachSelection(), { once: true });
    });
    addEventListener("keydown", (event) => {
      const pages = { PageDown: 1, PageUp: -1, " ": event.shiftKey ? -1 : 1 }[event.key];
      if (pages && event.target === document.body) this.source.scroll(pages);
    });
  }

  /**
   * @param {Item} item
   * @param {Entry | null} [entry]
   */
  show(item, entry = item.current) {
    this.item = item;
    item.choose(entry);
    item.evidence.onFound = () => item === this.item && this.draw();
    this.#showOnly("editor");
    this.draw();
  }

  /**
   * Hides the editor, to show one of the page's messages.
   * @param {string} id
   */
  showMessage(id) {
    this.item = null;
    this.#showOnly(id);
  }

  /** @param {...(Node | string)} why */
  showWaiting(...why) {
    byId("waiting-cause").replaceChildren(...why);
    this.showMessage("waiting");
  }

  draw() {
    const { item } = this;
    if (!item) return;
    const { current, entries, evidence } = item;
    const found = current ? evidence.of(current.words) : [];
    const given = current?.givenPlaces ?? [];
    this.#panel.draw(item);
    this.#page.draw(item);
    this.#summary.draw(item);
    this.source.draw(item, given.length ? [...given, ...(found ?? [])] : found);
    evidence.prepare(entries.slice(entries.indexOf(current)).map((entry) => entry.words));
  }

  /** @param {() => void} undo */
  remember(undo) {
    if (!this.#undoing) this.#undoable.push(undo);
  }

  forget() {
    this.#undoable = [];
  }

  /** @param {import("./item.js").Content} answer */
  answer(answer) {
    this.item.answer(answer);
    this.#page.answered(this.item);
  }

  /** @returns {import("./commands.js").Commands} */
  #answerCommands() {
    return {
      origin: (origin) => {
        this.#implied = { usage: settings.impliedUsage[origin], at: performance.now() };
        if (this.item.giveOrigin(origin, settings.impliedUsage)) this.#page.answered(this.item);
      },
      usage: (usage) => {
        const implied = this.#implied;
        this.#implied = { usage: "", at: 0 };
        // "4, X" by habit must not answer for the entity that came up in between.
        if (implied.usage === usage && performance.now() - implied.at < HABIT_MS) return;
        const { origin } = this.item.current.chosen;
        if (!origin) say("First say where it comes from: keys 1 to 4.");
        else if ((settings.impliedUsage[origin] ?? usage) === usage) this.answer({ origin, usage });
        else say("A hallucination is always incorrect. Change the origin first.");
      },
      status: (status) => this.answer({ status }),
      undo: () => this.#undo(),
    };
  }

  /** @returns {import("./commands.js").Commands} */
  #otherCommands() {
    return {
      step: (steps) => this.item.step(Number(steps)),
      choose: (index) => this.item.choose(this.item.entries[index]),
      stepPlace: (steps) => this.source.step(Number(steps)),
      search: () =>
        this.source.search(
          this.item.current ? this.item.summary.slice(this.item.current.words) : "",
        ),
      note: () => byId("note").focus(),
      clear: (field) => this.#amend({ [field]: null }),
      showAttached: () => this.source.show(this.item.current.details.evidence),
      attach: () => this.#attachSelection() || this.#attach(this.source.place),
      correct: () => this.#correctBoundary(),
    };
  }

  #undo() {
    const entry = this.item?.current;
    if (entry?.pendingOrigin) entry.pendingOrigin = null;
    else if (!this.#undoable.length) say("Nothing to undo.");
    else {
      this.#undoing = true;
      this.#undoable.pop()();
      this.#undoing = false;
    }
  }

  #attachSelection() {
    const span = this.item?.current && selectedSpan(byId("source"), this.item.source);
    if (!span) return false;
    endSelection();
    this.#attach(span);
    return true;
  }

  /** @param {import("./text.js").Span} [span] */
  #attach(span) {
    if (span && this.item.current) this.#amend({ evidence: { start: span.start, end: span.end } });
    else say("Select words in the source first.");
  }

  #correctBoundary() {
    const { current, summary } = this.item;
    if (!current || current.isOwn) return say("Choose one of the tagged entities first.");
    const prompt = { title: "Correct the boundary", initial: summary.slice(current.words) };
    withSummaryWords(this.item, prompt, (span) => {
      this.#amend({ correction: spanName(span) === spanName(current.span) ? null : span });
    });
  }

  /** @param {import("./item.js").Content} details */
  #amend(details) {
    const { item } = this;
    const { current } = item;
    const { content, details: before } = current;
    // What is saved gets undone through the page; a draft never reaches it.
    if (!content) {
      this.remember(() => {
        item.redraft(current, before);
        this.#page.returnTo(item, current);
      });
    }
    item.amend(current, details);
    this.draw();
  }

  /** @param {string} id */
  #showOnly(id) {
    for (const part of document.querySelectorAll("[data-stage]"))
      part.hidden = part.dataset.stage !== id;
  }
}
