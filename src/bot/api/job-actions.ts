import { z } from "zod";
import { ticketForExperts } from "../../agents/classifier/approval.ts";
import { filterToAuthorized } from "../../agents/classifier/authorized-ticket.ts";
import type { Ticket } from "../../domain/ticket.ts";
import type { Job, JobAction } from "../../jobs/job.ts";
import { approvePlan, cancelJob, rejectPlan, retryJob, submitTicket } from "../../jobs/lifecycle/operator-actions.ts";
import type { Services } from "../../jobs/services.ts";
import { JOB_STATES } from "../../jobs/states.ts";
import { ticketPermissionsFor } from "../../jobs/ticket-permissions.ts";
import { actorSchema, jobDetailSchema, jobParamsSchema, ticketKeyParamSchema } from "./job-schemas.ts";
import { findJob, readJobDetail } from "./jobs.ts";
import { type ApiRoute, defineRoute, NotFound, requireServices } from "./route.ts";

const planDecisionSchema = actorSchema.extend({
  plan: z.string().describe("The job's `plan`, as it was when you read it."),
});

interface ActionDeclaration<Body> extends Pick<ApiRoute, "summary" | "description"> {
  readonly body: z.ZodObject & z.ZodType<Body>;
  act(services: Services, job: Job, body: Body): Promise<void>;
}

function action<Body extends { by: string }>(name: JobAction, { act, ...declared }: ActionDeclaration<Body>): ApiRoute {
  return defineRoute({
    ...declared,
    method: "POST",
    path: `/api/jobs/{job}/${name}`,
    params: jobParamsSchema,
    response: jobDetailSchema,
    async handle({ params, body }, parts) {
      const services = requireServices(parts);
      const { job } = await findJob(services.store, params.job);
      await act(services, job, body);
      services.log.info({ ticket: job.ticket }, `${body.by} asked to ${name} ${job.ticket}.`);
      return readJobDetail(job.id, parts);
    },
  });
}

export const jobActionRoutes = [
  action("retry", {
    summary: "Work a ticket again",
    description:
      "An open pull request gets another commit. A job that has ended is followed by a new attempt. Refused while it is being worked, and once it is merged.",
    body: actorSchema.extend({
      state: z.enum(JOB_STATES).optional().describe("The job's `state` when you read it. Refused if it has moved on."),
    }),
    act: (services, job, { by, state }) => retryJob(services, job, by, state),
  }),
  action("cancel", {
    summary: "Stop a job",
    description: "It is paused, and Jira is told. Its pull request stays open, and a retry starts it again.",
    body: actorSchema,
    act: (services, job, { by }) => cancelJob(services, job, by),
  }),
  action("approve", {
    summary: "Approve a plan",
    description: "Refused if the plan or the ticket has changed since you read it.",
    body: planDecisionSchema,
    act: (services, job, body) =>
      approvePlan(services, job, body, async () => {
        const ticket = await requireTicket(services, job.ticket);
        return ticketForExperts(
          await filterToAuthorized(services, ticketPermissionsFor(services, ticket), ticket, job),
          services.scrub,
        );
      }),
  }),
  action("reject", { summary: "Reject a plan", body: planDecisionSchema, act: rejectPlan }),
];

export const submitRoute = defineRoute({
  method: "POST",
  path: "/api/tickets",
  summary: "Submit a ticket",
  description: "It is taken on as if it had been labelled for AEA. Submitting it again starts no second job.",
  body: z.object({ key: ticketKeyParamSchema }),
  response: z.object({
    job: z.string().describe("The job's id."),
    isNew: z.boolean().describe("False if the ticket had a job already."),
  }),
  async handle({ body }, parts) {
    const services = requireServices(parts);
    const { job, isNew } = await submitTicket(services, await requireTicket(services, body.key));
    return { job: job.id, isNew };
  },
});

async function requireTicket({ tracker }: Services, key: string): Promise<Ticket> {
  const ticket = await tracker.ticket(key);
  if (!ticket) throw new NotFound(`Jira has no ticket ${key}, or hides it from AEA's account.`);
  return ticket;
}
