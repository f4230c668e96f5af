import { z } from "zod";
import type { CiRun } from "../../domain/forge.ts";
import { jobName } from "../bitbucket-dialect/job-name.ts";
import { Time } from "../http/answer.ts";
import { type Client, path } from "../http/client.ts";
import { listing } from "./api.ts";

const Status = z
  .object({
    key: z.string(),
    name: z.string().nullish(),
    state: z.string(),
    url: z.string().nullish(),
    ref: z.string().nullish(),
    dateAdded: Time.optional(),
    updatedDate: Time.optional(),
  })
  .transform((status) => ({ ...status, at: status.updatedDate ?? status.dateAdded ?? "" }));

const STATES: Readonly<Record<string, CiRun["state"]>> = {
  INPROGRESS: "pending",
  SUCCESSFUL: "passed",
  FAILED: "failed",
};

/** This API is deprecated, but its successor cannot list. It has earlier runs of a job too. */
export async function ciRuns(client: Client, commit: string): Promise<CiRun[]> {
  const statuses = await listing(client, Status, path`/build-status/latest/commits/${commit}`, { orderBy: "OLDEST" });
  const latest = new Map(statuses.sort((a, b) => a.at.localeCompare(b.at)).map((status) => [status.key, status]));
  return [...latest.values()].map(({ key, name, state, url, ref, at }) => ({
    id: `${key} ${at}`,
    name: jobName(name || key, ref),
    state: STATES[state] ?? "cancelled",
    ...(url && { url }),
  }));
}
