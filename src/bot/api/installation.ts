import { z } from "zod";
import { TransientError } from "../../base/errors.ts";
import type { Bus } from "../../bus/bus.ts";
import { JOB_STATE_GROUPS } from "../../jobs/states.ts";
import { computeTrends, daysUpTo, trendsSchema } from "../../jobs/views/trends.ts";
import { receivedWebhookSchema } from "../webhooks/recent-webhooks.ts";
import { defineRoute } from "./route.ts";

/** NATS says at once when no process has a role, so a page need not wait long for one that is only busy. */
const ROLE_TIMEOUT_MS = 250;
const MAX_COUNTED = 100;
const MAX_FAILING = 3;
const counted = z.int().describe(`Counted up to ${MAX_COUNTED}.`);

export const installationSchema = z.object({
  missing: z.array(z.string()).readonly().describe("What is not set up yet, in sentences."),
  repositories: z.array(z.string()).describe("The allow-list."),
  bus: z.boolean().describe("NATS is connected."),
  down: z.array(z.string()).describe("The roles that no process has. Empty without NATS, or until Jira is set up."),
  failing: z
    .array(z.object({ error: z.string(), nextAt: z.iso.datetime() }))
    .describe(`Up to ${MAX_FAILING} failures that belong to no job: of a poll, or of a ticket that has no job yet.`),
  counts: z.object({ needsPerson: counted, active: counted, deadLetters: counted }),
});

const installation = defineRoute({
  method: "GET",
  path: "/api/installation",
  summary: "Tell what is set up, what is down, and what waits",
  response: installationSchema,
  handle: async (_input, { missing, repositories, store, bus, roles, services }) => ({
    missing,
    bus: bus.isUp(),
    down: services && bus.isUp() ? await findRolesDown(bus, roles) : [],
    failing: (await store.retries.withoutJob(MAX_FAILING)).map((each) => ({
      ...each,
      nextAt: each.nextAt.toISOString(),
    })),
    repositories: repositories.map(({ name }) => name),
    counts: {
      needsPerson: await store.views.countJobs({ needsPerson: true }, MAX_COUNTED),
      active: await store.views.countJobs({ states: JOB_STATE_GROUPS.active }, MAX_COUNTED),
      deadLetters: await store.deadLetters.count(MAX_COUNTED),
    },
  }),
});

async function findRolesDown(bus: Bus, roles: readonly string[]): Promise<string[]> {
  const connected = await Promise.all(roles.map((role) => bus.isLive(role, ROLE_TIMEOUT_MS)));
  return roles.filter((_role, index) => !connected[index]);
}

export const agentsSchema = z.object({
  agents: z
    .array(
      z.object({
        role: z.string(),
        instance: z.string(),
        description: z.string().optional(),
        version: z.string(),
        startedAt: z.string(),
        inHand: z.int().describe("The messages that it is handling."),
      }),
    )
    .describe("One for each process in each role that answered just now."),
  down: z.array(z.string()).describe("The roles that no process has."),
  busy: z.array(z.string()).describe("The roles whose processes are connected, but did not answer in time."),
});

const agents = defineRoute({
  method: "GET",
  path: "/agents",
  summary: "List the live agents, and the roles that are down",
  response: agentsSchema,
  async handle(_input, { bus, roles }) {
    if (!bus.isUp()) throw new TransientError("NATS is not connected, so no agent can be asked.");
    const live = await bus.agents();
    const silent = roles.filter((role) => !live.some((agent) => agent.role === role));
    const down = await findRolesDown(bus, silent);
    return {
      agents: live.toSorted((one, other) => (one.role + one.instance).localeCompare(other.role + other.instance)),
      down,
      busy: silent.filter((role) => !down.includes(role)),
    };
  },
});

const trends = defineRoute({
  method: "GET",
  path: "/api/trends",
  summary: "Give merge rate, time to pull request, review rounds and cost, by day",
  query: z.object({ days: z.coerce.number().int().min(1).max(366).default(30) }),
  response: trendsSchema,
  async handle({ query }, { store }) {
    const days = daysUpTo(Date.now(), query.days);
    return computeTrends(await store.views.tallies(days[0] ?? ""), days);
  },
});

export const webhooksSchema = z.object({ items: z.array(receivedWebhookSchema) });

const webhooks = defineRoute({
  method: "GET",
  path: "/api/webhooks",
  summary: "List the last webhooks that this replica answered, newest first",
  query: z.object({ seconds: z.coerce.number().min(0).default(3600).describe("How far to look back.") }),
  response: webhooksSchema,
  handle: async ({ query }, parts) => ({ items: parts.webhooks.within(query.seconds) }),
});

export const installationRoutes = [installation, agents, trends, webhooks];
