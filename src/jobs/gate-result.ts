import { z } from "zod";

// These schemas read what earlier versions stored: a new field needs a default.

const strings = z.array(z.string()).readonly();

const checkSchema = z.object({
  name: z.string(),
  result: z.enum(["passed", "failed", "fails-on-base", "not-run"]),
  detail: z.string(),
  output: z.string().optional(),
});

export const gateResultSchema = z.object({
  passed: z.boolean(),
  built: z.boolean(),
  alerts: strings.default([]),
  checks: z.array(checkSchema).readonly(),
});

/** The part of the gate's result that the repository's own commands gave. */
export const buildOutcomeSchema = z.object({
  built: z.boolean(),
  checks: z.array(checkSchema.extend({ alerts: strings.optional() })),
});
