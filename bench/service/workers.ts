import { setTimeout as sleep } from "node:timers/promises";
import { REPOSITORIES, wordingOf } from "../../test/chaos/world.ts";
import { printTable } from "../table.ts";
import { onStage, pullsIn, seconds, waitFor } from "./stage.ts";

const CALL_MS = 1000;
const TICKETS_FOR_EACH_WORKER = 12;
const LEAST_GAIN = 3.4;

/** Tickets for the coder, of four model calls each, all filed at once for one repository. */
export async function benchWorkers(): Promise<void> {
  const [one, four] = [await ticketsAMinute(1), await ticketsAMinute(4)];
  printTable("Tickets finished", "Four workers", [
    { name: "Against one worker", unit: "a minute", value: four, against: one, least: LEAST_GAIN },
  ]);
}

function ticketsAMinute(workers: number): Promise<number> {
  const [repo = ""] = REPOSITORIES;
  const [warmUp = 0, ...numbers] = Array.from({ length: 1 + workers * TICKETS_FOR_EACH_WORKER }, (_, at) => at + 1);
  return onStage(
    async ({ world, serve }) => {
      await world.sendWebhooksTo((await serve({ settings: { workers } })).url);
      async function finish(wanted: readonly number[]): Promise<void> {
        const all = pullsIn(world, repo) + wanted.length;
        for (const number of wanted) {
          const wording = wordingOf({ kind: "coder", number });
          world.jira.createTicket({ key: `CHAOS-${number}`, ...wording, labels: [`repo:${repo}`] });
        }
        await waitFor("the pull requests", () => pullsIn(world, repo) === all, 20);
      }

      await finish([warmUp]);
      world.model.standin.inject({ path: /./, times: Number.POSITIVE_INFINITY, effect: () => sleep(CALL_MS) });
      return (60 * numbers.length) / (await seconds(() => finish(numbers)));
    },
    [warmUp, ...numbers],
  );
}
