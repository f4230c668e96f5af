// What can happen on GitHub, whoever does it. Each act sends its webhooks, so the bot hears its own writes.
import { randomUUID } from "node:crypto";
import type { InlineComment } from "../forge-driver.ts";
import { checkJson, inlineJson, noteJson, pullJson, repoJson, reviewJson, workflowJson } from "./shapes.ts";
import { type Author, found, type GitHub, type InlineNote, now, type Pull, type Repo, type Review } from "./state.ts";

export function emit(repo: Repo, event: string, payload: object) {
  repo.hook.send(
    { ...payload, repository: repoJson(repo) },
    { "x-github-event": event, "x-github-delivery": randomUUID() },
  );
}

export function touch(github: GitHub, repo: Repo, pull: Pull, event: string, payload: object) {
  pull.updatedAt = now();
  emit(repo, event, { ...payload, pull_request: pullJson(github, repo, pull) });
}

export function moveBranch(github: GitHub, repo: Repo, branch: string, after: string) {
  const before = repo.heads.get(branch) ?? "0".repeat(40);
  repo.heads.set(branch, after);
  emit(repo, "push", { ref: `refs/heads/${branch}`, before, after });
  for (const pull of repo.pulls.filter((each) => each.branch === branch && each.state === "open")) {
    touch(github, repo, pull, "pull_request", { action: "synchronize", before, after });
  }
}

export function addComment(github: GitHub, repo: Repo, pull: Pull, author: Author, body: string) {
  const note = github.note(author, body);
  pull.comments.push(note);
  pull.updatedAt = now();
  const issue = { number: pull.number, pull_request: { html_url: pullJson(github, repo, pull).html_url } };
  emit(repo, "issue_comment", { action: "created", issue, comment: noteJson(github, note) });
  return note;
}

/** One event for the review and one more for each comment. */
function publish(github: GitHub, repo: Repo, pull: Pull, review: Review, notes: InlineNote[]) {
  pull.reviews.push(review);
  pull.inline.push(...notes);
  if (review.state === "PENDING") return;
  pull.reviewers = pull.reviewers.filter((login) => login !== github.logins[review.author]);
  const submitted = { ...reviewJson(github, review), state: review.state.toLowerCase(), body: review.body || null };
  touch(github, repo, pull, "pull_request_review", { action: "submitted", review: submitted });
  for (const note of notes) {
    touch(github, repo, pull, "pull_request_review_comment", { action: "created", comment: inlineJson(github, note) });
  }
}

export async function addReview(
  github: GitHub,
  repo: Repo,
  pull: Pull,
  { author, state, body }: Pick<Review, "author" | "state" | "body">,
  comments: InlineComment[],
) {
  const review = { ...github.note(author, body), state };
  const notes: InlineNote[] = [];
  for (const { text, ...lines } of comments) {
    const place = { ...lines, commit: found(repo.heads.get(pull.branch)) };
    const hunk = await github.git.excerpt(repo.name, place);
    const note = github.note(author, text);
    notes.push({ ...note, review: review.id, place, hunk, subject: "line", side: "RIGHT", resolved: false });
  }
  publish(github, repo, pull, review, notes);
  return notes;
}

/** A reply is a review of its own, with no body. Only a thread's first comment takes replies. */
export function addReply(github: GitHub, repo: Repo, pull: Pull, to: number, author: Author, body: string) {
  const first = found(pull.inline.find((note) => note.id === to && !note.replyTo));
  const review: Review = { ...github.note(author, ""), state: "COMMENTED" };
  const note = { ...first, ...github.note(author, body), review: review.id, replyTo: to };
  publish(github, repo, pull, review, [note]);
  return note;
}

/** Every job of a commit belongs to one workflow. A report finishes the job that is running, or else replaces it. */
export function reportJob(
  github: GitHub,
  repo: Repo,
  commit: string,
  report: { name: string; conclusion: string | null; log?: string },
) {
  const known = repo.workflows.find((each) => each.commit === commit);
  const workflow = known ?? { id: github.nextId(), commit, file: "ci.yml", event: "push", attempt: 1, jobs: [] };
  if (!known) repo.workflows.push(workflow);
  const running = workflow.jobs.find(({ name, conclusion }) => name === report.name && !conclusion);
  const job = { id: running?.id ?? github.nextId(), ...report };
  workflow.jobs = [...workflow.jobs.filter(({ name }) => name !== job.name), job];

  const action = job.conclusion ? "completed" : "created";
  emit(repo, "check_run", { action, check_run: checkJson(github, repo, job, workflow) });
  const workflow_run = workflowJson(github, repo, workflow);
  if (!workflow_run.conclusion) return;
  emit(repo, "check_suite", { action, check_suite: { id: workflow.id, head_sha: commit } });
  emit(repo, "workflow_run", { action, workflow_run });
}
