// What people do to a ticket: at most one act during the work, several during the review, and one that ends it.
import { runGit } from "../../standins/hosted-repositories.ts";
import { writeFiles } from "../../support/git.ts";
import { gitActs, paperTicket, rowOf, TABLE } from "../../support/papers.ts";
import { auditEnd, mergeAndAudit } from "./audit.ts";
import { type Story, startStory } from "./story.ts";
import { originOf } from "./surroundings.ts";

type Act = (story: Story) => Promise<unknown>;
type Update = "updateBranch" | "rebase";

const EXPIRY_MS = 2500;
/** What is added to a story's number for the further tickets that it files. */
const LATER_TICKETS = 100_000;

/** Each begins before the ticket is filed, and ends when a pull request is due or the story is over. */
export const DURING_WORK: Record<string, Act> = {
  "leave it alone": async (story) => file(story),
  "close the ticket, and reopen it": (story) =>
    takeBack(
      story,
      () => story.jira.setStatus(story.key, "Done"),
      () => story.jira.setStatus(story.key, "To Do"),
    ),
  "take the label off, and put it back": (story) =>
    takeBack(
      story,
      () => story.jira.removeLabel(story.key, `repo:${story.repo}`),
      () => story.jira.addLabel(story.key, `repo:${story.repo}`),
    ),
  "assign it to a person, and undo that": (story) =>
    takeBack(
      story,
      () => story.jira.assign(story.key, "reporter"),
      () => story.jira.assign(story.key, undefined),
    ),
  "move it to another project": (story) =>
    atFirstPush(story, () => story.jira.move(story.key, story.key.replace("CHAOS", "MOVED"))),
  "rename the base before the pull request": (story) => atFirstPush(story, () => renameTrunk(story)),
  async "delete the ticket"(story) {
    await atFirstPush(story, () => story.jira.deleteTicket(story.key));
    return "over";
  },
};

export const DURING_REVIEW: Record<string, Act> = {
  "ask for a change": (story) => story.ask(`Add ${want(story, "review")}`, "Added it"),
  async "fail CI"(story) {
    const { forge, repo, git, pull, world } = story;
    const path = story.newFile("ci");
    const log = `error: ${path} is missing`;
    const hasOwnCi = forge.kind === "github" || forge.kind === "bitbucket-cloud";
    const where = hasOwnCi ? { log } : { url: world.jenkins.addBuild(`${story.key}-${story.nextSerial()}`, log) };
    const head = await git("rev-parse", pull.branch);
    await forge.reportCi(repo, head, { name: "build", state: "failed", ...where });
    await story.until("a push after CI failed", async () => (await git("rev-parse", pull.branch)) !== head);
  },
  "push to the branch": (story) => {
    const path = want(story, "person");
    return story.atLast("a person's push", () =>
      commit(story, story.pull.branch, { [path]: "Mine.\n" }, `${story.jobKey()}: By hand`),
    );
  },
  "put a conflict into the base": conflict,
  "update the branch with a bad commit, and revert that": (story) => revertAfter(story, "updateBranch"),
  "rebase the branch on a bad commit, and revert that": (story) => revertAfter(story, "rebase"),
  async "edit the ticket"(story) {
    story.widths.push(100 + story.widths.length);
    story.jira.edit(story.key, paperTicket(story.size, story.widths.at(-1)));
  },
  "rename the base": renameTrunk,
  "let the forge's token expire": async ({ expired, forge }) => expired.set(originOf(forge), Date.now() + EXPIRY_MS),
  "cancel, and retry from two browsers": (story) => story.asOperator(() => cancelAndRetry(story)),
};

