import type { LoggedCommit } from "../../workspace/git/repository.ts";
import type { Job } from "../job.ts";

export interface ChangeTrailer {
  readonly job: string;
  /** The commit's number within its job, from 1. */
  readonly place: number;
  /** How the digest begins of the version of the ticket that the commit follows. */
  readonly input?: string;
}

const INPUT_DIGITS = 8;

/**
 * Writes the `AEA-Change` trailer of the commit that is to follow `work`. It stays the same whichever worker makes the
 * commit, and through a rebase. A branch names one job throughout: the one that began it, even once it is adopted.
 */
export function formatChangeTrailer({ id, adopted, run }: Job, work: NonNullable<Job["work"]>): string {
  const input = run?.number === work.run ? `/${run.input.slice(0, INPUT_DIGITS)}` : "";
  return `AEA-Change: ${adopted ?? id}/${work.commits.length + 1}${input}`;
}

export function parseChangeTrailer({ message }: LoggedCommit): ChangeTrailer | undefined {
  const [, job, place, input] = /^AEA-Change: ([^\s/]+)\/(\d+)(?:\/(\w+))?$/m.exec(message) ?? [];
  return job === undefined ? undefined : { job, place: Number(place), input };
}

/** Whether AEA made the commit for this ticket. The base's history has its commits for other tickets too. */
export function isJobCommit({ id, adopted }: Pick<Job, "id" | "adopted">, commit: LoggedCommit): boolean {
  return parseChangeTrailer(commit)?.job === (adopted ?? id);
}
