import { z } from "zod";
import { Refusal } from "../../domain/errors.ts";
import { LANGUAGES } from "../../domain/language.ts";

const numbers = z.record(z.string(), z.number());
const values = z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()]));
const band = z.object({ upTo: z.number().nullable(), inclusive: z.boolean(), values: numbers });

const memoSchema = z.object({
  version: z.literal(1),
  recipe: z.string(),
  specification: z.object({
    fields: z.record(z.string(), z.string()),
    items: z.array(z.object({ name: z.string(), values: numbers, bands: z.array(band) })),
  }),
  chosen: z.object({ top: values, items: z.array(values) }),
  /** What the ticket's reader said, for the report of a `redo`. */
  alerts: z.array(z.string()),
  notes: z.array(z.string()),
  language: z.enum(LANGUAGES).default("en"),
  /** The sites that a template wrote, and that `verify` expects to keep its shape. */
  shaped: z.array(z.string()).default([]),
});

export function readMemo(memo: unknown): z.infer<typeof memoSchema> {
  const read = memoSchema.safeParse(memo);
  if (read.success) return read.data;
  throw new Refusal(
    "This version cannot read what was stored about the change. Add the label `aea-retry` to start again.",
  );
}
