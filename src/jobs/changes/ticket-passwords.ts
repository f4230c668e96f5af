import type { Outcome } from "../../domain/expert.ts";
import { findWrittenPasswords, scrubbingPasswords } from "../../gate/passwords.ts";
import type { Scrub } from "../../telemetry/scrub.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";
import { readNumberSources } from "./number-sources.ts";

/** An attached log may give a token on every line. */
const MOST_UNQUOTED = 200;

/**
 * Adds to the job the passwords that its ticket and attachments give. None is ever dropped: what a model wrote outlasts
 * the comment that it copied from.
 */
export async function recordTicketPasswords(leased: LeasedJob, outcome: Outcome): Promise<void> {
  const { store, tracker } = leased.services;
  const { ticket: key, passwords: known = [] } = leased.job;
  const ticket = await store.records.ticket(key);
  const found = findWrittenPasswords(await readNumberSources({ ticket, download: (file) => tracker.download(file) }));
  const written = JSON.stringify({ ...outcome, change: undefined }).replaceAll("\\", "");
  // The ticket's own come last.
  const kept = found.filter((password, at) => at >= found.length - MOST_UNQUOTED || written.includes(password));
  const passwords = [...new Set([...known, ...kept])];
  if (passwords.length > known.length) await leased.update({ passwords });
}

/** Returns the scrubber for text that goes to a forge, whose readers may not be allowed to see the ticket. */
export function forgeScrubber({ services, job }: LeasedJob): Scrub {
  return scrubbingPasswords(services.scrub, job.passwords ?? []);
}
