import { findWrittenPasswords, scrubbingPasswords } from "../../gate/passwords.ts";
import type { Scrub } from "../../telemetry/scrub.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";
import { readNumberSources } from "./number-sources.ts";

/**
 * Adds to the job the passwords that its ticket and attachments give. None is ever dropped: what a model wrote outlasts
 * the comment that it copied from.
 */
export async function recordTicketPasswords(leased: LeasedJob): Promise<void> {
  const { store, tracker } = leased.services;
  const { ticket: key, passwords: known = [] } = leased.job;
  const ticket = await store.records.ticket(key);
  const found = findWrittenPasswords(await readNumberSources({ ticket, download: (file) => tracker.download(file) }));
  const passwords = [...new Set([...known, ...found])];
  if (passwords.length > known.length) await leased.update({ passwords });
}

/** Returns the scrubber for text that goes to a forge, whose readers may not be allowed to see the ticket. */
export function forgeScrubber({ services, job }: LeasedJob): Scrub {
  return scrubbingPasswords(services.scrub, job.passwords ?? []);
}
