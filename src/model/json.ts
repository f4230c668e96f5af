import { type ZodType, z } from "zod";
import { messageOf } from "../base/errors.ts";
import { type Validated, validateJson } from "../base/validate-json.ts";
import type { JsonSchema } from "./provider.ts";

/** The deepest nesting accepted in JSON from a model or its service. No answer that we ask for has ten levels. */
export const MAX_MODEL_JSON_DEPTH = 64;

export function parseModelJson<T>(schema: ZodType<T>, text: string): Validated<T> {
  try {
    return validateJson(schema, JSON.parse(text), MAX_MODEL_JSON_DEPTH);
  } catch (error) {
    return { complaint: `It is not a JSON object: ${messageOf(error)}` };
  }
}

/**
 * Extracts the JSON object from a reply. A model that is held to no format puts a code fence or a sentence around the
 * object, and may quote code before it.
 */
export function extractJsonObject(text: string): string {
  return text.slice(Math.max(0, text.search(/\{\s*"/)), text.lastIndexOf("}") + 1) || text;
}

export function toModelJsonSchema(schema: ZodType): JsonSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, {
    io: "input",
    // Zod bounds every integer by the safe range, which only costs tokens.
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return rest;
}

/**
 * Gives the schema of a tool's input, which is sent with every turn. It leaves out what a model need not be told: that an
 * optional argument may be null, defaults, and lower bounds. The input is validated here anyway.
 */
export function toToolJsonSchema(schema: ZodType): JsonSchema {
  return withoutNeedless(toModelJsonSchema(schema));
}

function withoutNeedless(schema: JsonSchema): JsonSchema {
  const { default: _default, minLength: _length, minItems: _items, minimum: _minimum, anyOf, ...kept } = schema;
  if (kept.items) kept.items = withoutNeedless(kept.items as JsonSchema);
  for (const [key, field] of Object.entries(kept.properties ?? {}))
    kept.properties = { ...(kept.properties as object), [key]: withoutNeedless(field) };
  if (Array.isArray(kept.type) && kept.type.length === 2 && kept.type[1] === "null") kept.type = kept.type[0];
  const options = (anyOf as JsonSchema[] | undefined)?.filter(({ type }) => type !== "null").map(withoutNeedless);
  return { ...(options?.length === 1 ? options[0] : options && { anyOf: options }), ...kept };
}
