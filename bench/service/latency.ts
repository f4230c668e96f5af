import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { GIT_ENV } from "../../test/standins/hosted-repositories.ts";
import { printTable, quantile } from "../table.ts";
import { watchFootprint } from "./footprint.ts";
import { addStandard, hostMaterials, MATERIALS, MATERIALS_LISTED } from "./material.ts";
import { onStage, type Stage, seconds, waitFor } from "./stage.ts";

const WARM_UP = 2;
const TICKETS = 7;
const TIMES_BARE_GIT = 5;

/** From a material ticket's webhook to its pull request. Each is merged before the next, so the base has always moved. */
export async function benchLatency(): Promise<void> {
  const { times, footprint } = await onStage(async (stage) => {
    const { world } = stage;
    await hostMaterials(stage);
    const service = await stage.serve({ settings: { repositories: [MATERIALS_LISTED] } });
    await world.sendWebhooksTo(service.url, [MATERIALS]);
    const byHand = await bareGit(stage);

    async function settled(key: string, status: string): Promise<void> {
      await waitFor(`${key} to be ${status}`, () => world.jira.view(key).status === status);
      // The bot's own writes come back as webhooks.
      await sleep(1000);
    }

    const footprintOf = await watchFootprint(stage, MATERIALS);
    const taken: { ours: number; bare: number }[] = [];
    for (let number = 1; number <= WARM_UP + TICKETS; number++) {
      const ours = await seconds(() => addStandard(stage, number));
      await settled(`MAT-${number}`, "In Review");
      taken.push({ ours, bare: await byHand(`aea/MAT-${number}`) });
      await world.github.merge(MATERIALS, number);
      await settled(`MAT-${number}`, "Done");
    }
    return { times: taken.slice(WARM_UP), footprint: await footprintOf(taken.length) };
  });
  const median = (side: "ours" | "bare"): number =>
    quantile(
      times.map((each) => each[side]),
      0.5,
    );
  printTable("Webhook to pull request", "AEA", [
    { name: "Against bare git", unit: "s", value: median("ours"), against: median("bare"), most: TIMES_BARE_GIT },
  ]);
  printTable("One ticket, from filed to merged", "AEA", footprint);
}

/** Returns what times the least that git needs to make a branch's change again, in a clone that is one merge behind. */
async function bareGit({ dir, world: { github } }: Stage): Promise<(branch: string) => Promise<number>> {
  const { url, authorization } = await github.connect().repository(MATERIALS).remote();
  const clone = join(dir, "by-hand");
  const git = (cwd: string, args: string[], input?: Uint8Array) =>
    execa("git", ["-c", `http.extraHeader=Authorization: ${authorization}`, ...args], {
      cwd,
      input,
      env: GIT_ENV,
      encoding: "buffer",
      stripFinalNewline: false,
    });
  await git(dir, ["clone", url, clone]);

  return async (branch) => {
    const { stdout: patch } = await git(github.gitDir(MATERIALS), ["diff", "--binary", "main", branch]);
    const tree = join(dir, "trees", branch);
    return seconds(async () => {
      await git(clone, ["fetch", "origin", "main"]);
      await git(clone, ["worktree", "add", "--detach", tree, "FETCH_HEAD"]);
      await git(tree, ["apply", "--index"], patch);
      await git(tree, ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "-m", branch]);
      await git(tree, ["push", "origin", `HEAD:refs/heads/by-hand/${branch}`]);
    });
  };
}
