import { classifier } from "../../agents/classifier/classifier.ts";
import { reviewer } from "../../agents/reviewer/reviewer.ts";
import { runPoller } from "../../bot/poller.ts";
import { outcomeReady, pullChanged, type Queue, taskFor, ticketChanged } from "../../bus/topics.ts";
import type { WorkerOptions } from "../../bus/worker.ts";
import type { Expert } from "../../domain/expert.ts";
import { delivery } from "../../jobs/delivery/delivery.ts";
import { answerRequests, expertWorker } from "../../jobs/expert-worker.ts";
import type { Site } from "../../jobs/site.ts";
import type { Settings } from "../settings/settings.ts";

export interface Role {
  readonly name: string;
  readonly queue?: Queue<unknown>;
  /** Resolves when the role has stopped. */
  run(site: Site, options: WorkerOptions): Promise<void>;
}

/** `bot` also takes the webhooks. */
export function allRoles(experts: readonly Expert[], { pollSeconds, forges }: Settings): Role[] {
  const looksPerHour = new Map(Object.entries(forges).map(([name, forge]) => [name, forge.looksPerHour]));
  return [
    {
      name: "bot",
      async run(site, { signal }) {
        if (pollSeconds > 0) await runPoller(site, { seconds: pollSeconds, looksPerHour }, signal);
      },
    },
    {
      name: "classifier",
      queue: ticketChanged,
      run: (site, options) => site.bus.work(ticketChanged, classifier(site), options),
    },
    ...experts.map(expertRole),
    {
      name: "delivery",
      queue: outcomeReady,
      run: (site, options) => site.bus.work(outcomeReady, delivery(site), options),
    },
    {
      name: "reviewer",
      queue: pullChanged,
      run: (site, options) => site.bus.work(pullChanged, reviewer(site), options),
    },
  ];
}

function expertRole(expert: Expert): Role {
  const queue = taskFor(expert.name);
  return {
    name: expert.name,
    queue,
    run(site, options) {
      answerRequests(site, expert);
      return site.bus.work(queue, expertWorker(site, expert), options);
    },
  };
}
