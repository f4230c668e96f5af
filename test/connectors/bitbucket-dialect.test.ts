import { expect, test } from "vitest";
import { readComment } from "../../src/connectors/bitbucket-dialect/comments.ts";
import { jobName } from "../../src/connectors/bitbucket-dialect/job-name.ts";

test.each([
  ["Pipeline #4 for aea/MAT-1", undefined, "Pipeline"],
  ["team » solver » main #22", "refs/heads/main", "team » solver"],
  ["team » solver » PR-7 #1", undefined, "team » solver"],
  ["team » lint #3", "main", "team » lint"],
  ["main", "main", "main"],
])("the status %s on %s is of the job %s", (status, branch, job) => {
  expect(jobName(status, branch)).toBe(job);
});

test.each([
  ["@AEA-bot stop.", "@aea stop."],
  ["Thanks, @aea-bot.", "Thanks, @aea."],
  ["@aea-bot2 kim@aea-bot", "@aea-bot2 kim@aea-bot"],
  ["```suggestion\n// @aea-bot\n```", "```suggestion\n// @aea-bot\n```"],
])("%j reads as %j", (body, expected) => {
  const author = { id: "kim", name: "Kim", kind: "person" } as const;
  expect(readComment({ id: "1", author, body, at: "" }, ["aea-bot"]).body).toBe(expected);
});
