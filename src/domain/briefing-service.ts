import { z } from "zod";
import {
  type Briefing,
  briefingHeadSchema,
  briefingSchema,
  briefingSectionSchema,
  sourceFailureSchema,
} from "./briefing.ts";

export const ticketKeySchema = z
  .string()
  .trim()
  .regex(/^[A-Za-z]\w{0,254}-\d{1,18}$/, "Expected a ticket's key, such as MAT-101")
  .toUpperCase();

export const repositoryChoiceSchema = z.object({
  repository: z.string().max(200).optional().describe("OWNER/NAME. Not needed if only one repository is served."),
});

export const contextQuerySchema = repositoryChoiceSchema.extend({
  query: z.string().trim().min(1).max(1000).describe("A few words, a symbol's name or a ticket's key."),
});
export type ContextQuery = z.infer<typeof contextQuerySchema>;

/**
 * When to build a briefing. `when-ready` builds a first one only for a ticket in the ready status, and `polled` for
 * any that a poll returned. `now` also rebuilds that of a finished ticket, and `anew` one that is up to date.
 */
export const refreshModeSchema = z.enum(["when-ready", "polled", "now", "anew"]);
export type RefreshMode = z.infer<typeof refreshModeSchema>;

/** The result of refreshing a ticket's briefing. */
export const refreshResultSchema = z.discriminatedUnion("result", [
  z.object({ result: z.enum(["built", "unchanged"]), briefing: briefingSchema }),
  z.object({ result: z.literal("skipped"), reason: z.string() }),
]);
export type RefreshResult = z.infer<typeof refreshResultSchema>;

export const dueTicketsSchema = z.object({ tickets: z.array(z.string()) });

export const contextStatusSchema = z.object({
  projects: z.array(z.string()),
  status: z.string(),
  sources: z.array(z.string()),
  lastPoll: z.string().nullable(),
  briefings: z.int(),
  /** How many briefings wait for the next poll to read their tickets again. */
  due: z.int(),
  latest: z.array(briefingHeadSchema),
});
export type ContextStatus = z.infer<typeof contextStatusSchema>;

export const contextSearchResultSchema = z.object({
  sections: z.array(briefingSectionSchema),
  failures: z.array(sourceFailureSchema),
});
export type ContextSearchResult = z.infer<typeof contextSearchResultSchema>;

export const codingStandardsSchema = z.object({
  repository: z.string(),
  documents: z.array(z.object({ path: z.string(), url: z.string(), text: z.string() })),
});
export type CodingStandards = z.infer<typeof codingStandardsSchema>;

/** Builds, stores and searches briefings. The commands and editors call it, in this process or in a running service. */
export interface BriefingService {
  /** Returns the stored briefing, with no request to any other service. */
  stored(key: string): Promise<Briefing | undefined>;
  /** Reads the ticket, and builds its briefing if that is missing or out of date. */
  refresh(key: string, occasion: RefreshMode): Promise<RefreshResult>;
  /** Returns the keys of the tickets that should be refreshed now. */
  poll(): Promise<string[]>;
  status(): Promise<ContextStatus>;
  search(inquiry: ContextQuery): Promise<ContextSearchResult>;
  standards(repository: string | undefined): Promise<CodingStandards>;
}
