import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { connect, type Msg } from "@nats-io/transport-node";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { buildEdited } from "../chaos/build.ts";
import { startBitbucketDc } from "../standins/bitbucket-dc/index.ts";
import { startGitHub } from "../standins/github/index.ts";
import { type Files, git, initRepo } from "../support/git.ts";
import { startNats } from "../support/nats.ts";
import { scratch } from "../support/scratch.ts";
import { machineEnv, startService } from "../support/service.ts";
import { BY_HAND, openSite } from "./entry-expert.ts";
import { type Installation, install, suggestion } from "./installation.ts";

const EMPTY = "[entries]\n";
const MANUAL = EMPTY + BY_HAND;
const THREE_SITES = "a.cfg: 1\n\nb.cfg: 2\n\nc.cfg: 3";
const [OPEN_A, OPEN_B, OPEN_C] = [
  openSite("zinc", "a.cfg", "1"),
  openSite("zinc", "b.cfg", "2"),
  openSite("zinc", "c.cfg", "3"),
];
const FILES = { "a.cfg": EMPTY, "b.cfg": MANUAL, "c.cfg": MANUAL, ".aea.yaml": "checks: {}\n" };
/** Its test fails as long as the entry is in some files and not in all. */
const WITH_CHECKS = {
  ...FILES,
  ".aea.yaml": "checks:\n  test: sh check.sh\n",
  "check.sh": 'test $(( $(cat *.cfg | grep -c "^zinc=") % 3 )) = 0\n',
};

let main: string;

beforeAll(async () => {
  const expert = JSON.stringify(fileURLToPath(new URL("entry-expert.ts", import.meta.url)));
  main = await buildEdited(scratch(), [
    ["service/experts.ts", "import { GUIDES_DIR }", `import { entryExpert } from ${expert};\nimport { GUIDES_DIR }`],
    ["service/experts.ts", "return [", "return [entryExpert, "],
  ]);
});

/** The open sites that a report starts with. */
function listedIn(report: string) {
  const [, list = ""] = /^> \*\*Partial: do not merge yet.*\n> ?\n((?:> - .*\n)+)/.exec(report) ?? [];
  return list.match(/(?<=^> - ).*/gm) ?? [];
}

describe("aea run", () => {
  function run(repo: string, text: string, ...flags: string[]) {
    const ticket = join(scratch(), "ticket.md");
    writeFileSync(ticket, `# MAT-1: zinc\n\n${text}\n`);
    const env = { ...machineEnv(), XDG_CACHE_HOME: scratch() };
    const args = [main, "run", "--repo", repo, "--ticket", ticket, ...flags];
    return execa(process.execPath, args, { env, extendEnv: false, reject: false });
  }

  it("keeps what was written on a branch, although it would fail the tests, and names the open sites first", async () => {
    const repo = initRepo(scratch(), WITH_CHECKS);
    const { exitCode, stdout } = await run(repo, THREE_SITES, "--json");
    const { report, ...result } = JSON.parse(stdout);

    expect({ exitCode, ...result }).toEqual({ exitCode: 0, status: "partial", branch: "aea/MAT-1" });
    expect(listedIn(report)).toEqual([OPEN_B, OPEN_C]);
    expect(report).toContain("| Build and tests | not run | The change is partial");
    expect(git(repo, "show", "aea/MAT-1:a.cfg")).toBe("[entries]\nzinc=1");
  });

  it("says so without --json too, in the ticket's language", async () => {
    const { exitCode, stdout, stderr } = await run(
      initRepo(scratch(), FILES),
      `아연을 추가해 주세요.\n\n${THREE_SITES}`,
    );

    expect(exitCode).toBe(0);
    expect(stdout).toMatch(/^> \*\*미완성.*2곳/);
    expect(stderr).toContain("aea/MAT-1. It is partial");
  });

  it("still refuses a partial change that breaks a rule for files", async () => {
    const repo = initRepo(scratch(), { ...FILES, "Jenkinsfile.cfg": EMPTY });
    const { exitCode, stdout } = await run(repo, `Jenkinsfile.cfg: 9\n\n${THREE_SITES}`, "--json");

    expect({ exitCode, ...JSON.parse(stdout) }).toMatchObject({ exitCode: 1, status: "failed", branch: null });
  });
});

