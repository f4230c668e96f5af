import { readFile } from "node:fs/promises";
import { parse } from "yaml";
import { z } from "zod";
import { messageOf, Refusal } from "../../domain/errors.ts";
import { policySchema, repositoryPolicySchema } from "../../jobs/policy.ts";
import type { Variables } from "./environment.ts";
import { forgeSchema } from "./forges.ts";
import { parseSettings } from "./parse.ts";

export const fileSchema = policySchema.extend({
  repositories: z.array(repositoryPolicySchema.extend({ forge: z.string().optional() })).default([]),
  forges: z.record(z.string(), forgeSchema).default({}),
  sandbox: z
    .strictObject({
      kind: z.enum(["bubblewrap", "unsandboxed"]).default("bubblewrap"),
      readable: z.array(z.string()).default([]),
    })
    .prefault({}),
  pollSeconds: z.number().min(0).default(60),
  workers: z.int().min(1).max(64).default(4),
});

export type FileSettings = z.infer<typeof fileSchema>;

/** `aea.yaml`, or the defaults if there is none. */
export async function readSettingsFile(path: string | undefined, variables: Variables): Promise<FileSettings> {
  if (path === undefined) return fileSchema.parse({});
  let content: unknown;
  try {
    content = parse(new TextDecoder().decode(await readFile(path)), filledFrom(variables));
  } catch (cause) {
    // After its first line, the library quotes the file, which could show a secret.
    throw new Refusal(`${path} cannot be read: ${messageOf(cause).replace(/:?\n.*/s, "")}`);
  }
  return parseSettings(fileSchema, content ?? {}, path);
}

/** Fills in `${NAME}` after parsing, so that a value is never read as YAML. A key with nothing after it is unset. */
function filledFrom(variables: Variables): (key: unknown, value: unknown) => unknown {
  return (_key, value) => {
    if (typeof value !== "string") return value ?? undefined;
    return value.replace(/\$\{(\w+)\}/g, (_whole, name: string) => {
      const filled = variables[name];
      if (!filled) throw new Error(`it uses the variable ${name}, which is not set.`);
      return filled;
    });
  };
}
