import { z } from "zod";

const statementSchema = z.object({
  /** One line of plain text. */
  text: z.string(),
  source: z.object({ label: z.string(), url: z.string().optional() }),
});
export type BriefingStatement = z.infer<typeof statementSchema>;

/** The sections of a briefing, in the order in which they are shown. */
export const SECTION_NAMES = [
  "summary",
  "ticket",
  "criteria",
  "comments",
  "attachments",
  "links",
  "code",
  "pulls",
  "docs",
  "standards",
  "pages",
  "messages",
  "meetings",
  "briefings",
] as const;
export type SectionName = (typeof SECTION_NAMES)[number];

export const briefingSectionSchema = z.object({
  name: z.enum(SECTION_NAMES),
  title: z.string(),
  statements: z.array(statementSchema),
});
export type BriefingSection = z.infer<typeof briefingSectionSchema>;

export const sourceFailureSchema = z.object({ source: z.string(), reason: z.string() });
export type SourceFailure = z.infer<typeof sourceFailureSchema>;

/** The fields of a briefing that a list of briefings shows. */
export const briefingHeadSchema = z.object({
  ticket: z.string(),
  /** The ticket's own summary. */
  summary: z.string(),
  url: z.string().optional(),
  /** From 0 to 100. */
  score: z.int(),
  grade: z.enum(["excellent", "good", "fair", "poor"]),
  gaps: z.array(z.string()),
  failedSources: z.array(z.string()),
  /** ISO 8601 UTC. */
  builtAt: z.string(),
});
export type BriefingHead = z.infer<typeof briefingHeadSchema>;

/** What is known about a ticket before anyone picks it up. Some of it comes from private sources. */
export const briefingSchema = briefingHeadSchema.extend({
  /** A digest of the ticket's content when the briefing was built. */
  digest: z.string(),
  repository: z.string().optional(),
  /** The Jira field that the criteria come from, unless that is the description. */
  criteriaField: z.string().optional(),
  sections: z.array(briefingSectionSchema),
  failures: z.array(sourceFailureSchema),
});
export type Briefing = z.infer<typeof briefingSchema>;
