// The part of GitHub's API that Gitea copies.
import { z } from "zod";
import type { Comment, CommentDraft } from "../../domain/comment.ts";
import { defuse } from "../../domain/defuse.ts";
import { Refusal } from "../../domain/errors.ts";
import type { CiRun, Forge, GitRemote, PullRequest, Thread } from "../../domain/forge.ts";
import { link } from "../../domain/markdown.ts";
import type { Person } from "../../domain/person.ts";
import { incoming, outgoing } from "../forge-text/body.ts";
import { unless } from "../http/client.ts";

export type ThreadMethods = "threads" | "comment" | "deleteComment" | "resolve";
export type CiMethods = "ciRuns" | "ciLog" | "rerun";
export type PullMethods = Exclude<keyof Forge, "remote" | ThreadMethods | CiMethods>;

export interface RepositoryName {
  readonly owner: string;
  readonly repo: string;
}

export function parseRepositoryName(name: string): RepositoryName {
  const [, owner, repo] = /^(\w[\w.-]*)\/(?!\.+$)([\w.-]+)$/.exec(name) ?? [];
  if (!owner || !repo) throw new Refusal(`"${name}" is not a repository's name. Write it as OWNER/NAME.`);
  return { owner, repo };
}

export function gitRemote(webUrl: string, user: string, token: string): GitRemote {
  return { url: `${webUrl}.git`, authorization: `Basic ${Buffer.from(`${user}:${token}`).toString("base64")}` };
}

/** The login of our own account. */
export type Self = () => Promise<string>;

/** Asks once, unless that fails. */
export function remembered<T>(ask: () => Promise<T>): () => Promise<T> {
  let answer: Promise<T> | undefined;
  return () => {
    answer ??= ask().catch((error) => {
      answer = undefined;
      throw error;
    });
    return answer;
  };
}

export const Time = z.iso.datetime({ offset: true }).transform((time) => new Date(time).toISOString());

/** Null for a deleted account. */
export const Account = z.object({ login: z.string(), type: z.string().optional() }).nullable();

export function personOf(account: z.infer<typeof Account>, self: string): Person {
  const login = account?.login ?? "ghost";
  const otherKind = account?.type === "Bot" ? "bot" : "person";
  return { id: login, name: login, kind: login.toLowerCase() === self.toLowerCase() ? "self" : otherKind };
}

const PullEnd = z.object({ ref: z.string(), sha: z.string(), repo: z.object({ id: z.number() }).nullable() });

export const Pull = z.object({
  number: z.number(),
  html_url: z.string(),
  title: z.string(),
  state: z.enum(["open", "closed"]),
  merged_at: z.string().nullable(),
  draft: z.boolean().default(false),
  user: Account,
  head: PullEnd,
  base: PullEnd,
});

export function pullOf(pull: z.infer<typeof Pull>, self: string): PullRequest {
  return {
    number: pull.number,
    url: pull.html_url,
    state: pull.merged_at ? "merged" : pull.state,
    draft: pull.draft,
    author: personOf(pull.user, self),
    branch: pull.head.ref,
    base: pull.base.ref,
  };
}

/** A fork can have a branch of the same name. */
export function isFromBranch(pull: z.infer<typeof Pull>, branch: string): boolean {
  return pull.head.ref === branch && pull.head.repo?.id === pull.base.repo?.id;
}

export function titleOf(text: string, limit: number): string {
  const characters = [...defuse(text.replace(/\s+/g, " ").trim())];
  return characters.length > limit ? `${characters.slice(0, limit - 1).join("")}…` : characters.join("");
}

/** One bad name fails a whole request, so each is asked for alone. A reviewer is a login or `ORGANISATION/TEAM`. */
export async function refusedAmong(
  reviewers: readonly string[],
  ask: (asked: { reviewers?: string[]; team_reviewers?: string[] }) => Promise<boolean>,
): Promise<{ refused: string[] }> {
  const refused: string[] = [];
  for (const reviewer of reviewers) {
    const [login = "", team] = reviewer.replace(/^@/, "").toLowerCase().split("/");
    if (!(await ask(team ? { team_reviewers: [team] } : { reviewers: [login] }))) refused.push(reviewer);
  }
  return { refused };
}