export const ENDINGS: Record<string, Act> = {
  merge: (story) => mergeAndAudit(story),
  squash: (story) => mergeAndAudit(story, "squash"),
  async "merge while Jira's token is expired"(story) {
    await mergeable(story);
    story.expired.set(story.jira.standin.url, Date.now() + EXPIRY_MS);
    await mergeAndAudit(story);
  },
  "merge while a revision is pushed": (story) => mergeDuringPush(story, "merge"),
  "squash while a revision is pushed": (story) => mergeDuringPush(story, "squash"),
  "update the branch, and purge that commit from the base": (story) => purge(story, "updateBranch"),
  "rebase the branch, and purge that commit from the base": (story) => purge(story, "rebase"),
  "update the branch, and retarget to a release branch": (story) => retarget(story, "updateBranch"),
  "rebase the branch, and retarget to a release branch": (story) => retarget(story, "rebase"),
  async "rename the repository, and merge"(story) {
    const { forge, lane, repo } = story;
    const name = `acme/${forge.kind}-after-${story.number}`;
    await forge.renameRepository(repo, name);
    lane.listed.name = name;
    Object.assign(story, gitActs(forge, name));
    story.jira.addLabel(story.key, `repo:${name}`);
    story.jira.removeLabel(story.key, `repo:${repo}`);
    await story.restart();
    await story.ask(`Add ${want(story, "review")}`, "Added it");
    await mergeAndAudit(story);
  },
  "merge three pull requests in turn": mergeInTurn,
};

function file({ jira, key, size, repo }: Story) {
  jira.createTicket({ key, ...paperTicket(size), labels: [`repo:${repo}`] });
}

function want(story: Story, kind: string) {
  const path = story.newFile(kind);
  story.wanted.push(path);
  return path;
}

function commit({ forge, repo }: Story, branch: string, files: Record<string, string>, message: string) {
  return forge.rewrite(repo, branch, async (clone) => {
    writeFiles(clone, files);
    await runGit(clone, "add", "-A");
    await runGit(clone, "commit", "-qm", message);
  });
}

/** Runs `start`, and then `act` while AEA's next push is on its way. */
async function atNextPush(story: Story, start: () => unknown, act: () => unknown) {
  let acted: Promise<unknown> | undefined;
  story.beforePush.set(story.jobKey(), () => {
    acted = Promise.resolve().then(act);
    return acted;
  });
  await start();
  await story.until("a push", () => acted !== undefined);
  await acted;
}

function atFirstPush(story: Story, act: () => unknown) {
  return atNextPush(story, () => file(story), act);
}

async function takeBack(story: Story, act: () => void, undo: () => void) {
  const restores = () => story.record.faults.get("people: restore a backup");
  const before = restores();
  await atFirstPush(story, act);
  // A job that a restore has forgotten has nothing to say.
  await story.until(
    "AEA to let go",
    () => story.said("Not taken on") || story.said("is open for review") || restores() !== before,
  );
  if ((await story.allPulls()).length > 0) throw new Error(`${story.key} got a pull request after it was taken back.`);
  undo();
}

async function cancelAndRetry(story: Story) {
  const act = (action: string, body = {}) => story.post(`/api/jobs/${story.jobKey()}/${action}`, body);
  await story.until("the cancel to be taken", async () => (await act("cancel")) === 200);
  await story.until("the job to stop", () => story.said("Stopped."));
  await story.until(
    "the retry",
    async () =>
      (await Promise.all([1, 2].map(() => act("retry", { state: "paused" })))).some((status) => status === 200) ||
      !story.said("Stopped."),
  );
  await story.until("the job to go on", () => !story.said("Stopped."));
}

async function renameTrunk(story: Story) {
  const { lane, forge, repo } = story;
  const name = `trunk-${story.size}-${story.nextSerial()}`;
  await forge.renameBranch(repo, lane.trunk, name);
  lane.trunk = story.pull.base = name;
}

async function conflict(story: Story) {
  const table = `${await story.git("show", `${story.pull.base}:${TABLE}`)}\n`;
  const row = rowOf(`${story.size}B${story.nextSerial()}`);
  await commit(story, story.pull.base, { [TABLE]: table.replace(/};\n$/, `${row}\n};\n`) }, "Add a size by hand");
}

