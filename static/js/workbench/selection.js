/** From the reader's selection, or from typed words, to a span. */
import { byId, write } from "./dom.js";

/**
 * The selected part of a text. The container's text nodes must be that text and nothing else.
 * @param {HTMLElement} container
 * @param {import("./text.js").Text} text
 */
export function selectedSpan(container, text) {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.getRangeAt(0).intersectsNode(container)) return null;
  const range = selection.getRangeAt(0);
  const unitsBefore = (node, offset, otherwise) => {
    if (!container.contains(node)) return otherwise;
    const before = new Range();
    before.setStart(container, 0);
    before.setEnd(node, offset);
    return before.toString().length;
  };
  return text.wordsBetween(
    unitsBefore(range.startContainer, range.startOffset, 0),
    unitsBefore(range.endContainer, range.endOffset, text.string.length),
  );
}

/**
 * Gives `use` the words selected in the summary or, for those with no mouse, asks for them.
 * @param {import("./item.js").Item} item
 * @param {{title: string, initial?: string}} prompt
 * @param {(span: import("./text.js").Span) => void} use
 */
export function withSummaryWords(item, { title, initial = "" }, use) {
  const selected = selectedSpan(byId("summary"), item.summary);
  endSelection();
  if (selected) return use(selected);
  write("words-title", title);
  write("words-summary", item.summary.string);
  write("words-error", "");
  byId("words").value = initial;
  byId("words-form").onsubmit = (event) => {
    event.preventDefault();
    const distance = (span) => Math.abs(span.start - (item.current?.span.start ?? 0));
    const [nearest] = item.summary
      .find(byId("words").value)
      .sort((a, b) => distance(a) - distance(b));
    if (!nearest) return write("words-error", "The summary doesn't have these words.");
    byId("words-dialog").close();
    use(nearest);
  };
  byId("words-dialog").showModal();
}

/** Also takes the focus off the text, so that the keys are the page's again. */
export function endSelection() {
  getSelection().removeAllRanges();
  if (document.activeElement.matches("[role=group]")) document.activeElement.blur();
}
