/** The practice round: the labelling editor, with the known answer and its reason after each. */
import { persistently, request } from "../workbench/api.js";
import { Editor } from "../workbench/editor.js";
import { byId, say, write } from "../workbench/dom.js";
import { Evidence } from "../workbench/evidence.js";
import { advice } from "../workbench/saving.js";
import { inWords } from "../workbench/scheme.js";
import { Entry, Item } from "../workbench/item.js";

const editor = new Editor({ answered: () => {}, draw, commands: { proceed } });
const exercises = await patiently("GET");
const score = { right: 0, asked: 0 };
let index = Math.max(
  0,
  exercises.findIndex(({ done }) => !done),
);
begin();

function begin() {
  const { questions, ...texts } = exercises[index];
  const entries = questions.map(({ span, known }, n) =>
    Object.assign(new Entry({ address: { entity: n + 1 }, span }), { known }),
  );
  editor.show(new Item({ ...texts, entries, evidence: new Evidence(async () => questions) }));
  Object.assign(byId("progress"), { max: exercises.length, value: index });
  write("progress-text", `Practice ${index + 1} of ${exercises.length}`);
}

/** @param {Item} item */
function draw({ current }) {
  const { content, known } = current ?? {};
  byId("feedback").hidden = Boolean(current) && !content;
  byId("entity-questions").inert = Boolean(content); // The first answer stands.
  if (!content) return;
  const right = inWords(content) === inWords(known);
  byId("feedback").className = `notice ${right ? "good" : "warning"}`;
  write("feedback-title", `${right ? "Right" : "The known answer is"}: ${inWords(known)}.`);
  write("feedback-reason", known.note);
}

async function proceed() {
  const { item } = editor;
  if (item.nextOpen()) return item.choose(item.nextOpen());
  editor.showWaiting("Saving…");
  const answers = item.entries.map(({ content }) => content);
  try {
    await patiently("POST", { exercise: exercises[index].key, answers });
  } catch (error) {
    say(error.message);
  }
  score.right += item.entries.filter(
    ({ content, known }) => inWords(content) === inWords(known),
  ).length;
  score.asked += answers.length;
  if (++index < exercises.length) return begin();
  byId("progress").value = index;
  write("score", `You gave the known answer for ${score.right} of ${score.asked} entities.`);
  editor.showMessage("practised");
}

/** @type {(method: string, body?: object) => Promise<any>} */
function patiently(method, body) {
  return persistently(
    () => request(method, "practice/", body),
    (error) => editor.showWaiting(...advice(error)),
  );
}
