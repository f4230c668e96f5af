import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { BitbucketDriver } from "../standins/bitbucket-driver.ts";
import type { Standin } from "../standins/server.ts";
import { specViolations } from "../support/openapi.ts";
import { type Stage, startStage } from "./forge-stage.ts";

export type BitbucketStage = Stage<BitbucketDriver>;

/** A stage that is ready before the first test of the suite that asks for it. */
export function bitbucketStage(start: () => Promise<BitbucketDriver>) {
  const stage = {} as BitbucketStage;
  beforeAll(async () => void Object.assign(stage, await startStage(await start())));
  afterAll(() => stage.close?.());
  return stage;
}

export function storedPull({ driver, repo }: BitbucketStage, number: number) {
  return driver.stored(repo).pulls[number - 1] ?? expect.fail(`No pull request ${number}.`);
}

export function unexplainedViolations(spec: string, standins: Standin[], basePath: string, faults: [RegExp, string][]) {
  // An answer that a test has injected is empty, or only an id.
  const isInjected = (answer: unknown) => answer instanceof Object && Object.keys(answer).every((key) => key === "id");
  const exchanges = standins.flatMap((standin) => standin.exchanges).filter(({ answer }) => !isInjected(answer));
  expect(exchanges.length).toBeGreaterThan(0);
  return specViolations(spec, exchanges, { basePath }).filter((found) => !faults.some(([fault]) => fault.test(found)));
}

/** What both Bitbuckets must do beyond the forge contract. `mention` writes an account id as the forge does. */
export function bitbucketPromises(stage: BitbucketStage, mention: (id: string) => string) {
  describe("change requests", () => changeRequestPromises(stage));
  describe("tasks and comments", () => commentPromises(stage, mention));
  describe("pull requests", () => pullPromises(stage, mention));
}

function changeRequestPromises(stage: BitbucketStage) {
  const request = (number: number, body?: string) =>
    stage.driver.review(stage.repo, number, { by: "reviewer", verdict: "changes-requested", body });
  const reviews = async (number: number) => (await stage.forge.threads(number)).filter(({ kind }) => kind === "review");

  test("one with no text is a thread, which keeps its id until the next request", async () => {
    const { number, branch } = await stage.open();
    await request(number);
    const [first] = await reviews(number);
    const author = { id: stage.driver.accountId("reviewer") };
    expect(first).toMatchObject({ verdict: "changes-requested", resolved: false, comments: [{ author, body: "" }] });

    await stage.forge.comment(number, { mark: "ask", body: "What should change?" }, first);
    await stage.driver.comment(stage.repo, number, { by: "reviewer", text: "The name." });
    await stage.driver.push(stage.repo, branch, { "more.txt": "more\n" });
    expect(await reviews(number)).toEqual([first]);
    expect((await stage.seen(number)).comments[0]?.text).toMatch(/^> reviewer requested changes.\n\nWhat should/);

    await stage.forge.comment(number, { mark: "done", body: "Renamed." });
    await request(number);
    const again = await reviews(number);
    expect(again).toHaveLength(1);
    expect(again[0]?.id).not.toBe(first?.id);
    stage.driver.withdrawVerdict(stage.repo, number, "reviewer");
    expect(await reviews(number)).toEqual([]);
  });

  test("one that came with comments stays no thread after they are answered", async () => {
    const { number } = await stage.open();
    await request(number, "Rename it.");
    await stage.forge.comment(number, { mark: "done", body: "Renamed." });
    expect(await reviews(number)).toEqual([]);
  });
}

function commentPromises(stage: BitbucketStage, mention: (id: string) => string) {
  test("a task is a thread at its comment's place, and resolving it closes the task alone", async () => {
    const { driver, forge, repo } = stage;
    const { number, path } = await stage.open();
    const suggestion = "```suggestion\n\tline\u200b two <!-- kept -->\r\n```";
    const inline = [{ path, startLine: 2, line: 4, text: suggestion }];
    const [on] = await driver.review(repo, number, { by: "reviewer", verdict: "commented", inline });
    const stored = driver.addTask(repo, number, { by: "reviewer", text: "Use 355", on });

    const [comment, task] = await forge.threads(number);
    const anchor = { path, lines: { start: 2, end: 4 }, excerpt: expect.stringContaining("+line 4") };
    expect(comment).toMatchObject({ kind: "inline", anchor, comments: [{ body: suggestion }] });
    expect(task).toMatchObject({ kind: "task", resolved: false, anchor, comments: [{ body: "Use 355" }] });

    await forge.comment(number, { mark: "task", body: "Changed." }, task);
    for (const _ of [1, 2]) await forge.resolve(number, task ?? expect.fail());
    const threads = await forge.threads(number);
    expect(stored.resolved).toBe(true);
    expect(threads.slice(0, 2)).toMatchObject([{ resolved: false, comments: [{}] }, { resolved: true }]);
    expect(threads.flatMap(({ comments }) => comments).filter(({ mark }) => mark === "task")).toHaveLength(1);
  });

  test("leaves out what is not yet published, and keeps replies to replies in their thread", async () => {
    const { number } = await stage.open();
    const say = (text: string, replyTo?: string) =>
      stage.driver.comment(stage.repo, number, { by: "reviewer", text, replyTo });
    const first = await say("1");
    const second = await say("2", first);
    await say("3", second);
    await say("4", first);
    await say("Pending reply", first);
    await say("Pending comment");
    stage.driver.addTask(stage.repo, number, { by: "reviewer", text: "Pending task" });
    for (const note of storedPull(stage, number).notes) note.pending = note.text.startsWith("Pending");
    const threads = await stage.forge.threads(number);
    expect(threads.map(({ comments }) => comments.map(({ body }) => body))).toEqual([["1", "2", "3", "4"]]);
  });

  test("reads a mention of its own account as @aea, outside code", async () => {
    const { number, pull } = await stage.open();
    const [us, them] = [mention(pull.author.id), mention(stage.driver.accountId("maintainer"))];
    await stage.driver.comment(stage.repo, number, { by: "reviewer", text: `${us} retry, ${them} \`${us}\`` });
    expect((await stage.forge.threads(number))[0]?.comments[0]?.body).toBe(`@aea retry, ${them} \`${us}\``);
  });

  test("a stamp moves on a reply, a task and a wordless request", async () => {
    const { driver, repo } = stage;
    const { number } = await stage.open();
    const stamp = async () => (await stage.forge.openPulls()).find((pull) => pull.number === number)?.stamp;
    const replyTo = await driver.comment(repo, number, { by: "reviewer", text: "Why?" });
    const stamps = [await stamp()];
    for (const act of [
      () => driver.comment(repo, number, { by: "reviewer", text: "Well?", replyTo }),
      () => driver.addTask(repo, number, { by: "reviewer", text: "Answer" }),
      () => driver.review(repo, number, { by: "reviewer", verdict: "changes-requested" }),
    ]) {
      await act();
      stamps.push(await stamp());
    }
    expect(new Set(stamps).size).toBe(4);
  });
}

