import type { ZodType } from "zod";
import type { Job } from "../job.ts";
import type { Services } from "../services.ts";

/** Returns the result that is recorded under `name`, or else runs `work` and records that. */
export type StepRecorder = <T>(name: string, schema: ZodType<T>, work: () => Promise<T>) => Promise<T>;

/** Records in the database. A retry of the job starts with no records. */
export function recordInJob({ store }: Services, job: Job): StepRecorder {
  return (name, schema, work) => store.steps.once(job.id, `${name}:${job.retry.count}`, schema, work);
}

export function recordInMemory(): StepRecorder {
  const results = new Map<string, unknown>();
  return async (name, schema, work) => {
    if (!results.has(name)) results.set(name, await work());
    return schema.parse(results.get(name));
  };
}
