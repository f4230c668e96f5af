import { describe, expect, test } from "vitest";
import { PermanentError } from "../../../src/base/errors.ts";
import { createBitbucketCloudHost } from "../../../src/connectors/bitbucket-cloud/host.ts";
import { startBitbucketCloud } from "../../standins/bitbucket-cloud/index.ts";
import type { Standin } from "../../standins/server.ts";
import { optionalReference } from "../../support/optional.ts";
import {
  type BitbucketStage,
  bitbucketPromises,
  bitbucketStage,
  storedPull,
  unexplainedViolations,
} from "../bitbucket-promises.ts";
import { forgeContract } from "../forge-contract.ts";
import { SPEC_FAULTS } from "./spec-faults.ts";

const spec = optionalReference("services/specs/bitbucket-cloud.openapi.json");
const standins: Standin[] = [];

const starter = (auth: "access-token" | "api-token") => async () => {
  const driver = await startBitbucketCloud({ auth });
  standins.push(driver.standin);
  return driver;
};

async function requestsFor({ driver }: BitbucketStage, act: () => Promise<unknown>) {
  const before = driver.standin.exchanges.length;
  await act();
  return driver.standin.exchanges.length - before;
}

forgeContract("Bitbucket Cloud", starter("access-token"), { permissions: false });

describe("with an access token", () => {
  const stage = bitbucketStage(starter("access-token"));

  test("an edit keeps the choice to delete the branch after the merge", async () => {
    const { number } = await stage.open();
    storedPull(stage, number).closesBranch = true;
    await stage.forge.updatePull(number, { body: "New" });
    expect(storedPull(stage, number)).toMatchObject({ body: "New", closesBranch: true });
  });

  test("descriptions and comments are written for Python-Markdown", async () => {
    const [body, written] = ["- 16\\~40\n  - mm", "- 16~40\n    - mm"];
    const { number } = await stage.open({ body });
    await stage.forge.comment(number, { mark: "range", body });
    expect(await stage.seen(number)).toMatchObject({
      body: written,
      comments: [{ text: expect.stringContaining(written) }],
    });
  });

  test("spends few requests", async () => {
    const { driver, forge, repo } = stage;
    const { number, head } = await stage.open();
    await driver.reportCi(repo, head, { name: "build", state: "failed", log: "error" });
    expect(await requestsFor(stage, () => forge.openPulls())).toBe(1);
    expect(await requestsFor(stage, () => forge.pull(number))).toBe(1);
    expect(await requestsFor(stage, () => forge.threads(number))).toBe(3);
    expect(await requestsFor(stage, () => forge.ciRuns(head))).toBe(2);
    expect(await requestsFor(stage, () => stage.host.repository(repo).ciRuns(head))).toBe(1);
  });

  bitbucketPromises(stage, (id) => `@{${id}}`);

  test("knows the account that the settings name, on a pull request that an earlier token opened", async () => {
    const { driver, repo } = stage;
    const { number, pull } = await stage.open();
    await stage.forge.comment(number, { mark: "ours", body: "Done." });
    storedPull(stage, number).author = "other-bot";
    const told = createBitbucketCloudHost({ ...driver.settings, accountId: pull.author.id }, fetch).repository(repo);
    expect(await told.threads(number)).toMatchObject([{ comments: [{ author: { kind: "self" }, mark: "ours" }] }]);
  });

  test("replies outlive the comment that began their thread", async () => {
    const { driver, forge, repo } = stage;
    const { number, path, head } = await stage.open();
    const inline = [{ path, line: 2, text: "Gone" }];
    const [replyTo] = await driver.review(repo, number, { by: "reviewer", verdict: "commented", inline });
    await driver.comment(repo, number, { by: "maintainer", text: "Still true", replyTo });
    Object.assign(storedPull(stage, number).notes[0] ?? {}, { deleted: true });
    await forge.comment(number, { mark: "reply", body: "Changed." }, (await forge.threads(number))[0]);
    expect(await forge.threads(number)).toMatchObject([
      {
        id: replyTo,
        anchor: { path, commit: head.slice(0, 12) },
        comments: [{ body: "Still true" }, { mark: "reply" }],
      },
    ]);
  });

  test("two reviewers who have left stop an update, and nobody is dropped", async () => {
    const { number } = await stage.open();
    storedPull(stage, number).reviewers = ["stranger", "maintainer", "reviewer"];
    stage.driver.stored(stage.repo).departed = ["stranger", "maintainer"];
    await expect(stage.forge.updatePull(number, { body: "New" })).rejects.toThrow(/Remove those who have left/);
    expect(storedPull(stage, number).reviewers).toHaveLength(3);
  });

  test("starts a pipeline again only once, and not at all without the scope", async () => {
    const { driver, forge, repo } = stage;
    const { head } = await stage.branch();
    await driver.reportCi(repo, head, { name: "build", state: "failed", log: "timed out" });
    const run = (await forge.ciRuns(head))[0] ?? expect.fail();
    driver.standin.inject({ method: "POST", path: /pipelines$/, effect: { status: 403 } });
    expect(await forge.rerun(run)).toBe(false);
    expect(await forge.rerun(run)).toBe(true);
    expect(await requestsFor(stage, () => forge.rerun(run))).toBe(0);
  });
});

describe("with an API token", () => {
  const stage = bitbucketStage(starter("api-token"));

  test("asks who it is, and signs in to git under another name", async () => {
    const { number } = await stage.open();
    expect((await stage.driver.connect().repository(stage.repo).pull(number)).author.kind).toBe("self");
    await expect(stage.cloneAsBot()).resolves.toBeTypeOf("string");
  });

  test("knows who may write, unless it is no administrator", async () => {
    const mayWrite = (id: string) => stage.forge.mayWrite({ id, name: id, kind: "person" });
    const ids = (["reviewer", "maintainer", "stranger"] as const).map(stage.driver.accountId);
    expect(await Promise.all([...ids, '" OR permission="admin'].map(mayWrite))).toEqual([true, true, false, false]);
    stage.driver.standin.inject({ path: /permissions/, effect: { status: 403 } });
    expect(await mayWrite(stage.driver.accountId("reviewer"))).toBeUndefined();
  });

  test("a wrong token is a permanent error", async () => {
    const forge = createBitbucketCloudHost({ ...stage.driver.settings, token: "wrong" }, fetch).repository(stage.repo);
    await expect(forge.openPulls()).rejects.toThrow(PermanentError);
  });
});

test.runIf(spec)("sends and receives only what the API specification allows", () => {
  expect(unexplainedViolations(spec ?? "", standins, "/2.0", SPEC_FAULTS)).toEqual([]);
});
