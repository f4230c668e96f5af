import { digest } from "../../base/digest.ts";
import { escapeMarkdown, inlineCode } from "../../base/markdown/markdown.ts";
import type { Comment } from "../../domain/comment.ts";
import { ownMarks, type ReviewThread, type ThreadAnchor } from "../../domain/forge.ts";
import type { Person } from "../../domain/person.ts";
import type { JobBranch } from "../../jobs/changes/branch.ts";
import { requireJobField } from "../../jobs/job.ts";
import { parseCommentCommand } from "../../jobs/lifecycle/comment-commands.ts";
import { findDuplicateComments } from "../../jobs/lifecycle/duplicate-comments.ts";
import type { LeasedJob } from "../../jobs/lifecycle/leased-job.ts";
import { type ConfiguredRepo, configuredRepoOf } from "../../jobs/services.ts";
import { hasEnded } from "../../jobs/states.ts";
import { followLines } from "../../workspace/git/follow-lines.ts";
import { readTextIfAny } from "../toolkit/reading-tools.ts";
import { enqueueCommentOnce } from "./outbox.ts";

/** A thread with only AEA's comments and those of authorized people. Nobody else's words reach the model. */
export interface AuthorizedThread extends ReviewThread {
  /** Comments that wait for an answer. */
  readonly fresh: readonly Comment[];
  /** `@aea` commands that the job has not obeyed. */
  readonly commands: readonly Comment[];
}

/** Identifies a comment by its id and its text, so that an edited comment counts as a new one. */
export function commentKeyOf({ id, body }: Comment): string {
  return digest([id, body]).slice(0, 16);
}

/**
 * Reads the pull request's threads, and works out which comments wait for an answer. It also deletes any duplicate of
 * AEA's own comments.
 */
export async function readAuthorizedThreads(leased: LeasedJob): Promise<AuthorizedThread[]> {
  const configured = configuredRepoOf(leased.services, leased.job);
  const { number } = requireJobField(leased.job, "pull");
  const threads = await configured.forge.threads(number);
  for (const duplicate of findDuplicateComments(threads.flatMap(({ comments }) => comments))) {
    await leased.write(() => configured.forge.deleteComment(number, duplicate.id));
  }

  const handled = new Set(leased.job.review.handled);
  const marks = ownMarks(threads);
  const isAuthorized = createAuthorizationCheck(leased, configured);
  const authorized: AuthorizedThread[] = [];
  for (const thread of threads) {
    const comments: Comment[] = [];
    const waiting: Comment[] = [];
    for (const comment of thread.comments) {
      const known = comment.author.kind === "self" || handled.has(commentKeyOf(comment));
      if (!known && !(await isAuthorized(comment.author))) continue;
      comments.push(comment);
      if (!known) waiting.push(comment);
    }
    const commands = waiting.filter(({ body }) => parseCommentCommand(body));
    const isClosed = thread.resolved || thread.verdict === "approved";
    const fresh = isClosed
      ? []
      : unanswered(
          waiting.filter((comment) => !commands.includes(comment)),
          marks,
        );
    if (comments.length > 0) authorized.push({ ...thread, comments, fresh, commands });
  }
  return authorized;
}

/** The mark of the reply that answers these comments of one thread. */
export function replyMark(comments: readonly Comment[]): string {
  return `reply:${digest(comments.map(commentKeyOf))}`;
}

/**
 * Drops the comments that a posted reply already answers. A database restored from a backup has forgotten those, but
 * the replies' marks still tell.
 */
function unanswered(waiting: readonly Comment[], marks: ReadonlySet<string>): readonly Comment[] {
  const last = waiting.findIndex((_, index) => marks.has(replyMark(waiting.slice(0, index + 1))));
  return last < 0 ? waiting : unanswered(waiting.slice(last + 1), marks);
}

/**
 * Returns a cached check of whether a person may direct AEA: by the `ignore` and `obey` settings, or else by write
 * access.
 */
function createAuthorizationCheck(
  leased: LeasedJob,
  { forge, obey, ignore, name }: ConfiguredRepo,
): (person: Person) => Promise<boolean> {
  const asked = new Map<string, boolean>();
  return async (person) => {
    if (ignore.includes(person.id)) return false;
    if (obey.includes(person.id)) return true;
    if (person.kind !== "person") return false;
    if (!asked.has(person.id)) {
      const mayWrite = await forge.mayWrite(person);
      asked.set(person.id, mayWrite === true);
      if (mayWrite === undefined) {
        const advice = `To have them obeyed, add ${inlineCode(person.id)} to \`obey\` for ${inlineCode(name)} in aea.yaml.`;
        const notice = `AEA does not act on comments by ${escapeMarkdown(person.name)}: the forge will not say whether they may write. ${advice}`;
        leased.services.log.warn({ ticket: leased.job.ticket }, notice);
        // Once for the pull request, so that outsiders cannot fill it with replies.
        if (!hasEnded(leased.job.state)) await enqueueCommentOnce(leased, "unknown-access", notice);
      }
    }
    return asked.get(person.id) === true;
  };
}

/** Returns where a thread's lines are at the head, or undefined if they have changed since it was written. */
export async function locateLinesAtHead(
  { mirror, head }: JobBranch,
  anchor: ThreadAnchor,
): Promise<ThreadAnchor["lines"]> {
  if (!anchor.lines) return undefined;
  if (!anchor.commit) return anchor.outdated ? undefined : anchor.lines;
  const commit = await mirror.resolve(anchor.commit);
  const before = commit && (await readTextIfAny(mirror.snapshot(commit), anchor.path));
  const after = await readTextIfAny(mirror.snapshot(head), anchor.path);
  return before === undefined || after === undefined ? undefined : followLines(before, after, anchor.lines);
}