describe("the service", () => {
  let site: Installation;
  let nats: Awaited<ReturnType<typeof startNats>>;

  beforeAll(async () => {
    nats = await startNats(scratch());
    site = await install({
      forges: { github: await startGitHub(), center: await startBitbucketDc() },
      projects: {
        LIFE: {},
        BUILT: {},
        BROKEN: {},
        EDIT: { drafts: false, forge: "center" },
        REDO: { drafts: false },
        REVIEW: {},
        EARLY: {},
        FAST: {},
        REMOTE: { drafts: false },
      },
      settings: {
        review: { quietSeconds: 0.2 },
        sandbox: { kind: "unsandboxed" },
        experts: [{ name: "outside", description: "Another program.", label: "remote" }],
      },
      env: { NATS_URL: nats.url },
      start: (options) => startService({ ...options, main }),
    });
  });
  afterAll(async () => {
    await site?.close();
    await nats?.stop();
  });

  /** Files the ticket in a new repository, and waits for the first word on its pull request. */
  async function open(key: string, files: Files = FILES, labels: string[] = []) {
    const project = await site.project(key, initRepo(scratch(), files));
    const { forge, repo } = project;
    const [name, branch] = [`${key}-1`, `aea/${key}-1`];
    site.jira.createTicket({
      key: name,
      summary: "zinc",
      description: THREE_SITES,
      labels: [`repo:${repo}`, ...labels],
    });
    await site.status(name, "Pull request");
    const seen = () => site.eventually("the pull request", () => project.pull(branch));
    return {
      ...project,
      name,
      branch,
      seen,
      number: (await seen()).number,
      job: async () => (await site.service.request(`/api/jobs/${name}`)).json(),
      push: (files: Files) => forge.push(repo, branch, files),
      ci: (state: "passed" | "failed") =>
        forge.reportCi(repo, project.head(branch), { name: "build", state, log: "error: undefined reference" }),
      /** Waits until the description lists just these sites, and returns the pull request once all is done. */
      async lists(...sites: string[]) {
        await site.eventually(
          `${sites.length} open sites`,
          async () => listedIn((await seen()).body).join() === sites.join(),
        );
        await site.idle();
        return seen();
      },
    };
  }

  /** What a person does on GitHub before merging a draft. */
  function markReady({ forge, repo, number }: Awaited<ReturnType<typeof open>>) {
    return forge.connect().repository(repo).updatePull(number, { ready: true });
  }

  it("asks for a person, ignores CI, follows each push, and then goes on as with any pull request", async () => {
    const { name, forge, repo, number, job, push, ci, lists, seen } = await open("LIFE");
    expect(await lists(OPEN_B, OPEN_C)).toMatchObject({ draft: true, title: "[Partial] LIFE-1: Add zinc" });
    expect(await site.status(name, "needs a person")).toMatch(/zinc=2[\s\S]*zinc=3/);
    expect(await job()).toMatchObject({
      state: "partial",
      open: [OPEN_B, OPEN_C],
      note: expect.stringContaining(OPEN_B),
    });
    const waiting = await (await site.service.request("/api/jobs?state=needs-person")).json();
    expect(waiting).toMatchObject({ items: [{ ticket: name }] });

    await ci("failed");
    await site.idle();
    await push({ "b.cfg": `${MANUAL}zinc=20\n` });
    await ci("passed");
    expect(await lists(OPEN_C)).toMatchObject({
      draft: true,
      body: expect.stringMatching(/Differs from the ticket:\*\* zinc is 20 .* Asked for by/),
      comments: [],
    });
    expect(await site.status(name, "needs a person")).not.toContain("zinc=2");
    expect(site.jira.view(name).status).toBe("To Do");
    expect(site.slack.messages.filter(({ shown }) => shown.includes(`${name} needs a person`))).toHaveLength(1);
    expect(await job()).toMatchObject({
      timeline: expect.not.arrayContaining([expect.objectContaining({ state: "revising" })]),
    });

    await push({ "b.cfg": `${MANUAL}zinc=2\n`, "c.cfg": `${MANUAL}zinc=3\n` });
    expect(await lists()).toMatchObject({
      draft: true,
      title: "LIFE-1: Add zinc",
      body: expect.stringContaining("Not built here"),
    });
    expect(site.jira.view(name).status).toBe("In Review");
    await ci("passed");
    await site.eventually("the pull request to be ready", async () => !(await seen()).draft);
    await forge.merge(repo, number);
    await site.eventually("the ticket to be done", () => site.jira.view(name).status === "Done");
  });

  it("builds the change once people have finished it, and marks it ready when that passes", async () => {
    const { push, lists, seen } = await open("BUILT", WITH_CHECKS);
    expect((await lists(OPEN_B, OPEN_C)).body).toContain("| Build and tests | not run | The change is partial");

    await push({ "b.cfg": `${MANUAL}zinc=2\nzinc=2\n`, "c.cfg": `${MANUAL}zinc=3\n` });
    expect(await lists()).toMatchObject({
      draft: true,
      body: expect.stringMatching(/b\.cfg has zinc twice[\s\S]*fails its checks[\s\S]*\| test \| \*\*failed/),
    });

    await push({ "b.cfg": `${MANUAL}zinc=2\n` });
    await site.eventually("the pull request to be ready", async () => !(await seen()).draft);
    expect((await seen()).body).toContain("| test | passed |");
    expect((await seen()).body).not.toMatch(/twice|fails its checks|before the latest push/);
  });

  it("falls back to the draft if its completion fails the build, and shows what was tried", async () => {
    const { branch, read, lists } = await open("BROKEN", WITH_CHECKS, ["completed"]);
    expect((await lists(OPEN_B, OPEN_C)).body).toMatch(/\| test \| \*\*failed[\s\S]*\+zinc=2/);
    expect([read(branch, "a.cfg"), read(branch, "b.cfg")]).toEqual([`${EMPTY}zinc=1\n`, MANUAL]);
  });

  it("follows edits of the ticket into a draft and out of it, also where drafts are turned off", async () => {
    const { name, lists } = await open("EDIT", { ...FILES, "b.cfg": EMPTY, "c.cfg": EMPTY });
    expect((await lists()).draft).toBe(false);

    site.jira.edit(name, { description: `${THREE_SITES.replace("1", "7")}\n\nd.cfg: 4` });
    expect((await lists(openSite("zinc", "d.cfg", "4"))).draft).toBe(true);
    site.jira.edit(name, { description: `${THREE_SITES.replace("1", "7")}\n\nd.cfg: 5` });
    expect((await lists(openSite("zinc", "d.cfg", "5"))).draft).toBe(true);
    site.jira.edit(name, { description: THREE_SITES.replace("1", "7") });
    expect((await lists()).draft).toBe(false);
  });

  it("lists the open sites of a change that is redone on a new base, without those that people wrote", async () => {
    const { forge, repo, branch, read, push, lists } = await open("REDO", { ...FILES, "b.cfg": EMPTY });
    expect((await lists(OPEN_C)).draft).toBe(true);
    await push({ "c.cfg": `${MANUAL}zinc=3\n` });
    expect((await lists()).draft).toBe(false);

    await forge.push(repo, "main", { "a.cfg": MANUAL });
    expect(await lists(OPEN_A)).toMatchObject({
      draft: true,
      body: expect.stringContaining("making the change again"),
    });
    expect(read(branch, "c.cfg")).toContain("zinc=3");
  });

  it("lets a review write an open site, and not delete a written one", async () => {
    const { forge, repo, number, branch, read, lists, seen } = await open("REVIEW", WITH_CHECKS);
    const inline = [{ path: "a.cfg", line: 2, text: suggestion("# gone") }];
    await forge.review(repo, number, { by: "reviewer", verdict: "changes-requested", inline });
    await site.eventually("the refusal", async () =>
      (await seen()).comments.some(({ text }) => text.includes("would undo a site")),
    );

    site.model.answerWith(({ material }) => {
      const new_content = `[entries]\n${/`b.cfg`: kept by hand. Add (zinc=\d)/.exec(material)?.[1]}`;
      const modifications = [{ path: "b.cfg", action: "replace", old_content: "[entries]", new_content }];
      return { answers: [{ thread: 1, action: "changed", reply: "Written.", modifications }] };
    });
    await forge.comment(repo, number, { by: "reviewer", text: "Write the first open site." });
    expect((await lists(OPEN_C)).draft).toBe(true);
    expect([read(branch, "a.cfg"), read(branch, "b.cfg")]).toEqual([`${EMPTY}zinc=1\n`, `${EMPTY}zinc=2\n${BY_HAND}`]);
  });

  it("does not finish a ticket whose pull request is merged with a site open", async () => {
    const ticket = await open("EARLY");
    await markReady(ticket);
    await ticket.push({ "b.cfg": `${MANUAL}zinc=2\n` });
    expect((await ticket.lists(OPEN_C)).draft).toBe(false);
    await ticket.forge.merge(ticket.repo, ticket.number);

    expect(await site.status(ticket.name, "was merged")).toMatch(/not finished[\s\S]*zinc=3/);
    await site.idle();
    expect(site.jira.view(ticket.name).status).toBe("To Do");
  });

  it("finishes a ticket whose sites were written and merged before it saw the push", async () => {
    const ticket = await open("FAST");
    site.jira.comment(ticket.name, "@aea stop");
    await site.status(ticket.name, "Stopped");
    await ticket.push({ "b.cfg": `${MANUAL}zinc=2\n`, "c.cfg": `${MANUAL}zinc=3\n` });
    await markReady(ticket);
    await ticket.forge.merge(ticket.repo, ticket.number);

    await site.eventually("the ticket to be done", () => site.jira.view(ticket.name).status === "Done");
    expect(await site.status(ticket.name, "was merged")).not.toContain("not finished");
  });

  it("asks an expert in another program what is still open, and waits for it while it is down", async () => {
    const { host, username, password } = new URL(nats.url);
    const program = await connect({ servers: host, user: username, pass: password });
    onTestFinished(() => program.close());
    async function answer(request: Msg) {
      const { ask, verify } = request.json<{ ask: string; verify?: { open: string[] } }>();
      const { items } = (await program.request(ask, JSON.stringify({ read: "b.cfg" }), { timeout: 60_000 })).json<{
        items: string[];
      }>();
      const modifications = [
        { path: "a.cfg", action: "replace", old_content: "[entries]", new_content: "[entries]\nzinc=1" },
      ];
      const reply = verify
        ? { open: items.join().includes("zinc=") ? [] : verify.open }
        : { status: "changed", title: "Add zinc", report: "Added.", open: [OPEN_B], modifications };
      request.respond(JSON.stringify(reply));
    }
    const listen = () =>
      program.subscribe("aea.expert.outside", { callback: (_error, request) => void answer(request) });
    const listening = listen();
    const { push, lists, job } = await open("REMOTE", FILES, ["remote"]);
    expect((await lists(OPEN_B)).draft).toBe(true);

    await listening.drain();
    await push({ "b.cfg": `${MANUAL}zinc=2\n` });
    await site.eventually("a try that fails", () =>
      site.service.output.some((line) => line.includes("Nobody listens")),
    );
    listen();
    expect((await lists()).draft).toBe(false);
    expect(await job()).toMatchObject({ state: "in-review", open: [] });
  });
});
