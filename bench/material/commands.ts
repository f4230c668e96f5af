import { rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { MAIN, machineEnv } from "../../test/support/service.ts";
import { type Cost, timed } from "./cost.ts";
import { gitIn, type Subject } from "./subjects.ts";

export interface Run extends Cost {
  readonly megabytes: number;
  /** The tree that it committed. */
  readonly tree: string;
}

const METER = 'process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS))';
const changedSchema = z.object({ status: z.literal("changed"), branch: z.string() });

/** The built command, with none of this machine's settings and no cached answers. Its branch is deleted afterwards. */
export async function runTicket({ repo, ticket }: Subject, modelEnv: Record<string, string> = {}): Promise<Run> {
  const node = [process.execPath, "--import", `data:text/javascript,${encodeURIComponent(METER)}`];
  const command = [...node, MAIN, "run", "--repo", repo, "--ticket", ticket, "--no-checks", "--fresh", "--json"];
  const env = { ...machineEnv(), XDG_CACHE_HOME: `${repo}-cache`, ...modelEnv };
  const { wall, cpu, stdout, stderr } = await timed(command, { cwd: repo, env, extendEnv: false });
  const { branch } = changedSchema.parse(JSON.parse(stdout));
  const tree = await gitIn(repo, "rev-parse", `${branch}^{tree}`);
  await gitIn(repo, "branch", "-D", branch);
  return { wall, cpu, megabytes: Number(/^peak (\d+)$/m.exec(stderr)?.[1]) / 1024, tree };
}

export async function cleanBuild({ repo, build }: Subject): Promise<Cost> {
  await rm(join(repo, "build"), { recursive: true, force: true });
  return timed(build, { cwd: repo });
}

/** The size, before the change, of the files in which `tree` differs from `HEAD`. */
export async function editedBytes({ repo }: Subject, tree: string): Promise<number> {
  const paths = (await gitIn(repo, "diff", "--name-only", "HEAD", tree)).split("\n");
  const sizes = await gitIn(repo, "ls-tree", "--format=%(objectsize)", "HEAD", ...paths);
  return sizes.split("\n").reduce((sum, size) => sum + Number(size), 0);
}
