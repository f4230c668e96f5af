import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { git, initRepo, writeFiles } from "../support/git.ts";
import { PAPER_FILES, paperTicket, rowOf, TABLE } from "../support/papers.ts";
import { scratch } from "../support/scratch.ts";
import { installPapers } from "./paper-installation.ts";

const { site, forge, repository, done, jobOf, reaches, post } = await installPapers(
  "UPDATE REBASE AMEND RELEASE FOLLOW PURGE EARLY LATE SQUASH TAKEN BRANCH QUEUE BUILD TWICE TOKEN JIRA HAND",
  { MOVE: { drafts: false, projects: ["MOVE", "MOVED"] } },
);
afterAll(() => site.close());

describe.concurrent("a base gets only the ticket's change and people's own commits", () => {
  it.each([
    ["UPDATE", "updateBranch"],
    ["REBASE", "rebase"],
  ] as const)("keeps a revert when the reverted commit came in by %s", async (key, act) => {
    const at = await repository(key);
    const [first, second] = [await at.add(1), await at.add(2)];
    const bad = await at.setMargin("main", 99);
    await at[act](first.branch, "main");
    await at.revert("main", bad);
    await forge.merge(at.repo, second.number);
    await at.has(first.branch, rowOf("S2"));
    await forge.merge(at.repo, first.number);
    expect(at.text("main")).toBe(PAPER_FILES[TABLE].replace("148 },\n", `148 },\n${rowOf("S2")}\n${rowOf("S1")}\n`));
  });

  it("keeps a revert when a retry brings the newest base in", async () => {
    const at = await repository("AMEND");
    const ticket = await at.add(1);
    const bad = await at.setMargin("main", 99);
    await at.updateBranch(ticket.branch, "main");
    await at.revert("main", bad);
    site.jira.edit(ticket.name, paperTicket("S1", 120));
    await at.has(ticket.branch, rowOf("S1", 120));
    site.jira.addLabel(ticket.name, "aea-retry");
    await site.eventually("the base to be merged in", () => at.head(`${ticket.branch}^@`).includes(at.head("main")));
    expect(at.text(ticket.branch)).toContain("MARGIN = 10");
  });

  it("stops when a pull request is retargeted to an older branch, and on retry opens a clean one with the review's edit", async () => {
    const at = await repository("RELEASE");
    await at.branchFrom("release", "origin/main");
    await at.setMargin("main", 20);
    const ticket = await at.add(1);
    await forge.comment(at.repo, ticket.number, { by: "reviewer", text: "Add unit.txt" });
    await ticket.said("Changed");
    const head = at.head(ticket.branch);
    await forge.retarget(at.repo, ticket.number, "release");
    await ticket.said("Do not merge this");
    expect([(await ticket.seen()).draft, at.head(ticket.branch)]).toEqual([true, head]);

    await forge.decline(at.repo, ticket.number);
    await forge.comment(at.repo, ticket.number, { by: "reviewer", text: "@aea retry" });
    const clean = await at.opened(`${ticket.branch}-2`);
    await forge.merge(at.repo, clean.number);
    expect(at.text("release")).toBe(PAPER_FILES[TABLE].replace("148 },\n", `148 },\n${rowOf("S1")}\n`));
    expect(at.files("release")).toContain("unit.txt");
  });

  it("follows a new base that has all that the branch took from the old one", async () => {
    const at = await repository("FOLLOW");
    const ticket = await at.add(1);
    const other = PAPER_FILES[TABLE].replace("148 },\n", `148 },\n${rowOf("B5")}\n`);
    await forge.push(at.repo, "release", { [TABLE]: other });
    await at.setMargin("main", 20);
    await forge.retarget(at.repo, ticket.number, "release");
    await at.has(ticket.branch, rowOf("B5"));
    expect(at.text(ticket.branch)).toBe(other.replace(rowOf("B5"), `${rowOf("B5")}\n${rowOf("S1")}`));
  });

  it("says that its branch holds a purged commit, and goes on once people have rebased it", async () => {
    const at = await repository("PURGE");
    const secret = await forge.push(at.repo, "main", { "secret.txt": "hunter2\n" });
    const ticket = await at.add(1);
    await at.purgeLast("main");
    expect((await ticket.said("Do not merge this")).text).toContain(secret.slice(0, 12));
    await site.status(ticket.name, "clean branch");
    await expect(forge.merge(at.repo, ticket.number)).rejects.toThrow("draft");

    await forge.rewrite(at.repo, ticket.branch, async (clone) => git(clone, "rebase", "--onto", "origin/main", secret));
    await forge.comment(at.repo, ticket.number, { by: "reviewer", text: "@aea retry" });
    await site.eventually("the pull request to be ready", async () => !(await ticket.seen()).draft);
    await forge.merge(at.repo, ticket.number);
    expect(git(forge.gitDir(at.repo), "log", "--format=%H", "main")).not.toContain(secret);
  });

  it("works the ticket again when its base is purged before the first push", async () => {
    const at = await repository("EARLY");
    await forge.push(at.repo, "main", { "secret.txt": "hunter2\n" });
    at.beforeDelivery(() => at.purgeLast("main"));
    expect(at.files((await at.add(1)).branch)).not.toContain("secret.txt");
  });

  it.each([
    ["LATE", "merge"],
    ["SQUASH", "squash"],
  ] as const)("follows up a revision that missed the merge (%s)", async (key, how) => {
    const at = await repository(key);
    const ticket = await at.add(1);
    at.beforePush(() => forge.merge(at.repo, ticket.number, how));
    await forge.comment(at.repo, ticket.number, { by: "reviewer", text: "Add unit.txt" });
    const followUp = await at.opened(`${ticket.branch}-2`);
    await ticket.said("missed the merge");
    await site.status(ticket.name, "missed the merge");
    expect(await ticket.ours()).toHaveLength(1);
    expect(site.jira.view(ticket.name).status).toBe("In Review");
    expect(git(forge.gitDir(at.repo), "diff", "--name-only", "main", followUp.branch)).toBe("unit.txt");
    await forge.merge(at.repo, followUp.number);
    await done(ticket.name);
  });
});

