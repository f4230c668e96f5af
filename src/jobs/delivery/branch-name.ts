import { Refusal } from "../../domain/errors.ts";
import { servedFor } from "../site.ts";
import { branchName } from "../template.ts";
import type { Turn } from "../turn.ts";

const MOST_BRANCHES = 50;

/** Gives the job the first of `aea/KEY`, `aea/KEY-2`, … that has neither commits nor a pull request. */
export async function chooseBranch(turn: Turn): Promise<void> {
  const { site, job } = turn;
  if (job.branch) return;
  const served = servedFor(site, job);
  const mirror = await served.mirror();
  for (let number = 1; number <= MOST_BRANCHES; number++) {
    const branch = branchName(site.policy.git.branchPrefix, job.ticket, number);
    const [pull, [head]] = await Promise.all([served.forge.findPull(branch), mirror.fetch([branch])]);
    if (pull?.state === "open") {
      throw new Refusal(`${pull.url} is open from ${branch}, and is not this job's. Merge or close it first.`);
    }
    if (!pull && !head) return turn.update({ branch });
  }
  throw new Refusal(`${job.ticket} has had ${MOST_BRANCHES} branches, which is the limit.`);
}
