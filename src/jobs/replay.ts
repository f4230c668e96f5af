import { z } from "zod";
import { Refusal } from "../domain/errors.ts";
import { literal } from "../domain/markdown.ts";
import { retryJob } from "./actions.ts";
import type { Job } from "./job.ts";
import type { Site } from "./site.ts";
import type { KeptLetter } from "./store/dead-letters.ts";
import type { Store } from "./store/store.ts";
import { storable } from "./store/tables.ts";

/** The ids that any of our messages may carry. */
const messageSchema = z.looseObject({
  job: z.string().optional(),
  ticket: z.string().optional(),
  repo: z.string().optional(),
  number: z.int32().optional(),
});

function messageIn({ body }: KeptLetter): z.infer<typeof messageSchema> | undefined {
  try {
    return messageSchema.parse(JSON.parse(body));
  } catch {
    return undefined;
  }
}

export async function jobOfLetter({ jobs }: Store, letter: KeptLetter): Promise<Job | undefined> {
  const { job, ticket, repo, number } = messageIn(letter) ?? {};
  if (job !== undefined) return jobs.byId(storable(job));
  if (ticket !== undefined) return jobs.latest(storable(ticket));
  return repo === undefined || number === undefined ? undefined : jobs.byPull(storable(repo), number);
}

/** Sends the message again. A job that was given up over it would ignore it, so that job is retried too. */
export async function replayLetter(site: Site, letter: KeptLetter): Promise<{ retried: boolean }> {
  const message = messageIn(letter);
  if (!message) throw new Refusal("This message is malformed, and no worker could read it. Discard it.");
  const job = await jobOfLetter(site.store, letter);
  const gaveUp = job && ["failed", "paused"].includes(job.state) && job.note.endsWith(literal(letter.error));
  const retried = gaveUp === true && (await site.store.jobs.latest(job.ticket))?.id === job.id;
  if (retried) await retryJob(site, job);
  await site.bus.publish({ subject: letter.subject, schema: messageSchema }, message);
  await site.store.deadLetters.remove(letter.id);
  return { retried };
}
