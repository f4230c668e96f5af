import type { Comment } from "../../domain/comment.ts";
import type { Thread } from "../../domain/forge.ts";
import type { Person } from "../../domain/person.ts";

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