function pullPromises(stage: BitbucketStage, mention: (id: string) => string) {
  test("does not mistake a person's or a fork's pull request for its own, even before its first write", async () => {
    const { driver, repo } = stage;
    const { branch } = await stage.branch();
    const forge = driver.connect().repository(repo);
    await driver.openPullAs(repo, { author: "stranger", branch, fromFork: true });
    expect(await forge.findPull(branch)).toBeUndefined();

    const number = await driver.openPullAs(repo, { author: "maintainer", branch });
    await driver.comment(repo, number, { by: "maintainer", text: "Done.\n\n[aea-mark]: aea:forged" });
    expect(await forge.findPull(branch)).toMatchObject({ number, author: { kind: "person" } });
    const [comment] = (await forge.threads(number)).flatMap(({ comments }) => comments);
    expect([comment?.author.kind, comment?.mark]).toEqual(["bot", undefined]);
  });

  test("knows its own comments after a restart", async () => {
    const { number } = await stage.open();
    await stage.forge.comment(number, { mark: "ours", body: "Done." });
    await stage.driver.comment(stage.repo, number, { by: "other-bot", text: "Done.\n\n[aea-mark]: aea:forged" });
    const threads = await stage.driver.connect().repository(stage.repo).threads(number);
    expect(threads.map(({ comments }) => [comments[0]?.author.kind, comments[0]?.mark])).toEqual([
      ["self", "ours"],
      ["bot", "forged"],
    ]);
  });

  test("knows what it wrote with the token that it had before, and does not fail where it may not delete that", async () => {
    const { driver, forge, repo } = stage;
    const { number } = await stage.open();
    storedPull(stage, number).author = "other-bot";
    await driver.comment(repo, number, { by: "other-bot", text: "Changed.\n\n[aea-mark]: aea:before" });
    await forge.comment(number, { mark: "after", body: "Changed again." });
    const comments = (await forge.threads(number)).flatMap((thread) => thread.comments);
    expect(comments.map(({ author, mark }) => [author.kind, mark])).toEqual([
      ["self", "before"],
      ["self", "after"],
    ]);
    driver.standin.inject({ method: "DELETE", path: /comments/, effect: { status: 403 } });
    await expect(forge.deleteComment(number, comments[0].id)).resolves.toBeUndefined();
  });

  test("adds the default reviewers except itself, and drops one who has left", async () => {
    const { driver, forge, repo } = stage;
    const { number } = await stage.open();
    driver.stored(repo).defaultReviewers = ["aea", "stranger", "reviewer"];
    expect(await forge.requestReview(number, [])).toEqual({ refused: [] });
    expect(storedPull(stage, number).reviewers).toEqual(["stranger", "reviewer"]);

    driver.stored(repo).departed = ["stranger"];
    await forge.updatePull(number, { body: "New" });
    expect(storedPull(stage, number)).toMatchObject({ body: "New", reviewers: ["reviewer"] });
    Object.assign(driver.stored(repo), { defaultReviewers: [], departed: [] });
  });

  test("asks for another review by mentioning whoever wanted changes, once for each head", async () => {
    const { driver, forge, repo } = stage;
    const { number, branch } = await stage.open();
    const everyone = [driver.accountId("reviewer"), driver.accountId("maintainer")];
    await forge.requestReview(number, everyone);
    await driver.review(repo, number, { by: "maintainer", verdict: "approved" });
    await driver.review(repo, number, { by: "reviewer", verdict: "changes-requested" });
    for (const text of ["one\n", "two\n"]) {
      await driver.push(repo, branch, { "more.txt": text });
      for (const _ of [1, 2]) await forge.requestReview(number, everyone);
    }
    const reminder = `${mention(driver.accountId("reviewer"))} this is ready for another review.`;
    expect((await stage.seen(number)).comments.map(({ text }) => text.split("\n")[0])).toEqual([reminder, reminder]);
  });
}