const Access = z.object({ permission: z.string() });

/** 404 means that there is no such account, and 403 that we may not ask. Anyone has `read` on a public repository. */
export function grantsWrite(
  ask: (schema: typeof Access) => Promise<z.infer<typeof Access>>,
): Promise<boolean | undefined> {
  const answer = unless([404], ask(Access));
  return unless(
    [403],
    answer.then((access) => ["owner", "admin", "write"].includes(access?.permission ?? "")),
  );
}

export const Remark = z.object({ id: z.number(), user: Account, body: z.string(), created_at: Time, updated_at: Time });

/** Each kind of comment is numbered on its own, so its id carries the kind. */
export function commentOf(kind: Thread["kind"], remark: z.infer<typeof Remark>, self: string): Comment {
  const author = personOf(remark.user, self);
  const { body, mark } = incoming(remark.body);
  const comment = { id: `${kind}-${remark.id}`, author, body, at: remark.updated_at };
  return author.kind === "self" && mark ? { ...comment, mark } : comment;
}

export function parseCommentId(id: string): { kind: string; number: number } {
  const [, kind, number] = /^(inline|review|conversation)-(\d+)$/.exec(id) ?? [];
  if (!kind) throw new Refusal(`"${id}" is not the id of a comment on this forge.`);
  return { kind, number: Number(number) };
}

/** A thread, and when it began. */
export type DatedThread = readonly [began: string, thread: Thread];

export function conversationThread(remark: z.infer<typeof Remark>, self: string): DatedThread {
  const comment = commentOf("conversation", remark, self);
  return [remark.created_at, { id: comment.id, kind: "conversation", resolved: false, comments: [comment] }];
}

/** A review with no words of its own is no thread. Every reply and lone comment makes such a review. */
export function reviewThreads(
  review: { id: number; user: z.infer<typeof Account>; body: string; at: string },
  standing: Pick<Thread, "verdict" | "resolved">,
  self: string,
): DatedThread[] {
  const comment = commentOf("review", { ...review, created_at: review.at, updated_at: review.at }, self);
  if (!comment.body.trim()) return [];
  return [[review.at, { id: comment.id, kind: "review", ...standing, comments: [comment] }]];
}

export function oldestFirst(threads: readonly DatedThread[]): Thread[] {
  return threads.toSorted(([one], [other]) => one.localeCompare(other)).map(([, thread]) => thread);
}

/** A comment that answers a thread from outside it begins with a link to that thread. */
export function commentText(
  { body, mark }: CommentDraft,
  limit: number,
  answers?: { thread: Thread; url: string },
): string {
  if (!answers) return outgoing(body, { limit, mark });
  const { kind, comments } = answers.thread;
  const what = `${comments[0]?.author.name}'s ${kind === "review" ? "review" : "comment"}`;
  const reference = `In reply to ${link(what, answers.url)}:\n\n`;
  return reference + outgoing(body, { limit: limit - reference.length, mark });
}

export const STATUS_STATES: Readonly<Record<string, CiRun["state"]>> = {
  pending: "pending",
  success: "passed",
  failure: "failed",
  error: "failed",
};

export function newestOfEach<T extends { id: number }>(items: readonly T[], keyOf: (item: T) => string): T[] {
  const oldestFirst = items.toSorted((one, other) => one.id - other.id);
  return [...new Map(oldestFirst.map((item) => [keyOf(item), item])).values()];
}

const WORST_FIRST: readonly CiRun["state"][] = ["failed", "pending", "cancelled", "passed"];

/** One job often runs twice on a commit, for the push and for the pull request. A pass must not hide a failure. */
export function worstOfEachName(runs: readonly CiRun[]): CiRun[] {
  const worstLast = runs.toSorted((one, other) => WORST_FIRST.indexOf(other.state) - WORST_FIRST.indexOf(one.state));
  return [...new Map(worstLast.map((run) => [run.name, run])).values()];
}
