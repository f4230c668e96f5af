import { lazyAsync } from "../../base/memoize.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import type { Job } from "../job.ts";
import { configuredRepoOf, type Services } from "../services.ts";
import type { ChangeTesterOptions } from "./change-tester.ts";
import { readNumberSources } from "./number-sources.ts";
import { recordInJob } from "./step-recorder.ts";

/** Gathers what the service needs to try out and check a job's changes on `base`. `comments` are the reviewers'. */
export function testerOptionsFor(
  services: Services,
  job: Job,
  repository: Repository,
  base: string,
  comments: readonly string[] = job.work?.reviewNumbers ?? [],
): Required<Omit<ChangeTesterOptions, "fork">> {
  const { commands, search, secrets, store, tracker } = services;
  const readSources = async (): Promise<readonly string[]> =>
    readNumberSources(
      { ticket: await store.records.ticket(job.ticket), download: (file) => tracker.download(file) },
      comments,
    );
  return {
    repository,
    base,
    commands,
    search,
    secrets,
    protectedPaths: configuredRepoOf(services, job).protectedPaths,
    numberSources: lazyAsync(readSources),
    once: recordInJob(services, job),
  };
}
