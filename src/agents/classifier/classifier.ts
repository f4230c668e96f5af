import { Later } from "../../bus/later.ts";
import { pullChanged, type TicketMessage, ticketChanged } from "../../bus/topics.ts";
import type { Handler } from "../../bus/worker.ts";
import { languageOf, wordsFor } from "../../domain/language.ts";
import type { Ticket } from "../../domain/ticket.ts";
import { markShown } from "../../jobs/announce.ts";
import { jobKey } from "../../jobs/job-key.ts";
import { abandon, settle } from "../../jobs/setback.ts";
import type { Site } from "../../jobs/site.ts";
import { hasEnded } from "../../jobs/states.ts";
import type { Lease } from "../../jobs/store/leases.ts";
import { inputOf } from "../../jobs/ticket-digest.ts";
import { holdTicket, type Turn, turnAt } from "../../jobs/turn.ts";
import { twinsAmong } from "../../jobs/twins.ts";
import { asExpertsRead, decide } from "./approval.ts";
import { type Authority, authorityOver, heardFrom } from "./authority.ts";
import { dispatch, sendTask } from "./dispatch.ts";
import { isForUs } from "./intake.ts";
import { obeyOrders } from "./orders.ts";

/** Every ticket event comes here. The event says nothing but which ticket: it is read afresh, and what is missing is done. */
export function classifier(site: Site): Handler<TicketMessage> {
  return {
    handle: ({ ticket: name, late }) =>
      holdTicket(site, name, async (lease) => {
        if (late) await showAfresh(site, lease, name);
        const ticket = await site.tracker.ticket(name);
        if (!ticket || !site.repositories.some(({ projects }) => projects.includes(ticket.project))) return;
        const key = await jobKey(site, ticket);
        if (key === name) await attend(site, lease, key, ticket);
        else await site.bus.publish(ticketChanged, { ticket: key });
      }),
    abandon: async ({ ticket }, error) => abandon(site, await site.store.jobs.latest(ticket), error),
  };
}

/** Forgets what the ticket and the pull request were told, so that both are told again. */
async function showAfresh(site: Site, lease: Lease, key: string): Promise<void> {
  const job = await site.store.jobs.latest(key);
  if (!job || job.trimmed) return;
  await markShown(turnAt(site, lease, job), { status: "", stage: undefined, pull: undefined });
  if (job.repo && job.pull)
    await site.bus.publish(pullChanged, { repo: job.repo, number: job.pull.number, alarm: true });
}

async function attend(site: Site, lease: Lease, key: string, ticket: Ticket): Promise<void> {
  const { jobs, records } = site.store;
  const latest = await jobs.latest(key);
  if (!latest && !isForUs(ticket, site.policy.jira)) return;
  const authority = authorityOver(site, ticket);
  const heard = await heardFrom(authority, ticket);
  const forExperts = asExpertsRead(heard, site.scrub);
  await records.saveTicket(lease, key, forExperts);

  const job = latest ?? (await jobs.create(lease, { ticket: key, attempt: 1 }));
  const orders = { ticket, heard, authority };
  const turn = await obeyOrders(turnAt(site, lease, job), lease, orders);
  const language = languageOf(ticket);
  if (turn.job.language !== language) await turn.update({ language });
  if (turn.job.state === "awaiting-approval") await decide(turn, orders, forExperts);
  for (const twin of twinsAmong(ticket.comments)) await turn.write(() => site.tracker.deleteComment(key, twin.id));
  await settle(turn, () => advance(turn, forExperts, authority));
}

async function advance(turn: Turn, ticket: Ticket, authority: Authority): Promise<void> {
  const { state, run, pull } = turn.job;
  if (hasEnded(state) || state === "paused") return;
  if (ticket.status?.done && !pull && state.startsWith("awaiting")) {
    const note = wordsFor(ticket)({
      en: "The ticket was finished before work could start.",
      ko: "작업을 시작하기 전에 티켓이 완료되었습니다.",
    });
    return turn.update({ state: "declined", note });
  }
  const changed = (turn.job.expert ? run?.input : turn.job.triaged) !== inputOf(ticket);
  if (changed && state === "revising") throw new Later("A round that was cut short must finish first.", 2000);
  if (changed || state === "received" || state === "awaiting-repo") await dispatch(turn, ticket, authority);
  // A crash may have come between storing the run and sending it.
  else if (state === "working") await sendTask(turn);
}
