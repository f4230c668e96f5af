import { expect, it } from "vitest";
import { validateThreadAnswers } from "../../../src/agents/reviewer/answer-threads.ts";
import { findWhoAskedFor } from "../../../src/agents/reviewer/answers.ts";
import { looksFlaky } from "../../../src/agents/reviewer/ci/fix-failure.ts";
import { parseSuggestions } from "../../../src/agents/reviewer/suggestions.ts";

it.each([
  ["Like so:\n```suggestion\n\tint x;\n\tint y;\n```", ["\tint x;\n\tint y;\n"]],
  ["```suggestion\r\n\tint x; \r\n```\r\n", ["\tint x; \n"]],
  ["```suggestion\n```", [""]],
  ["```suggestion\n\n```", ["\n"]],
  ["````suggestion\n```js\n````", ["```js\n"]],
  ["> ```suggestion\n> int x;\n> ```\n\nI disagree.", []],
  ["```cpp\nint x;\n```", []],
])("%j suggests %j", (body, texts) => expect(parseSuggestions(body)).toEqual(texts));

it.each([
  ["npm error code ECONNRESET", true],
  ["The runner has received a shutdown signal.", true],
  ["a.cpp:3:1: error: expected ';'\nConnection reset by peer", false],
  ["MatlDB.cpp(3): error C2065: undeclared\n503 Service Unavailable", false],
  ["expected 3, got 4", false],
])("%j looks flaky: %s", (log, flaky) => expect(looksFlaky(log)).toBe(flaky));

const edit = { path: "a", action: "replace" };
it.each([
  [[{ thread: 1 }, { thread: 1 }], 2, "exactly one answer"],
  [[{ thread: 1, modifications: [edit] }], 1, "must modify nothing"],
  [[{ thread: 1, action: "changed" }], 1, "nothing is modified"],
  [[{ thread: 1, reply: " " }], 1, "needs a reply"],
])("the answers %j go back to the model", (answers, threads, words) => {
  const given = answers.map((answer) => ({ action: "answered", reply: "Yes.", modifications: [], ...answer }));
  expect(validateThreadAnswers(given, threads, false)).toContain(words);
});

it("names the reviewer whose edit holds a value, and not the others of the round", () => {
  const by = (name, path, text) => ({
    thread: { fresh: [{ author: { name }, body: name === "Third" ? "Make it 410." : "" }] },
    action: "changed",
    written: [{ path, text }],
  });
  const answers = [by("First", "a.cpp", "// note"), by("Second", "a.cpp", "380.0"), by("Third", "b.cpp", "380.0")];
  expect(findWhoAskedFor(answers, { path: "a.cpp", inCode: "380 N/mm²" })).toEqual(["Second"]);
  expect(findWhoAskedFor(answers, { path: "a.cpp", inCode: "410" })).toEqual(["Third"]);
  expect(findWhoAskedFor(answers, { path: "a.cpp", inCode: "not found" })).toEqual(["First", "Second"]);
});
