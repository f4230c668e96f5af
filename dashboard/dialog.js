import { messageOf } from "./api.js";
import { byId, h, paint } from "./dom.js";
import { problem, valuesOf } from "./parts.js";

const SAID_FOR_MS = 6000;

/**
 * Asks before acting. A refusal is shown in the dialog, which stays open, or on the page if the dialog was closed meanwhile.
 * @param {object} question
 * @param {string} question.title
 * @param {Content} question.content
 * @param {string} question.verb
 * @param {(values: Record<string, string>) => Promise<string>} question.act Returns what to say afterwards.
 */
export function confirmThen({ title, content, verb, act }) {
  const result = h("div");
  const go = h("button", { class: "primary" }, verb);
  const back = h("button", { type: "button", onclick: () => dialog.close() }, "Back");
  const buttons = h("div", { class: "buttons" }, back, go);
  const form = h("form", { onsubmit: submit }, h("h2", { id: "question" }, title), content, result, buttons);
  const dialog = h("dialog", { "aria-labelledby": "question", onclose: () => dialog.remove() }, form);

  /** @param {Event} event */
  async function submit(event) {
    const values = valuesOf(event);
    // A disabled button would drop the keyboard's focus.
    if (go.ariaDisabled) return;
    go.ariaDisabled = "true";
    paint(result, undefined);
    try {
      say(await act(values));
      dialog.close();
    } catch (error) {
      if (dialog.open) paint(result, problem(error));
      else showFailure(title, error);
    }
    go.ariaDisabled = null;
    dispatchEvent(new Event("acted"));
  }

  document.body.append(dialog);
  dialog.showModal();
}

/** It stays, on every page, until it is dismissed. @type {(title: string, error: unknown) => void} */
export function showFailure(title, error) {
  const what = h("p", {}, h("strong", {}, `“${title}” failed. `), messageOf(error));
  const dismiss = h("button", { type: "button", onclick: () => failure.remove() }, "Dismiss");
  const failure = h("div", { class: "callout bad", role: "alert" }, what, dismiss);
  byId("failures").append(failure);
}

/** @param {string} sentence */
function say(sentence) {
  const words = h("span", {}, sentence);
  byId("said").replaceChildren(words);
  setTimeout(() => words.remove(), SAID_FOR_MS);
}
