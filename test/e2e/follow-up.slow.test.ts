import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { git } from "../support/git.ts";
import { paperTicket, rowOf } from "../support/papers.ts";
import { scratch } from "../support/scratch.ts";
import { installPapers } from "./paper-installation.ts";

const { site, forge, repository, done, reaches, post } = await installPapers(
  "LATE CLEAN LOST TAKEN APPLIED CLASH CLOSED",
);
afterAll(() => site.close());

const changedFiles = (repo: string, base: string, branch: string) =>
  git(forge.gitDir(repo), "diff", "--name-only", base, branch).split("\n");

/** Opens a ticket's pull request, and keeps the forge from opening another until `resume` is called. */
async function openOnlyOne(key: string, first = async (_at) => {}) {
  const at = await repository(key);
  await first(at);
  const ticket = await at.add(1);
  return { at, ticket, ...at.refusePulls() };
}

/** Leaves a job that is to follow up a revision which added unit.txt. */
async function missMerge(key: string) {
  const held = await openOnlyOne(key);
  const { at, ticket } = held;
  at.beforePush(() => forge.merge(at.repo, ticket.number));
  await forge.comment(at.repo, ticket.number, { by: "reviewer", text: "Add unit.txt" });
  await held.isRefused();
  return held;
}

const openAfterRelease = (key: string) =>
  openOnlyOne(key, async (at) => {
    await at.branchFrom("release", "origin/main");
    await at.setMargin("main", 20);
  });

/** Leaves a job that is to make a clean branch on `release`, with a review's unit.txt. */
async function askForCleanBranch({ at, ticket, isRefused }) {
  await forge.comment(at.repo, ticket.number, { by: "reviewer", text: "Add unit.txt" });
  await ticket.said("Changed");
  await forge.retarget(at.repo, ticket.number, "release");
  await ticket.said("Do not merge this");
  await forge.decline(at.repo, ticket.number);
  await site.status(ticket.name, "closed without");
  await post(ticket.name, "retry");
  await isRefused();
}

const secondPull = (repo: string) =>
  site.eventually(`a second pull request in ${repo}`, async () => (await forge.pulls(repo))[1]);

describe.concurrent("a follow-up that ended unmerged", () => {
  async function takeBackFollowUp(key: string) {
    const held = await missMerge(key);
    site.jira.removeLabel(held.ticket.name, `repo:${held.at.repo}`);
    await reaches(held.ticket.name, "declined");
    held.resume();
    return { ...held, giveBack: () => site.jira.addLabel(held.ticket.name, `repo:${held.at.repo}`) };
  }

  it("hands its revision to the next attempt", async () => {
    const { at, giveBack } = await takeBackFollowUp("TAKEN");
    giveBack();
    expect(changedFiles(at.repo, "main", (await secondPull(at.repo)).branch)).toEqual(["unit.txt"]);
  });

  it("does so too if its pull request was closed", async () => {
    const { at, resume } = await missMerge("CLOSED");
    resume();
    const { number } = await secondPull(at.repo);
    await site.status("CLOSED-1", "is open for review");
    await forge.decline(at.repo, number);
    await forge.comment(at.repo, number, { by: "reviewer", text: "@aea retry" });
    expect(changedFiles(at.repo, "main", (await at.opened("aea/CLOSED-1-3")).branch)).toEqual(["unit.txt"]);
  });

  it("says so if a person has applied the revision meanwhile", async () => {
    const { at, ticket, giveBack } = await takeBackFollowUp("APPLIED");
    await forge.push(at.repo, "main", { "unit.txt": at.text(ticket.branch, "unit.txt") });
    giveBack();
    await site.status(ticket.name, "no follow-up is needed");
    expect(await forge.pulls(at.repo)).toHaveLength(1);
  });

  it("has the ticket worked afresh on a retry, once it has said that the revision no longer fits", async () => {
    const { at, ticket, giveBack } = await takeBackFollowUp("CLASH");
    await forge.push(at.repo, "main", { "unit.txt": "Something else.\n" });
    giveBack();
    await site.status(ticket.name, "a person must apply it");
    site.jira.edit(ticket.name, paperTicket("S2"));
    await post(ticket.name, "retry");
    expect(at.text((await secondPull(at.repo)).branch)).toContain(rowOf("S2"));
  });
});

describe("after a rename and a restore", () => {
  let late: Awaited<ReturnType<typeof openOnlyOne>>;
  let clean: typeof late;
  let lost: typeof late;

  beforeAll(async () => {
    [late, clean, lost] = await Promise.all([missMerge("LATE"), openAfterRelease("CLEAN"), openAfterRelease("LOST")]);
    await askForCleanBranch(clean);
    const [data, backup] = [join(site.dir, ".aea-data/database"), join(scratch(), "database")];
    await site.restart("SIGTERM", () => cpSync(data, backup, { recursive: true }));
    await askForCleanBranch(lost);
    // Its comment is the only trace that the attempt leaves.
    await post(lost.ticket.name, "cancel");
    await site.status(lost.ticket.name, "Stopped");

    await site.restart("SIGTERM", async () => {
      rmSync(data, { recursive: true });
      cpSync(backup, data, { recursive: true });
      const settings = join(site.dir, "aea.yaml");
      for (const { at } of [late, clean]) {
        await forge.renameRepository(at.repo, `${at.repo}-new`);
        writeFileSync(settings, readFileSync(settings, "utf8").replace(at.repo, `${at.repo}-new`));
      }
      for (const { resume } of [late, clean, lost]) resume();
    });
  }, 480_000);

  async function relabel({ at, ticket }) {
    site.jira.addLabel(ticket.name, "touched");
    await site.status(ticket.name, "is not set up for this project");
    site.jira.removeLabel(ticket.name, `repo:${at.repo}`);
    site.jira.addLabel(ticket.name, `repo:${at.repo}-new`);
    return `${at.repo}-new`;
  }

  it("follows up a missed revision in the renamed repository", async () => {
    const repo = await relabel(late);
    const { branch, number } = await secondPull(repo);
    expect(changedFiles(repo, "main", branch)).toEqual(["unit.txt"]);
    await forge.merge(repo, number);
    await done(late.ticket.name);
  });

  it("makes the clean branch in the renamed repository, on the same base and with the review's edit", async () => {
    const repo = await relabel(clean);
    const { base, branch } = await secondPull(repo);
    expect(base).toBe("release");
    expect(changedFiles(repo, base, branch)).toContain("unit.txt");
  });

  it("does so too for an attempt that it had forgotten, along with the stray commits", async () => {
    site.jira.addLabel(lost.ticket.name, "touched");
    const { base, branch } = await secondPull(lost.at.repo);
    expect(base).toBe("release");
    expect(changedFiles(lost.at.repo, base, branch)).toContain("unit.txt");
  });
});
