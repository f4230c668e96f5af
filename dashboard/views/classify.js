import { send } from "../api.js";
import { h, island, paint } from "../dom.js";
import { percent } from "../format.js";
import { markdown } from "../markdown.js";
import { badge, empty, facts, field, heading, loading, problem, valuesOf } from "../parts.js";

/** @type {Record<Trial["outcome"], [string, Tone]>} */
const OUTCOMES = {
  routed: ["Taken on", "good"],
  "needs-answer": ["Questions first", "waiting"],
  declined: ["Not taken on", "plain"],
};

/** @type {View} */
export async function classify({ installation: { repositories } }) {
  const content =
    repositories.length > 0
      ? island(repositories.join(), (element) => paint(element, trialForm(repositories)))
      : empty("No repository is served", "A ticket is classified against the code of a repository in aea.yaml.");
  return { title: "Try a classification", content: [heading("Try a classification"), content] };
}

/** @param {string[]} repositories */
function trialForm(repositories) {
  const hint = h(
    "p",
    { class: "muted" },
    "See what AEA would do with a ticket. No job is made, and Jira hears nothing.",
  );
  const result = h("section", { class: "card", "aria-live": "polite" }, hint);
  const go = h("button", { class: "primary" }, "Classify");

  /** @param {Event} event */
  async function onsubmit(event) {
    const values = valuesOf(event);
    if (go.ariaDisabled) return;
    go.ariaDisabled = "true";
    paint(result, loading());
    paint(result, await send("POST", "api/classifications", values).then(verdict, problem));
    go.ariaDisabled = null;
  }

  const form = h(
    "form",
    { class: "card", onsubmit },
    field(
      "Repository",
      h(
        "select",
        { name: "repo" },
        repositories.map((name) => h("option", {}, name)),
      ),
    ),
    field("Summary", h("input", { name: "summary", required: true, maxlength: 255, autocomplete: "off" })),
    field("Description, in Markdown", h("textarea", { name: "description", rows: 10 })),
    h("div", { class: "buttons" }, go),
  );
  return h("div", { class: "halves" }, form, result);
}

/** @param {Trial} trial */
function verdict({ outcome, expert, confidence, method, verdict, kind, risk, reason, report }) {
  const by = { claim: "The expert's own match, with no model", model: "The model", none: undefined }[method];
  return [
    facts({
      Outcome: badge(...OUTCOMES[outcome]),
      Expert: expert,
      Confidence: percent(confidence),
      "Decided by": by,
      Verdict: verdict?.toLowerCase(),
      Kind: kind,
      Risk: risk,
      Reason: reason,
    }),
    report && h("div", { class: "callout" }, h("h2", {}, "Jira would be told"), markdown(report)),
  ];
}
