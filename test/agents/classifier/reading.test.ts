import { describe, expect, it } from "vitest";
import { parseApprovalDecision } from "../../../src/agents/classifier/approval.ts";
import { isMeantForAea } from "../../../src/agents/classifier/handover.ts";
import { detectTicketLanguage } from "../../../src/domain/language.ts";
import { fillTitleTemplate } from "../../../src/jobs/changes/naming.ts";
import { parseCommentCommand } from "../../../src/jobs/lifecycle/comment-commands.ts";
import { resolveFolder } from "../../../src/jobs/target.ts";

describe("a comment on a plan", () => {
  it.each([
    "approve",
    "APPROVE!",
    " Approved. ",
    "**approve** 👍",
    "`approve`",
    "@aea, approve",
    "approve :thumbsup:",
    "승인합니다.",
  ])("%j approves", (body) => expect(parseApprovalDecision(body)).toBe("approve"));
  it.each(["reject", "Rejected…", "반려"])("%j rejects", (body) => expect(parseApprovalDecision(body)).toBe("reject"));
  it.each([
    "I do not approve",
    "approve, but keep the old column",
    "> approve",
    "~~approve~~",
    "disapprove",
    "approve reject",
  ])("%j is a reply", (body) => expect(parseApprovalDecision(body)).toBeUndefined());
});

it.each([
  ["@aea retry", "retry"],
  ["@AEA: Stop!", "stop"],
  ["@aea please explain\n\nI do not see why.", "explain"],
  ["@aea retry\r\nThe recipe is mended.", "retry"],
  ["@aea stop padding the last band", undefined],
  ["> @aea stop", undefined],
  ["You can write `@aea retry`.", undefined],
  ["@aearetry", undefined],
])("the command in %j is %s", (body, command) => expect(parseCommentCommand(body)).toBe(command));

it.each([
  ["every", {}, true],
  ["every", { status: { started: true } }, false],
  ["every", { status: { started: true }, comments: [{ mark: "status:A-1:1" }] }, true],
  ["every", { status: { started: true }, labels: ["repo:a/b"] }, true],
  ["every", { status: { started: true, done: true }, labels: ["repo:a/b"] }, false],
  ["every", { status: { started: true, done: true }, labels: ["AEA-Retry"] }, true],
  ["chosen", {}, false],
  ["chosen", { labels: ["AEA"] }, true],
  ["chosen", { assignee: { kind: "person" } }, false],
  ["chosen", { assignee: { kind: "self" } }, true],
])("with takes: %s, the ticket %j gets a job: %s", (takes, ticket, taken) => {
  expect(isMeantForAea({ labels: [], comments: [], ...ticket }, { takes, label: "aea" })).toBe(taken);
});

it.each([
  [["path:src/db/"], undefined, "src/db"],
  [["Path:.\\src\\db"], "lib", "src/db"],
  [[], "lib/", "lib"],
  [["path:/"], "lib", undefined],
])("the labels %j and the default folder %s give the folder %s", (labels, usual, folder) =>
  expect(resolveFolder({ labels }, usual)).toBe(folder),
);

it.each([
  ["Civil 철골 재질 DB 추가 (RU)", "Standard: SP 16", "ko"],
  ["NullPointerException in Parser", "빈 파일을 열면 죽습니다.", "ko"],
  ["The label 기본 강종 is cut off in the dialog", "It happens at high DPI.", "en"],
])("%j is in the language that its author wrote", (summary, description, language) => {
  expect(detectTicketLanguage({ summary, description })).toBe(language);
});

it("puts a ticket's text into a title as one line that triggers nothing", () => {
  const title = fillTitleTemplate("[{key}] {title}", "MAT-1", "{key} $& closes #1\n\n@everyone");
  expect(title.replaceAll("\u200b", "|")).toMatch(/^\[MAT-1\] \{key\} \$& closes #\|1 @\|everyone$/);
});
