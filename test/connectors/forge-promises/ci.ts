import { expect, test } from "vitest";
import type { Stage } from "../forge-stage.ts";
import type { Abilities } from "./abilities.ts";

export function ciPromises(stage: Stage, { logs = true, rerun = true }: Abilities) {
  const url = "http://ci.invalid/job/1/";
  const commit = () => stage.driver.push(stage.repo, "ci", { "ci.txt": `${Math.random()}\n` });

  test("gives the latest run of each job, on that commit alone", async () => {
    const [head, other] = [await commit(), await commit()];
    expect(await stage.forge.ciRuns(head)).toEqual([]);
    const states = ["passed", "failed", "pending", "passed", "failed"] as const;
    await stage.driver.reportCi(stage.repo, head, { name: "job-0", state: "failed", url });
    for (const [index, state] of states.entries()) {
      await stage.driver.reportCi(stage.repo, head, { name: `job-${index}`, state, url });
    }
    await stage.driver.reportCi(stage.repo, other, { name: "job-1", state: "passed", url });

    const runs = (await stage.forge.ciRuns(head)).toSorted((one, two) => one.name.localeCompare(two.name));
    expect(runs).toMatchObject(
      states.map((state, index) => ({ name: expect.stringContaining(`job-${index}`), state, url })),
    );
    expect(new Set(runs.map(({ id }) => id)).size).toBe(5);
    expect(await stage.forge.ciRuns(other)).toMatchObject([{ name: runs[1]?.name, state: "passed" }]);
  });

  async function failure(where: { url: string } | { log: string }) {
    const head = await commit();
    await stage.driver.reportCi(stage.repo, head, { name: "build", state: "failed", ...where });
    const [run, ...others] = await stage.forge.ciRuns(head);
    expect([run?.state, others]).toEqual(["failed", []]);
    return { head, run: run ?? expect.fail() };
  }

  test("has no log of a job that ran elsewhere, and cannot start it", async () => {
    const { run } = await failure({ url });
    expect(await stage.forge.ciLog(run)).toBeUndefined();
    expect(await stage.forge.rerun(run)).toBe(false);
  });

  test.runIf(logs)("gives the end of its own CI's log as plain text", async () => {
    const { run } = await failure({ log: `${"compiling\n".repeat(40_000)}a.cpp:3: error: 강종` });
    const log = await stage.forge.ciLog(run);
    expect(log?.trimEnd().split("\n").slice(-2)).toEqual(["compiling", "a.cpp:3: error: 강종"]);
    expect(log?.length).toBeLessThan(400_000);
  });

  test.runIf(rerun)("starts its own CI's job again, as a new run of the same name", async () => {
    const { head, run } = await failure({ log: "timed out" });
    expect(await stage.forge.rerun(run)).toBe(true);
    expect(await stage.forge.ciRuns(head)).toMatchObject([{ name: run.name, state: "pending" }]);
    await stage.driver.reportCi(stage.repo, head, { name: "build", state: "failed", log: "timed out" });
    const [again] = await stage.forge.ciRuns(head);
    expect(again).toMatchObject({ name: run.name, state: "failed" });
    expect(again?.id).not.toBe(run.id);
  });
}
