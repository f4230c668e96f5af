import { blocks, link, literal, type Markdown } from "../domain/markdown.ts";
import type { Notifier } from "../domain/notifier.ts";
import type { Job } from "./job.ts";

export const RETRY_LABEL = "aea-retry";

const TO_RETRY = `add the label \`${RETRY_LABEL}\``;

export function statusMark(job: Pick<Job, "ticket" | "attempt">): string {
  return `status:${job.ticket}:${job.attempt}`;
}

/** The job's one comment on the ticket. */
export function statusOf(job: Job): Markdown {
  const pull = job.pull && link(`Pull request ${job.pull.number}`, job.pull.url);
  const where = pull && `${pull} in ${literal(job.repo ?? "")}`;
  switch (job.state) {
    case "received":
    case "working":
      return pull ? `${where} is being brought up to date with this ticket.` : "Working on this ticket.";
    case "in-review":
    case "revising":
      return blocks(`${where} is open for review.`, job.concerns.ticket, job.concerns.ci, job.note);
    case "paused":
      return blocks(`**Stopped.** ${job.note}`, `${pull ? `${where} stays open. ` : ""}To go on, ${TO_RETRY}.`);
    case "merged":
      return blocks(`${where} was merged.`, job.note);
    case "closed":
      return `${where} was closed without being merged. To start again, ${TO_RETRY}.`;
    case "declined":
      return blocks("**Not taken on.**", job.note, `To have it looked at again, ${TO_RETRY}.`);
    case "failed":
      return blocks("**Failed. No pull request was opened.**", job.note, `To try again, ${TO_RETRY}.`);
    default:
      return job.note;
  }
}

type Notice = Parameters<Notifier>[0];

/** What the team's chat should have heard about a job in this state. */
export function noticesOf(job: Job): Notice[] {
  const { ticket, state, pull, note, concerns } = job;
  const waits = ["awaiting-repo", "awaiting-answer", "awaiting-approval", "paused"].includes(state);
  const needs = [waits ? note : undefined, concerns.ticket, concerns.ci].filter((why) => why !== undefined);
  return [
    ...(pull ? [{ headline: `${ticket}: pull request ${pull.number} is open in ${job.repo}`, url: pull.url }] : []),
    ...(state === "failed" ? [{ headline: `${ticket} failed`, detail: note }] : []),
    ...needs.map((detail) => ({ headline: `${ticket} needs a person`, detail, url: pull?.url })),
  ];
}
