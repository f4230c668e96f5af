import { z } from "zod";
import { contextDesk } from "../../agents/context/desk.ts";
import { briefingHeadSchema, briefingSchema } from "../../domain/briefing.ts";
import {
  contextStatusSchema,
  foundSchema,
  inquirySchema,
  lookSchema,
  occasionSchema,
  pollSchema,
  repositoryChoiceSchema,
  standardsSchema,
  ticketKeySchema,
} from "../../domain/context-desk.ts";
import { NotFound, pageOf, pageSize, route, siteIn } from "./route.ts";

const params = z.object({ key: ticketKeySchema });

const list = route({
  method: "GET",
  path: "/api/briefings",
  summary: "List briefings, newest first",
  query: z.object({
    limit: pageSize,
    after: z
      .string()
      .regex(/^\d{1,18}$/, "Expected the `next` of a page")
      .optional(),
  }),
  response: pageOf(briefingHeadSchema),
  async handle({ query }, { store }) {
    const { items, next } = await store.briefings.list({ limit: query.limit, cursor: query.after });
    return { items, next: next ?? undefined };
  },
});

const one = route({
  method: "GET",
  path: "/api/briefings/{key}",
  summary: "Read a ticket's briefing",
  description: "As it is stored. It may quote private sources.",
  params,
  response: briefingSchema,
  async handle({ params: { key } }, { store }) {
    const briefing = await store.briefings.get(key);
    if (!briefing) throw new NotFound(`${key} has no briefing.`);
    return briefing;
  },
});

const refresh = route({
  method: "POST",
  path: "/api/briefings/{key}/refresh",
  summary: "Build a ticket's briefing, if it is missing or out of date",
  description:
    "`when-ready` builds a first one only in the chosen status. `anew` also rebuilds one that is up to date.",
  params,
  body: z.object({ occasion: occasionSchema.default("now") }),
  response: lookSchema,
  handle: ({ params: { key }, body }, parts) => contextDesk(siteIn(parts)).refresh(key, body.occasion),
});

const poll = route({
  method: "POST",
  path: "/api/briefings/poll",
  summary: "Ask Jira which tickets should be refreshed",
  response: pollSchema,
  handle: async (_input, parts) => ({ tickets: await contextDesk(siteIn(parts)).poll() }),
});

const status = route({
  method: "GET",
  path: "/api/briefings/status",
  summary: "Tell what is briefed, from which sources, and how lately",
  response: contextStatusSchema,
  handle: (_input, parts) => contextDesk(siteIn(parts)).status(),
});

const search = route({
  method: "GET",
  path: "/api/briefings/search",
  summary: "Search the briefings and their sources",
  query: inquirySchema,
  response: foundSchema,
  handle: ({ query }, parts) => contextDesk(siteIn(parts)).search(query),
});

const standards = route({
  method: "GET",
  path: "/api/briefings/standards",
  summary: "Read a repository's coding standards",
  query: repositoryChoiceSchema,
  response: standardsSchema,
  handle: ({ query }, parts) => contextDesk(siteIn(parts)).standards(query.repository),
});

export const briefingRoutes = [list, one, refresh, poll, status, search, standards];