describe.concurrent("no work is lost, doubled or unwanted", () => {
  it("opens nothing for a ticket that is taken back during the work, and goes on if that is undone", async () => {
    const at = await repository("TAKEN");
    const acts = [
      (key: string) => site.jira.setStatus(key, "Done"),
      (key: string) => site.jira.deleteTicket(key),
      (key: string) => site.jira.removeLabel(key, `repo:${at.repo}`),
      (key: string) => site.jira.assign(key, "reporter"),
    ];
    for (const [index, act] of acts.entries()) {
      const key = `TAKEN-${index + 1}`;
      (index % 2 === 0 ? at.beforePush : at.beforeDelivery)(() => act(key));
      at.file(index + 1);
      await reaches(key, "declined");
    }
    await site.status("TAKEN-4", "assigned to Reporter");
    expect(await forge.pulls(at.repo)).toEqual([]);
    expect(site.jira.view("TAKEN-1").status).toBe("Done");

    site.jira.assign("TAKEN-4", undefined);
    const { number } = await at.opened("aea/TAKEN-4");
    await reaches("TAKEN-4", "in-review");
    // With a pull request open, an assignee is its reviewer. Closing the ticket still stops the work.
    site.jira.assign("TAKEN-4", "reporter");
    await forge.comment(at.repo, number, { by: "reviewer", text: "Add unit.txt" });
    await site.eventually("the revision", () => at.files("aea/TAKEN-4").includes("unit.txt"));
    site.jira.setStatus("TAKEN-4", "Done");
    await reaches("TAKEN-4", "paused");
  });

  it("opens one pull request for a ticket that moves to another project during the work", async () => {
    const at = await repository("MOVE");
    at.beforeDelivery(async () => {
      const handled = () => site.jira.standin.exchanges.some(({ url }) => url.includes("/issue/MOVED-7?"));
      site.jira.move("MOVE-1", "MOVED-7");
      await site.eventually("the new key to be read", handled);
    });
    at.file(1);
    await site.status("MOVE-1", "is open for review");
    await forge.merge(at.repo, (await at.opened("aea/MOVE-1")).number);
    await done("MOVED-7");
    expect((await site.service.request("/api/jobs/MOVED-7")).status).toBe(404);
    expect(await forge.pulls(at.repo)).toHaveLength(1);
  });

  it("follows a base that is renamed, before the pull request and after", async () => {
    const at = await repository("BRANCH");
    at.beforePush(() => forge.renameBranch(at.repo, "main", "trunk"));
    const ticket = await at.add(1);
    expect((await ticket.seen()).base).toBe("trunk");
    await forge.renameBranch(at.repo, "trunk", "stable");
    site.jira.edit(ticket.name, paperTicket("S1", 120));
    await at.has(ticket.branch, rowOf("S1", 120));
  });

  it("follows the ticket and the base after a person has resolved a conflict and pushed a file", async () => {
    const at = await repository("HAND");
    const ticket = await at.add(1);
    const tableWith = (...rows: string[]) => PAPER_FILES[TABLE].replace("148 },\n", `148 },\n${rows.join("\n")}\n`);
    await post(ticket.name, "cancel");
    await reaches(ticket.name, "paused");
    await forge.push(at.repo, "main", { [TABLE]: tableWith(rowOf("B5")) });
    await forge.rewrite(at.repo, ticket.branch, async (clone) => {
      git(clone, "merge", "--no-commit", "-s", "ours", "origin/main");
      writeFiles(clone, { [TABLE]: tableWith(rowOf("B5"), rowOf("S1")), "mine.txt": "Mine.\n" });
      git(clone, "add", "-A");
      git(clone, "commit", "-qm", "Merge branch 'main'");
    });
    await forge.push(at.repo, "main", { [TABLE]: tableWith(rowOf("B5"), rowOf("B6")) });
    site.jira.edit(ticket.name, paperTicket("S1", 120));
    await post(ticket.name, "retry");
    await at.has(ticket.branch, rowOf("S1", 120));
    expect(at.text(ticket.branch)).toBe(tableWith(rowOf("B5"), rowOf("B6"), rowOf("S1", 120)));
    expect(at.files(ticket.branch)).toContain("mine.txt");
  });

  it("updates each of six conflicting pull requests once as they are merged, and a commented one at once", async () => {
    const at = await repository("QUEUE");
    const tickets = [];
    for (let number = 1; number <= 6; number++) tickets.push(await at.add(number));
    const last = tickets[5];
    for (const [index, { branch, number }] of tickets.entries()) {
      if (index > 0) await at.has(branch, rowOf(`S${index}`));
      if (index === 1) {
        await last.said("in its turn");
        await forge.comment(at.repo, last.number, { by: "reviewer", text: "Looking at this." });
        await at.has(last.branch, rowOf("S1"));
      }
      await forge.merge(at.repo, number);
    }
    const redone = ({ name }) =>
      git(forge.gitDir(at.repo), "log", "--format=%h", `--grep=^${name}: Merge`, "main").split("\n").filter(Boolean)
        .length;
    expect(tickets.map(redone)).toEqual([0, 1, 1, 1, 1, 2]);
  });

  it("ends the running build when its job is cancelled", async () => {
    const started = join(scratch(), "pid");
    const checks = `checks: { build: 'echo $$ > ${started}.new; mv ${started}.new ${started}; exec sleep 600' }\n`;
    const at = await repository("BUILD", initRepo(scratch(), { ...PAPER_FILES, ".aea.yaml": checks }));
    at.file(1);
    await site.eventually("the build to start", () => existsSync(started));
    expect((await post("BUILD-1", "cancel", { by: "Kim" })).status).toBe(200);
    await site.status("BUILD-1", "Kim (AEA operator) asked for that");
    expect(() => process.kill(Number(readFileSync(started, "utf8")), 0)).toThrow("ESRCH");
    expect(git(forge.gitDir(at.repo), "branch", "--list", "aea/*")).toBe("");
  });

  it("retries a job once when two browsers ask, and never retries a finished ticket", async () => {
    const at = await repository("TWICE");
    const ticket = await at.add(1);
    await post(ticket.name, "cancel");
    await reaches(ticket.name, "paused");
    await Promise.all([1, 2].map(() => post(ticket.name, "retry", { state: "paused" })));
    await reaches(ticket.name, "in-review");
    expect((await post(ticket.name, "retry", { state: "paused" })).status).toBe(409);
    const outcomes = (await jobOf(ticket.name)).timeline.filter(({ kind }) => kind === "outcome");
    expect(outcomes).toHaveLength(2);

    await forge.merge(at.repo, ticket.number);
    await done(ticket.name);
    expect((await post(ticket.name, "retry")).status).toBe(409);
    site.jira.addLabel(ticket.name, "aea-retry");
    await site.status(ticket.name, "The ticket is Done");
  });
});

describe("a failure of the installation is no failure of a job", () => {
  const logged = (words: string, from = site.service.output.length) =>
    site.eventually(`"${words}" in the log`, () =>
      site.service.output.slice(from).some((line) => line.includes("Trying again") && line.includes(words)),
    );

  it("goes on by itself when the forge's token has been renewed", async () => {
    const at = await repository("TOKEN");
    const ticket = await at.add(1);
    const token = forge.auth.tokens.get(forge.settings.token ?? "") ?? { expiresAt: 0 };
    token.expiresAt = 0;
    const refused = logged("401");
    await forge.comment(at.repo, ticket.number, { by: "reviewer", text: "Add unit.txt" });
    at.file(2);
    await refused;
    token.expiresAt = Number.POSITIVE_INFINITY;
    await ticket.said("Changed");
    await site.status("TOKEN-2", "is open for review");
  });

  it("finishes a ticket that was merged while Jira's token was expired", async () => {
    const at = await repository("JIRA");
    const ticket = await at.add(1);
    await site.idle();
    site.jira.expireToken();
    const refused = logged("JIRA_API_TOKEN");
    await forge.merge(at.repo, ticket.number);
    await refused;
    site.jira.renewToken();
    await done(ticket.name);
  });
});
