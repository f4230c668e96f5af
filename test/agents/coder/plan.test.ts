import { expect, test } from "vitest";
import { as, call, FILES, NO_SANDBOX, plan, SOURCE, stop, work } from "./bench.ts";

const QUESTION = { triage: { kind: "question", risk: "high" } } as const;
const QUICK = { workshop: { commands: NO_SANDBOX } };
const reference = { path: SOURCE, from: 2, to: 2, quote: "return Math.floor(items / size);", shows: "the rounding" };
const answer = (fields: object = {}, text = "It rounds down, in `pageCount`.") => ({
  found: true,
  paragraphs: [text],
  references: [{ ...reference, ...fields }],
});

test("a question is answered with references, by a model that cannot write", async () => {
  const { outcome, conversations } = await work(
    { answer: [answer({}, `See ${SOURCE}:2, not db.example.com:5432.`)] },
    QUESTION,
  );
  expect(as("answered", outcome).report).toMatch(/\n\nAt commit `[\da-f]{12}`:\n\n- `src\/pages.js:2`: the rounding$/);
  expect(conversations.answer?.tools).toEqual([
    "search",
    "files",
    "outline",
    "read",
    "definition",
    "callers",
    "related",
    "similar",
  ]);
});

test.each([
  [answer({ path: "src/page.js" }), "There is no text file src/page.js"],
  [answer({ from: 4, to: 5 }), "has no lines 4 to 5: it has 4"],
  [answer({ from: 1, to: 1 }), "Line 2 does."],
  [answer({ quote: "Math.ceil" }), "No line does."],
  [answer({}, `See \`${SOURCE}:40\`.`), "has no lines 40 to 40"],
  [answer({}, "See paging.js:1."), "There is no text file paging.js"],
  [{ ...answer(), references: [] }, "Give the references"],
])("a wrong reference goes back to the model: %#", async (wrong, complaint) => {
  const { conversations } = await work({ answer: [wrong, answer()] }, QUESTION);
  expect(conversations.answer?.heard[0]).toContain(complaint);
});

test("references that stay wrong are never posted as an answer", async () => {
  const { outcome } = await work({ answer: Array(3).fill(answer({ from: 9, to: 9 })) }, QUESTION);
  expect(outcome.status).toBe("failed");
});

test.each([
  ["only-a-question", "answered", "It rounds down"],
  ["unclear", "needs-answer", "1. Is an empty list one page?"],
  ["already-done", "unchanged", "No change is needed. Why."],
  ["needs-a-person", "declined", "This ticket needs a person."],
  ["stuck", "failed", "No change was pushed. The model gave up: Why."],
])("the model may stop with the reason %s", async (reason, status, words) => {
  const coder = [stop(reason, { questions: ["Is an empty list one page?"] })];
  const { outcome } = await work({ coder, answer: [answer()] }, QUICK);
  expect(outcome).toEqual({ status, report: expect.stringContaining(words) });
});

test("a plan's files are checked before anyone sees it", async () => {
  const files = [
    { path: "src/none.js", action: "edit" },
    { path: SOURCE, action: "create" },
    { path: "Jenkinsfile", action: "create" },
  ];
  const outside = [{ path: "/etc/x", action: "create" }];
  const { heard } = await work([plan({ files }), plan({ files: outside }), plan({ risk: "high" })], QUICK);
  expect(heard.join("\n")).toMatch(/does not exist.*exists already.*configures CI.*outside the repository/s);
});

test("a folder narrows the shortlist and the search, and earlier questions are shown", async () => {
  const files = { ...FILES, "src2/pages.js": FILES[SOURCE] };
  const steps = [
    call("search", { text: "floor" }),
    call("search", { text: "floor", under: "." }),
    plan({ risk: "high" }),
  ];
  const { material, heard } = await work(steps, { ...QUICK, files, folder: "./src", asked: ["Which list?"] });
  expect(material).toContain(`${SOURCE} (4 lines)`);
  expect(material).toContain("Which list?");
  expect([material, ...heard].map((text) => text.includes("src2/"))).toEqual([false, false, true]);
});

test("a missing folder or model is refused with the cause", async () => {
  await expect(work({}, { folder: "web" })).rejects.toThrow("The repository has no folder web.");
  expect(as("declined", (await work({}, { model: undefined })).outcome).report).toContain("needs a language model");
});
