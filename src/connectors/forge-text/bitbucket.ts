// What the two Bitbuckets, which share no field names, have in common: things that they can only say in words.
import type { Comment, CommentDraft } from "../../domain/comment.ts";
import { oneLine } from "../../domain/cut.ts";
import type { Thread } from "../../domain/forge.ts";
import { blocks, literal, type Markdown } from "../../domain/markdown.ts";
import type { Person } from "../../domain/person.ts";
import { blocksOf } from "./blocks.ts";
import { incoming, outgoing } from "./body.ts";
import { outsideCode } from "./spans.ts";

const QUOTE_LIMIT = 200;
/** Cloud's `@{id}`; Data Center's `@"any name"` and `@name`. */
const MENTION = /(?<![\w@])@(?:\{\{?([\w:-]+)\}?\}|"([^"\n]{1,255})"|([\w.-]*\w))/g;

/** Reads a mention of any of `ownNames` as `@aea`, and keeps the mark only if we wrote the comment. */
export function readComment(written: Omit<Comment, "mark">, ownNames: readonly string[]): Comment {
  const { body, mark } = incoming(written.body);
  const isOurs = (name = ""): boolean => ownNames.some((own) => own.toLowerCase() === name.toLowerCase());
  const addressed = outsideCode(blocksOf(body, { html: false }), (prose) =>
    prose.replace(MENTION, (mention, id?: string, quoted?: string, bare?: string) =>
      isOurs(id ?? quoted ?? bare) ? "@aea" : mention,
    ),
  );
  return { ...written, body: addressed, ...(mark && written.author.kind === "self" && { mark }) };
}

/** Someone pressed "Request changes", which takes no text. */
export interface ChangeRequest {
  readonly id: string;
  readonly author: Person;
  readonly at: string;
}

/** Oldest first. A request is a thread only if its author said nothing with it; otherwise their comments are the review. */
export function withChangeRequests(threads: readonly Thread[], requests: readonly ChangeRequest[]): Thread[] {
  const comments = threads.flatMap((thread) => thread.comments);
  const wordless = requests
    .filter((request) => isWordless(request, comments))
    .map(
      (request): Thread => ({
        id: request.id,
        kind: "review",
        resolved: false,
        verdict: "changes-requested",
        comments: [{ ...request, body: "" }],
      }),
    );
  const start = (thread: Thread): number => Date.parse(thread.comments[0]?.at ?? "");
  return [...threads, ...wordless].sort((a, b) => start(a) - start(b));
}

/** Comments belong to a request unless one of ours lies between them. */
function isWordless({ author, at }: ChangeRequest, comments: readonly Comment[]): boolean {
  const ours = comments
    .filter((comment) => comment.author.kind === "self")
    .map((comment) => comment.at)
    .sort();
  const from = ours.findLast((time) => time <= at) ?? "";
  const until = ours.find((time) => time > at);
  return !comments.some((said) => said.author.id === author.id && said.at >= from && (!until || said.at < until));
}

/** An answer that cannot be put under its thread, so it says what it answers. */
export function referringTo(thread: Thread, { mark, body }: CommentDraft): CommentDraft {
  const [first] = thread.comments;
  const name = literal(first?.author.name ?? "");
  const subject =
    thread.kind === "task"
      ? `> Task from ${name}: ${literal(oneLine(first?.body ?? "", QUOTE_LIMIT))}`
      : `> ${name} requested changes.`;
  return { mark, body: blocks(subject, body) };
}

/** Neither has a way to ask for another review, so this is the one comment whose mentions fire. */
export function reviewReminder(mentions: readonly string[], head: string): { mark: string; text: Markdown } {
  const mark = `review-again:${head}`;
  const request = outgoing("this is ready for another review.", { limit: Number.POSITIVE_INFINITY, mark });
  return { mark, text: `${mentions.join(" ")} ${request}` };
}

export function hasMark(threads: readonly Thread[], mark: string): boolean {
  return threads.some((thread) => thread.comments.some((comment) => comment.mark === mark));
}

/** Build statuses are named like `Pipeline #4 for main` or `team » app » main #22`. A job has neither number nor branch. */
export function jobName(statusName: string, branch?: string | null): string {
  const steps = statusName.replace(/ #\d+(?: for \S+)?$/, "").split(" » ");
  const last = steps.at(-1) ?? "";
  const isBranch = /^PR-\d+(?:-head|-merge)?$/.test(last) || last === branch?.replace(/^refs\/heads\//, "");
  return (isBranch && steps.length > 1 ? steps.slice(0, -1) : steps).join(" » ");
}
