import type { SeenComment, SeenPull } from "../forge-driver.ts";
import type { GiteaServer } from "./server.ts";

export interface Remark {
  id: number;
  body: string;
  user: { login: SeenComment["author"] };
}

export interface CodeComment extends Remark {
  pull_request_review_id: number;
  path: string;
  position: number;
}

export interface Pull {
  number: number;
  title: string;
  body: string;
  state: "open" | "closed";
  merged: boolean;
  draft: boolean;
  head: { label: string; sha: string };
  base: { ref: string };
}

type Review = Remark & { state: string; comments_count: number };

export async function reviewsOf(server: GiteaServer, repo: string, number: number) {
  const path = `/repos/${repo}/pulls/${number}/reviews`;
  const reviews = (await server.list<Review>(path)).filter(({ state }) => state !== "PENDING");
  const lists = reviews
    .filter((review) => review.comments_count > 0)
    .map(({ id }) => server.api<CodeComment[]>("admin", "GET", `${path}/${id}/comments`));
  return { reviews, onCode: (await Promise.all(lists)).flat().toSorted((one, other) => one.id - other.id) };
}

/** Comments on one line are one thread, as the "Files changed" page shows them. */
export async function seenPull(server: GiteaServer, repo: string, pull: Pull): Promise<SeenPull> {
  const { number, title, body, draft } = pull;
  const { reviews, onCode } = await reviewsOf(server, repo, number);
  const conversation = await server.api<Remark[]>("admin", "GET", `/repos/${repo}/issues/${number}/comments`);
  const seen = (kind: string, { id, user, body: text }: Remark) => ({ id: `${kind}-${id}`, author: user.login, text });

  const inline = onCode.map((comment) => {
    const first = onCode.find(({ path, position }) => path === comment.path && position === comment.position);
    return { ...seen("inline", comment), ...(first !== comment && { replyTo: `inline-${first?.id}` }) };
  });
  const idOf = (comment: SeenComment) => Number(comment.id.split("-")[1]);
  const comments = [...inline, ...conversation.map((comment) => seen("conversation", comment))];
  return {
    ...{ number, title, body, draft, branch: pull.head.label, base: pull.base.ref },
    state: pull.merged ? "merged" : pull.state,
    reviewers: reviews.filter(({ state, user }) => state === "REQUEST_REVIEW" && user).map(({ user }) => user.login),
    comments: [
      ...reviews.filter((review) => review.body).map((review) => seen("review", review)),
      ...comments.toSorted((one, other) => idOf(one) - idOf(other)),
    ],
  };
}
