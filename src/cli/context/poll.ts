import { messageOf } from "../../base/errors.ts";
import type { BriefingHead } from "../../domain/briefing.ts";
import type { BriefingService, ContextStatus } from "../../domain/briefing-service.ts";
import type { Scrub } from "../../telemetry/scrub.ts";
import { stripTerminalControls } from "../terminal.ts";

export interface BriefingPollEntry {
  readonly ticket: string;
  readonly result: "built" | "unchanged" | "skipped" | "failed";
  readonly score?: number;
  readonly note: string;
}

export interface BriefingPollOptions {
  readonly scrub: Scrub;
  readonly signal?: AbortSignal;
  onEntry(entry: BriefingPollEntry): void;
}

/** Polls once, and refreshes the briefing of each ticket that is due. A ticket that fails does not stop the others. */
export async function pollBriefings(
  briefings: BriefingService,
  { scrub, signal, onEntry }: BriefingPollOptions,
): Promise<BriefingPollEntry[]> {
  const entries: BriefingPollEntry[] = [];
  for (const ticket of await briefings.poll()) {
    if (signal?.aborted) break;
    const entry = await refreshTicket(briefings, ticket).catch(
      (error: unknown): BriefingPollEntry => ({ ticket, result: "failed", note: scrub(messageOf(error)) }),
    );
    entries.push(entry);
    onEntry(entry);
  }
  return entries;
}

async function refreshTicket(briefings: BriefingService, ticket: string): Promise<BriefingPollEntry> {
  const refreshed = await briefings.refresh(ticket, "polled");
  if (refreshed.result === "skipped") return { ticket, result: refreshed.result, note: refreshed.reason };
  return { ticket, result: refreshed.result, score: refreshed.briefing.score, note: formatScore(refreshed.briefing) };
}

export function formatPollEntry({ ticket, result, note }: BriefingPollEntry): string {
  return stripTerminalControls(`${ticket.padEnd(12)} ${result.padEnd(10)} ${note}`);
}

export function formatContextStatus({
  projects,
  status,
  sources,
  lastPoll,
  briefings,
  due,
  latest,
}: ContextStatus): string {
  return [
    projects.length > 0
      ? `Briefing tickets of ${projects.join(", ")} in "${status}".`
      : 'No project is briefed. List one under "context.projects" in aea.yaml.',
    `Sources:    ${sources.join(", ")}`,
    `Last poll:  ${lastPoll ?? "never"}`,
    `Briefings:  ${briefings}, of which ${due} due`,
    ...latest.map((head) => `  ${head.ticket.padEnd(12)} ${head.builtAt}  ${formatScore(head)}`),
  ].join("\n");
}

function formatScore({ grade, score, gaps, failedSources }: BriefingHead): string {
  const failed = failedSources.length > 0 ? [`Built without ${failedSources.join(", ")}.`] : [];
  return [`${score} of 100, ${grade}.`, ...gaps, ...failed].join(" ");
}
