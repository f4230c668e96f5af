import { z } from "zod";
import { Unavailable } from "../../domain/errors.ts";
import { GROUPS } from "../../jobs/states.ts";
import { daysUpTo, trendsOf, trendsSchema } from "../../jobs/trends.ts";
import { route } from "./route.ts";

const MOST_COUNTED = 100;
const counted = z.int().describe(`Counted up to ${MOST_COUNTED}.`);

export const installationSchema = z.object({
  missing: z.array(z.string()).readonly().describe("What is not set up yet, in sentences."),
  repositories: z.array(z.string()).describe("The allow-list."),
  counts: z.object({ needsPerson: counted, active: counted, deadLetters: counted }),
});

const installation = route({
  method: "GET",
  path: "/api/installation",
  summary: "Tell what is set up, and what waits",
  response: installationSchema,
  handle: async (_input, { missing, repositories, store }) => ({
    missing,
    repositories: repositories.map(({ name }) => name),
    counts: {
      needsPerson: await store.views.countJobs(GROUPS["needs-person"], MOST_COUNTED),
      active: await store.views.countJobs(GROUPS.active, MOST_COUNTED),
      deadLetters: await store.deadLetters.count(MOST_COUNTED),
    },
  }),
});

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

const agents = route({
  method: "GET",
  path: "/agents",
  summary: "List the live agents, and the roles that are down",
  response: agentsSchema,
  async handle(_input, { bus, roles }) {
    if (!bus.isUp()) throw new Unavailable("NATS is not connected, so no agent can be asked.");
    const live = await bus.agents();
    const silent = roles.filter((role) => !live.some((agent) => agent.role === role));
    const connected = await Promise.all(silent.map((role) => bus.isLive(role)));
    return {
      agents: live.toSorted((one, other) => (one.role + one.instance).localeCompare(other.role + other.instance)),
      down: silent.filter((_role, index) => !connected[index]),
      busy: silent.filter((_role, index) => connected[index]),
    };
  },
});

const trends = route({
  method: "GET",
  path: "/api/trends",
  summary: "Give merge rate, time to pull request, review rounds and cost, by day",
  query: z.object({ days: z.coerce.number().int().min(1).max(366).default(30) }),
  response: trendsSchema,
  async handle({ query }, { store }) {
    const days = daysUpTo(Date.now(), query.days);
    return trendsOf(await store.views.tallies(days[0] ?? ""), days);
  },
});

export const installationRoutes = [installation, agents, trends];
