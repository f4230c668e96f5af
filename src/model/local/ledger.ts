import { randomUUID } from "node:crypto";
import { appendFile, mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import lockfile from "proper-lockfile";
import { z } from "zod";
import { digest } from "../../domain/digest.ts";
import { messageOf } from "../../domain/errors.ts";
import type { Account, Charge, Ledger, Spend } from "../../domain/model.ts";
import { sumOf } from "../caps.ts";
import { parseJson } from "../json.ts";
import { replyCacheAt } from "./cache.ts";

/** Long enough to outlast the lock of a process that was killed, which is stale after ten seconds. */
const LOCK_RETRIES = { retries: 100, minTimeout: 10, maxTimeout: 200 };

/** A line in a journal. A later one with the same id replaces it. */
const entrySchema = z.object({
  id: z.string(),
  spend: z.object({ calls: z.number(), tokens: z.number(), ms: z.number(), dollars: z.number() }),
  heldUntil: z.number().default(0),
});
type Entry = z.infer<typeof entrySchema>;

export interface LocalLedgerOptions {
  readonly dir: string;
  /** Whatever tells this ticket from the user's others. */
  readonly ticket: string;
  warn(sentence: string): void;
}

/** For work with no database: a journal for each ticket and each day, shared by all of the user's runs. */
export function localLedger({ dir, ticket, warn }: LocalLedgerOptions): Ledger {
  const spending = join(dir, "spending");
  // Kept here too, so that the caps hold for this run even if the folder cannot be written.
  const own = new Map<string, Entry>();
  let warned = false;

  function carryOn(error: unknown): undefined {
    if (!warned) warn(`The model's caps count this run alone, since ${spending} cannot be used: ${messageOf(error)}`);
    warned = true;
    return undefined;
  }

  async function write(journals: readonly string[], entry: Entry): Promise<void> {
    own.set(entry.id, entry);
    // The line break comes first, to end a line that a killed process left unfinished.
    for (const journal of journals) await appendFile(journal, `\n${JSON.stringify(entry)}`).catch(carryOn);
  }

  return {
    cache: replyCacheAt(join(dir, "replies")),
    recall: async () => undefined,
    reuse: async () => {},
    async reserve(_call, allow) {
      const today = new Date().toISOString().slice(0, "YYYY-MM-DD".length);
      const journals = [`ticket-${digest(ticket)}`, today].map((name) => join(spending, `${name}.jsonl`));
      const unlock = await mkdir(spending, { recursive: true, mode: 0o700 })
        .then(() => lockfile.lock(spending, { retries: LOCK_RETRIES, onCompromised: carryOn }))
        .catch(carryOn);
      try {
        const [ofTicket = [], ofDay = []] = await Promise.all(journals.map(entriesIn));
        const most = allow({
          ticket: accountOf([...ofTicket, ...own.values()]),
          day: accountOf([...ofDay, ...own.values()]),
        });
        if (!most) return undefined;
        const id = randomUUID();
        await write(journals, { id, spend: spendOf(most), heldUntil: Date.now() + most.ms });
        return {
          most,
          settle: (charge) => write(journals, { id, spend: spendOf(charge), heldUntil: 0 }),
          cancel: () => write(journals, { id, spend: sumOf([]), heldUntil: 0 }),
        };
      } finally {
        await unlock?.().catch(carryOn);
      }
    },
  };
}

async function entriesIn(journal: string): Promise<Entry[]> {
  const lines = (await readFile(journal, "utf8").catch(() => "")).split("\n");
  return lines.map((line) => parseJson(entrySchema, line)).flatMap((entry) => ("value" in entry ? [entry.value] : []));
}

function accountOf(entries: readonly Entry[]): Account {
  const now = Date.now();
  const latest = [...new Map(entries.map((entry) => [entry.id, entry])).values()];
  const total = (held: boolean): Spend =>
    sumOf(latest.filter(({ heldUntil }) => heldUntil > now === held).map(({ spend }) => spend));
  return { spent: total(false), held: total(true) };
}

function spendOf({ inputTokens, outputTokens, ms, dollars }: Charge): Spend {
  return { calls: 1, tokens: inputTokens + outputTokens, ms, dollars };
}