function mergeable(story: Story) {
  return story.atLast("the conflict to be resolved", () =>
    story.git("merge-tree", "--write-tree", story.pull.base, story.pull.branch),
  );
}

/** Brings the base into the branch. A rebase would drop what AEA's merges hold, so after one of those it merges too. */
function takeInBase(story: Story, how: Update) {
  const { base, branch } = story.pull;
  const hasMerges = async () => (await story.git("rev-list", "--merges", `${base}..${branch}`)) !== "";
  return story.atLast(how, async () => story[(await hasMerges()) ? "updateBranch" : how](branch, base));
}

async function revertAfter(story: Story, how: Update) {
  const { base } = story.pull;
  await mergeable(story);
  const bad = await story.setMargin(base, 1000 + story.nextSerial());
  await takeInBase(story, how);
  await story.revert(base, bad);
  await conflict(story);
}

async function takeInSecret(story: Story, how: Update) {
  await mergeable(story);
  await commit(story, story.pull.base, { [`secret-${story.size}.txt`]: "hunter2\n" }, "Add what must not spread");
  await takeInBase(story, how);
}

async function purge(story: Story, how: Update) {
  await takeInSecret(story, how);
  await story.purgeLast(story.pull.base);
  await mergeUnlessWarned(story);
}

async function retarget(story: Story, how: Update) {
  const release = `release-${story.size}`;
  await story.branchFrom(release, `origin/${story.pull.base}`);
  await takeInSecret(story, how);
  await story.atLast("the retargeting", () => story.forge.retarget(story.repo, story.pull.number, release));
  story.pull.base = release;
  await mergeUnlessWarned(story);
}

/** Each merge makes the later pull requests conflict, and none of those may be brought up to date more than twice. */
async function mergeInTurn(story: Story) {
  await mergeable(story);
  const later = [1, 2].map((place) => startStory(story, story.lane, story.number + place * LATER_TICKETS));
  for (const each of later) {
    file(each);
    await each.nextPull();
  }
  for (const each of [story, ...later]) await mergeAndAudit(each);
  for (const each of later) {
    const updates = await each.git("rev-list", "--count", `--grep=^${each.key}: Merge`, each.pull.branch);
    if (Number(updates) > 2) story.record.breach(`${each.key} was brought up to date ${updates} times.`);
    await auditEnd(each);
  }
}

/** People give AEA time for one whole look, and then do as the pull request says. */
async function mergeUnlessWarned(story: Story) {
  for (const _ of [1, 2]) await story.ask("@aea explain", "rounds are used");
  if ((await story.seen()).draft) {
    await story.forge.decline(story.repo, story.pull.number);
    await story.forge.comment(story.repo, story.pull.number, { by: "reviewer", text: "@aea retry" });
    await story.nextPull();
  }
  await mergeAndAudit(story);
}

async function mergeDuringPush(story: Story, how: "merge" | "squash") {
  const { forge, repo, key, jira } = story;
  await mergeable(story);
  // Whatever else AEA had to push is pushed by the time that this file is. An answer could be that of an earlier round.
  const path = want(story, "review");
  await story.ask(`Add ${path}`, "Added it");
  await story.until(path, () => story.git("ls-tree", "--name-only", story.pull.branch, "--", path));
  for (const _ of [1, 2]) await story.ask("@aea explain", "rounds are used");
  const ask = () => forge.comment(repo, story.pull.number, { by: "reviewer", text: `Add ${want(story, "late")}` });
  await atNextPush(story, ask, () => mergeAndAudit(story, how));
  await story.until("a follow-up", () => jira.view(key).status === "Done" || jira.view(key).links.length > story.pulls);
  if (jira.view(key).status === "Done") return;
  await story.nextPull();
  await mergeAndAudit(story);
}
