import type { Markdown } from "../base/markdown/markdown.ts";
import type { Comment, CommentDraft } from "./comment.ts";
import type { Person } from "./person.ts";
import type { PublishHint, WebhookReceipt, WebhookRequest } from "./webhook.ts";

export type ForgeKind = "github" | "gitea" | "bitbucket-cloud" | "bitbucket-dc";

/** One forge server, with the credential for it. */
export interface ForgeHost {
  readonly kind: ForgeKind;
  /** Verifies a webhook and publishes its hints, with no request to the forge. It throws what `publish` throws. */
  receive(request: WebhookRequest, publish: PublishHint): Promise<WebhookReceipt>;
  /** `name` is `OWNER/NAME`: on Bitbucket, the workspace or project key and the slug. */
  repository(name: string): Forge;
}

/**
 * The pull requests, comments and CI of one repository. Calls throw `TransientError` when they may work later and
 * `PermanentError` when they will not.
 */
export interface Forge {
  /** The longest description that a pull request can have, in characters. Longer ones are cut. */
  readonly bodyLimit: number;
  /** Returns the URL and the credential for git. Ask before each use: tokens expire. */
  remote(): Promise<GitRemote>;
  defaultBranch(): Promise<string>;
  /** Where a signed-in reader's browser finds the bytes of a file whose name needs no escaping. */
  rawUrl(commit: string, file: string): string;
  /**
   * How many requests have counted against the rate limit so far. Present only on a forge where some requests are free.
   */
  chargedRequests?(): number;

  /** The newest pull request from this branch of this repository, in any state. */
  findPull(branch: string): Promise<PullRequest | undefined>;
  pull(number: number): Promise<PullRequest>;
  /** Every open pull request, in as few requests as can be. A stamp differs after a push, comment, review or task. */
  openPulls(): Promise<{ number: number; stamp: string }[]>;
  /** Opens a pull request. If the branch has an open one already, that one is returned. */
  openPull(draft: PullDraft): Promise<PullRequest>;
  /**
   * Changes a pull request. Reviewers stay as they are. `ready: false` makes it a draft again, where the repository can
   * have drafts.
   */
  updatePull(
    number: number,
    change: Partial<Pick<PullDraft, "title" | "body" | "pictures">> & { ready?: boolean },
  ): Promise<void>;
  /** Closes it without merging. One that has ended already is no error. */
  closePull(number: number): Promise<void>;
  /** Adds these reviewers, or with none the forge's defaults. Anyone that the forge refuses is left out and returned. */
  requestReview(number: number, reviewers: readonly string[]): Promise<{ refused: string[] }>;

  /** Every published comment, review body and task, resolved or not, ours included. Oldest first. */
  threads(number: number): Promise<ReviewThread[]>;
  /**
   * Posts a comment or a reply. It is not idempotent, so the caller looks for the mark first. Where a thread takes no
   * replies, the comment refers to it.
   */
  comment(number: number, draft: CommentDraft, inReplyTo?: ReviewThread): Promise<void>;
  /** Deletes a comment. A comment that is gone already is no error. */
  deleteComment(number: number, id: string): Promise<void>;
  /**
   * Marks a thread as resolved. It is idempotent, and does nothing where the forge or the credential cannot resolve
   * this thread.
   */
  resolve(number: number, thread: ReviewThread): Promise<void>;
  /** Whether the person may push to the repository. Undefined where the credential cannot ask. */
  mayWrite(person: Person): Promise<boolean | undefined>;

  /** The latest run of each CI job on the commit. With `branch`, a job that is named after it loses that from its name. */
  ciRuns(commit: string, branch?: string): Promise<CiRun[]>;
  /** The names or patterns of the checks that a merge needs. None where the credential cannot ask. */
  requiredChecks(pull: Pick<PullRequest, "base" | "branch">): Promise<string[]>;
  /** The end of the log as plain text, or undefined where the forge does not hold it. */
  ciLog(run: CiRun): Promise<string | undefined>;
  /** Starts a CI run again. False where the forge cannot. */
  rerun(run: CiRun): Promise<boolean>;
}

/**
 * Where git fetches and pushes. The credential is apart from the URL, so that it is never stored in a repository or
 * shown in a process list.
 */
export interface GitRemote {
  readonly url: string;
  /** The value of the `Authorization` header. */
  readonly authorization: string;
}

export interface PullDraft {
  readonly branch: string;
  readonly base: string;
  readonly title: string;
  readonly body: Markdown;
  /**
   * Screenshots, which follow the body unchanged. The body may hold a model's words and so can load no image; this is
   * written by code alone.
   */
  readonly pictures?: Markdown;
  /** Where the repository cannot have drafts, an ordinary pull request opens. */
  readonly draft: boolean;
}

export interface PullRequest {
  readonly number: number;
  readonly url: string;
  readonly state: "open" | "merged" | "closed";
  readonly draft: boolean;
  readonly author: Person;
  readonly branch: string;
  readonly base: string;
  /** Its last commit, in full or abbreviated. Once it is merged, the one that was merged, whatever is pushed later. */
  readonly head?: string;
}

export interface ReviewThread {
  /** Unique in the pull request, as is each comment's id. */
  readonly id: string;
  /** `review` is the body of a review; `conversation` is a comment on the pull request as a whole. */
  readonly kind: "inline" | "review" | "conversation" | "task";
  readonly resolved: boolean;
  /** For a `review`: what its author decided. */
  readonly verdict?: "changes-requested" | "approved" | "commented";
  readonly anchor?: ThreadAnchor;
  /** Oldest first, never empty. */
  readonly comments: readonly Comment[];
}

/** Returns the marks of the comments that AEA has posted, in the threads' order. */
export function ownMarks(threads: readonly ReviewThread[]): Set<string> {
  return new Set(threads.flatMap(({ comments }) => comments.flatMap(({ mark }) => mark ?? [])));
}

/** Where an inline thread points. */
export interface ThreadAnchor {
  readonly path: string;
  /** Lines of the file at `commit`, from 1. Absent for a comment on the whole file or on removed lines. */
  readonly lines?: { readonly start: number; readonly end: number };
  /** In full or abbreviated. Absent where the forge does not say; the lines are then those of the current head. */
  readonly commit?: string;
  readonly outdated: boolean;
  /** The code that the forge shows with the thread. */
  readonly excerpt?: string;
}

export interface CiRun {
  /** Whatever the connector needs to find the run again. It differs after a re-run where the forge can tell. */
  readonly id: string;
  /** The job's name, which is the same on every commit. */
  readonly name: string;
  /** What a branch's required checks call it, where that is not `name`. */
  readonly aliases?: readonly string[];
  /** `manual` waits for someone to start or approve it. `cancelled` may also be a job past its time limit. */
  readonly state: "pending" | "passed" | "failed" | "cancelled" | "skipped" | "manual";
  readonly url?: string;
  /** Present only for a job of the forge's own CI. Empty until it has run, and where the forge does not list them. */
  readonly steps?: readonly { readonly name: string; readonly skipped: boolean }[];
}

/** A CI server that reports to a forge and keeps its logs to itself. */
export type CiServer = Pick<Forge, "ciLog" | "rerun">;
