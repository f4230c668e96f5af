import { z } from "zod";
import type { CiRun, Forge } from "../../domain/forge.ts";
import { plainLog } from "../forge-text/log.ts";
import { type CiMethods, newestOfEach, STATUS_STATES, worstOfEachName } from "../github-dialect/ci.ts";
import { unless } from "../http/client.ts";
import type { Api } from "./api.ts";

const Progress = z.object({
  id: z.number(),
  status: z.string().nullable(),
  conclusion: z.string().nullable(),
  html_url: z.string().nullable(),
});
type Progress = z.infer<typeof Progress>;

const Workflow = Progress.extend({
  workflow_id: z.number(),
  path: z.string(),
  event: z.string(),
  check_suite_id: z.number().optional(),
});
type Workflow = z.infer<typeof Workflow>;
const Job = Progress.extend({ name: z.string() });
const Check = Job.extend({ details_url: z.string().nullable(), check_suite: z.object({ id: z.number() }).nullable() });
const Status = z.object({ id: z.number(), context: z.string(), state: z.string(), target_url: z.string().nullable() });

const Workflows = z.object({ workflow_runs: z.array(Workflow) }).transform((page) => page.workflow_runs);
const Jobs = z.object({ jobs: z.array(Job) }).transform((page) => page.jobs);
const Checks = z.object({ check_runs: z.array(Check) }).transform((page) => page.check_runs);
const Statuses = z.object({ statuses: z.array(Status) }).transform((page) => page.statuses);

const CONCLUSIONS: Readonly<Record<string, CiRun["state"]>> = {
  success: "passed",
  neutral: "passed",
  action_required: "pending",
  cancelled: "cancelled",
  stale: "cancelled",
};

/** CI reports in three ways: as Actions jobs, as other Apps' checks, and as commit statuses. */
export function ciOf(api: Api): Pick<Forge, CiMethods> {
  return {
    async ciRuns(commit) {
      // Actions can be turned off, and a fine-grained token cannot be given the checks permission.
      const [workflows = [], checks = [], statuses] = await Promise.all([
        unless([403, 404], api.list(Workflows, "/actions/runs", { head_sha: commit })),
        unless([403], api.list(Checks, "/commits/{commit}/check-runs", { commit })),
        api.list(Statuses, "/commits/{commit}/status", { commit }),
      ]);
      const latest = newestOfEach(workflows, ({ workflow_id, event }) => `${workflow_id} ${event}`);
      const jobs = await Promise.all(latest.map((workflow) => actionsJobs(api, workflow)));
      const suites = new Set(workflows.map((workflow) => workflow.check_suite_id));
      const otherChecks = checks.filter((check) => !suites.has(check.check_suite?.id));
      return worstOfEachName([
        ...jobs.flat(),
        ...newestOfEach(otherChecks, ({ name }) => name).flatMap((check) =>
          runOf({ ...check, html_url: check.details_url ?? check.html_url }, `check:${check.id}`, check.name),
        ),
        ...statuses.map(statusRun),
      ]);
    },

    async ciLog(run) {
      const { job } = actionsIds(run);
      // 410: the log has expired.
      const log = job && (await unless([403, 404, 410], api.send("GET", "/actions/jobs/{job}/logs", { job })));
      if (!log) return undefined;
      return plainLog(log.data instanceof ArrayBuffer ? new TextDecoder().decode(log.data) : String(log.data));
    },

    async rerun(run) {
      const { workflow } = actionsIds(run);
      if (!workflow) return false;
      const starting = api.send("POST", "/actions/runs/{workflow}/rerun-failed-jobs", { workflow });
      if (await unless([403, 404, 409, 422], starting)) return true;
      // That call restarts every failed job of the workflow, so it is refused for the second of them.
      const Attempt = Progress.extend({ run_attempt: z.number().default(1) });
      const now = await unless([403, 404], api.json(Attempt, "GET", "/actions/runs/{workflow}", { workflow }));
      return now !== undefined && now.status !== "completed" && now.run_attempt > 1;
    },
  };
}

/** Named by the workflow's file, since the name of its run can hold the commit's message. */
async function actionsJobs(api: Api, workflow: Workflow): Promise<CiRun[]> {
  const file = workflow.path.replace(/^\.github\/workflows\/|@.*/g, "");
  const jobs = await api.list(Jobs, "/actions/runs/{id}/jobs", { id: workflow.id });
  const runs = jobs.flatMap((job) => runOf(job, `actions:${workflow.id}:${job.id}`, `${file} / ${job.name}`));
  // A job that waits for others is not listed yet, and a workflow that cannot start has no jobs at all.
  const isWaiting = workflow.status !== "completed" && !runs.some(({ state }) => state === "pending");
  return isWaiting || jobs.length === 0 ? [...runs, ...runOf(workflow, `actions:${workflow.id}`, file)] : runs;
}

function actionsIds(run: CiRun): { workflow?: string; job?: string } {
  const [, workflow, job] = /^actions:(\d+)(?::(\d+))?$/.exec(run.id) ?? [];
  return { workflow, job };
}

/** A job that was skipped has verified nothing, so it is left out. */
function runOf({ status, conclusion, html_url: url }: Progress, id: string, name: string): CiRun[] {
  if (conclusion === "skipped") return [];
  const state = status === "completed" && conclusion ? (CONCLUSIONS[conclusion] ?? "failed") : "pending";
  return [{ id, name, state, ...(url && { url }) }];
}

function statusRun({ id, context, state, target_url: url }: z.infer<typeof Status>): CiRun {
  return { id: `status:${id}`, name: context, state: STATUS_STATES[state] ?? "pending", ...(url && { url }) };
}
