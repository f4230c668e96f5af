import { bulletList, escapeMarkdown, inlineCode, joinBlocks, type Markdown } from "../../base/markdown/markdown.ts";
import { translatorIn } from "../../domain/language.ts";
import type { Person } from "../../domain/person.ts";
import { type Job, recordAction, roundsUsed } from "../job.ts";
import type { Services } from "../services.ts";
import { renderStatusComment } from "./status-text.ts";

const COMMANDS = ["retry", "stop", "explain"] as const;
export type CommentCommand = (typeof COMMANDS)[number];

/**
 * Returns the `@aea` command in a comment, if it has one. A command is a comment's first line, and all of that line. So
 * a quotation of one is none, and neither is "@aea stop padding the last band".
 */
export function parseCommentCommand(body: Markdown): CommentCommand | undefined {
  const [line = ""] = body.trim().slice(0, 80).split("\n");
  const word = /^\\?@aea[\s,:]+(?:please )?(\w+)(?:,? please)?[\s\\.!]*$/i.exec(line)?.[1]?.toLowerCase();
  return COMMANDS.find((command) => command === word);
}

/** Returns the change to a job that someone has asked to stop. */
export function pausedBy(job: Pick<Job, "language" | "actions">, { name }: Pick<Person, "name">): Partial<Job> {
  const note = translatorIn(job.language)({
    en: `${escapeMarkdown(name)} asked for that.`,
    ko: `${escapeMarkdown(name)} 님의 요청입니다.`,
  });
  return { state: "paused", note, ...recordAction(job, "cancel", name) };
}

/** Writes the answer to `@aea explain`, from the stored records alone. */
export async function explainJob(services: Services, job: Job): Promise<Markdown> {
  const routed = await services.store.records.classification(job.id);
  // The classifier may have read private sources in a briefing.
  const mayTellWhy = services.policy.context.projects.length === 0;
  const checks = job.work?.gate.checks.map(
    ({ name, result }) => `${escapeMarkdown(name)} ${result.replaceAll("-", " ")}`,
  );

  const facts = [
    routed &&
      job.expert &&
      `Given to ${inlineCode(job.expert)}, with confidence ${routed.confidence}${mayTellWhy ? `: ${escapeMarkdown(routed.reason)}` : "."}`,
    job.plan?.approvedBy && `The plan was approved by ${escapeMarkdown(job.plan.approvedBy)}.`,
    job.branch && `Branch ${inlineCode(job.branch)}, into ${inlineCode(job.base ?? "")}.`,
    checks && `Checks on the last commit: ${checks.join(", ")}.`,
    ...job.review.rounds.map(({ summary }, index) => `Revision ${index + 1}: ${summary}`),
    job.pull && `${roundsUsed(job)} of ${services.policy.review.maxRounds} rounds are used.`,
  ];
  return joinBlocks(renderStatusComment(job), bulletList(facts.filter((fact) => typeof fact === "string")));
}
