import {
  type Build,
  EVERYONE,
  type Event,
  lastVerdict,
  type Note,
  type Pull,
  type Repo,
  type Who,
  type World,
} from "../bitbucket-world.ts";
import type { Place } from "../hosted-repositories.ts";

/** The stranger's name is part of the reviewer's, so a search for one finds both. */
const NAMES = {
  aea: "svc.aea@example.com",
  reviewer: "kim.lee",
  maintainer: "Park",
  stranger: "kim",
  "other-bot": "lint-bot",
};
export const accountId = (who: Who) => NAMES[who];
export const STATES = { open: "OPEN", merged: "MERGED", closed: "DECLINED" };

const ACTIONS = { "changes-requested": "REVIEWED", approved: "APPROVED", withdrawn: "UNAPPROVED" };
const EVENT_KEYS = {
  opened: "opened",
  edited: "modified",
  pushed: "from_ref_updated",
  commented: "comment:added",
  merged: "merged",
  declined: "declined",
  "changes-requested": "reviewer:needs_work",
  withdrawn: "reviewer:unapproved",
  approved: "reviewer:approved",
};

export function user(who: Who) {
  const name = NAMES[who];
  const type = who === "other-bot" ? "SERVICE" : "NORMAL";
  return {
    name,
    slug: name.toLowerCase().replace("@", "_"),
    id: EVERYONE.indexOf(who) + 1,
    displayName: who,
    active: true,
    type,
  };
}

function repository(repo: Repo) {
  const [key, slug] = repo.name.split("/");
  return { id: repo.id, slug, project: { key } };
}

/** A push resets "needs work". */
export function participant(pull: Pull, who: Who) {
  const last = lastVerdict(pull, who);
  const needsWork = last?.verdict === "changes-requested" && last.commit === pull.head;
  const approved = last?.verdict === "approved";
  return {
    user: user(who),
    role: who === pull.author ? "AUTHOR" : pull.reviewers.includes(who) ? "REVIEWER" : "PARTICIPANT",
    approved,
    status: approved ? "APPROVED" : needsWork ? "NEEDS_WORK" : "UNAPPROVED",
    ...(last && { lastReviewedCommit: last.commit }),
  };
}

export function pullView(site: string, repo: Repo, pull: Pull) {
  const ref = (name: string, from: Repo) => ({
    id: `refs/heads/${name}`,
    displayId: name,
    repository: repository(from),
  });
  const others = new Set([...pull.notes, ...pull.verdicts].map(({ by }) => by));
  const notes = pull.notes.filter(({ deleted, pending }) => !deleted && !pending);
  const { project, slug } = repository(repo);
  return {
    id: pull.number,
    version: pull.version,
    title: pull.title,
    ...(pull.body && { description: pull.body }),
    state: STATES[pull.state],
    open: pull.state === "open",
    closed: pull.state !== "open",
    draft: pull.draft,
    updatedDate: pull.updatedAt,
    fromRef: {
      ...ref(pull.branch, pull.fromFork ? { ...repo, id: 99, name: "~KIM/fork" } : repo),
      latestCommit: pull.head,
    },
    toRef: ref(pull.base, repo),
    author: participant(pull, pull.author),
    reviewers: pull.reviewers.map((who) => participant(pull, who)),
    participants: [...others].map((who) => participant(pull, who)).filter(({ role }) => role === "PARTICIPANT"),
    properties: {
      // The worst that it could be: replies are not counted.
      commentCount: notes.filter(({ parent, isTask }) => !parent && !isTask).length,
      openTaskCount: notes.filter(({ isTask, resolved }) => isTask && !resolved).length,
      resolvedTaskCount: notes.filter(({ isTask, resolved }) => isTask && resolved).length,
    },
    links: { self: [{ href: `${site}/projects/${project.key}/repos/${slug}/pull-requests/${pull.number}` }] },
  };
}

export function repliesTo(pull: Pull, note: Note) {
  return pull.notes.filter(({ parent, deleted }) => parent === note && !deleted);
}

export function commentView(pull: Pull, note: Note): object {
  return {
    id: note.id,
    version: note.version,
    text: note.text,
    author: user(note.by),
    createdDate: note.at,
    updatedDate: note.at,
    severity: note.isTask ? "BLOCKER" : "NORMAL",
    state: note.pending ? "PENDING" : note.isTask && note.resolved ? "RESOLVED" : "OPEN",
    threadResolved: !note.isTask && Boolean(note.resolved),
    comments: repliesTo(pull, note).map((reply) => commentView(pull, reply)),
  };
}

async function anchorView(world: World, repo: Repo, pull: Pull, place: Place) {
  const { path, line, startLine, commit } = place;
  const shown = (await world.git.excerpt(repo.name, place)).split("\n").slice(1);
  const lines = shown.map((text, index) => ({
    source: 0,
    destination: line - shown.length + 1 + index,
    line: text.slice(1),
  }));
  return {
    commentAnchor: {
      ...{ path, line, lineType: "ADDED", fileType: "TO", diffType: "EFFECTIVE", toHash: commit },
      orphaned: await world.git.isOutdated(repo.name, place, pull.head),
      ...(startLine && { multilineMarker: { startLine, startLineType: "ADDED" } }),
    },
    diff: { hunks: [{ segments: [{ type: "ADDED", lines }] }] },
  };
}

/** Newest first. Each is made only when asked for, since an anchor takes git. */
export function activities(world: World, repo: Repo, pull: Pull) {
  const roots = pull.notes.filter(({ parent, deleted }) => !parent && !deleted);
  const opened = { id: 5000, createdDate: 0, user: user(pull.author), action: "OPENED" };
  const later = [...roots, ...pull.verdicts]
    .sort((a, b) => b.at - a.at)
    .map((act) => async () => {
      const entry = { id: act.id + 5000, createdDate: act.at, user: user(act.by) };
      if ("verdict" in act) return { ...entry, action: ACTIONS[act.verdict] };
      const anchor = act.place && (await anchorView(world, repo, pull, act.place));
      return { ...entry, action: "COMMENTED", commentAction: "ADDED", comment: commentView(pull, act), ...anchor };
    });
  return [...later, async () => opened];
}

export function statusView({ name, number, state, url, at }: Build) {
  const states = { pending: "INPROGRESS", passed: "SUCCESSFUL", failed: "FAILED" };
  return {
    key: name,
    name: `${name} #${number}`,
    state: states[state],
    url: url ?? "http://ci.invalid/",
    dateAdded: at,
  };
}

/** There is none for builds. */
export function webhook(site: string, repo: Repo, event: Event) {
  if (event.type === "build") return undefined;
  if (event.type === "push") {
    const { branch, before, after } = event.push;
    const ref = { id: `refs/heads/${branch}`, displayId: branch, type: "BRANCH" };
    const changes = [{ ref, toHash: after, type: before ? "UPDATE" : "ADD" }];
    return { eventKey: "repo:refs_changed", repository: repository(repo), changes };
  }
  return {
    eventKey: `pr:${EVENT_KEYS[event.type]}`,
    actor: user(event.by),
    pullRequest: pullView(site, repo, event.pull),
  };
}
