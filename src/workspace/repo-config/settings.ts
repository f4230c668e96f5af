import { isUtf8 } from "node:buffer";
import { z } from "zod";
import { messageOf, PermanentError } from "../../base/errors.ts";
import type { RawFiles } from "../../domain/workspace.ts";
import { canonicalEncoding, KNOWN_ENCODINGS } from "../encoding/names.ts";
import { MAX_SETTINGS_BYTES, readBytesOrThrow } from "../text/size-limits.ts";

export const REPO_SETTINGS_FILE = ".aea.yaml";

const command = z.string("must be a shell command").trim().min(1, "must be a shell command").optional();

const encoding = z.string("must be the name of an encoding").refine(canonicalEncoding, {
  error: ({ input }) => `is "${input}", which is not supported (try ${KNOWN_ENCODINGS})`,
});

function mappingOf<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape).join(", ");
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `has no setting "${issue.keys[0]}" (it takes ${known})`
        : `must be a mapping with any of ${known}, or {} for none`,
  });
}

function pixels(fallback: number): z.ZodDefault<z.ZodCoercedNumber> {
  const error = "must be a number of pixels from 200 to 4000";
  return z.coerce.number(error).int(error).min(200, error).max(4000, error).default(fallback);
}

const preview = mappingOf({
  command: command.unwrap(),
  paths: z
    .array(z.string().regex(/^\/\S*$/, "must start with / and hold no space"), 'must be a list, as in ["/"]')
    .min(1, "must name a page")
    .max(10, "may name ten pages at most")
    .default(["/"]),
  viewport: mappingOf({ width: pixels(1280), height: pixels(800) }).prefault({}),
});
export type Preview = z.infer<typeof preview>;

const service = z.union(
  [z.literal("postgresql"), z.strictObject({ start: command.unwrap(), ready: command.unwrap() })],
  "must be postgresql, or a mapping with the commands start and ready",
);
export type Service = z.infer<typeof service>;

const variables = z.record(z.string().regex(/^[A-Za-z_]\w*$/), z.string("must be text"), {
  error: ({ code }) => (code === "invalid_key" ? "is no name for a variable" : "must map names to values"),
});

export const repoSettingsSchema = mappingOf({
  /** Absent means that the repository did not say; `{}` means that none are run. */
  checks: mappingOf({ install: command, build: command, lint: command, test: command }).optional(),
  setup: z.array(command.unwrap(), "must be a list of shell commands").optional(),
  services: z.array(service, "must be a list, as in [postgresql]").optional(),
  env: variables.optional(),
  format: command,
  encodings: z.record(z.string().min(1), encoding, 'must map globs to encodings, as in "*.cpp": cp949').default({}),
  preview: preview.optional(),
});
export type RepoSettings = z.infer<typeof repoSettingsSchema>;

/**
 * Reads and validates the target repository's `.aea.yaml`. Having no file is fine; having a wrong one is a
 * `PermanentError`.
 */
export async function readRepoSettings(files: RawFiles): Promise<RepoSettings> {
  const bytes = await readBytesOrThrow(MAX_SETTINGS_BYTES, files, REPO_SETTINGS_FILE);
  if (bytes && !isUtf8(bytes)) throw new PermanentError(`${REPO_SETTINGS_FILE} is not UTF-8. Save it as that.`);
  const parsed = repoSettingsSchema.safeParse((bytes && (await contentOf(new TextDecoder().decode(bytes)))) ?? {});
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => `${path.join(".") || "the file"} ${message}`);
  throw new PermanentError(`${REPO_SETTINGS_FILE} is wrong: ${faults.join("; ")}.`);
}

async function contentOf(text: string): Promise<unknown> {
  const { normalizeYamlWhitespace, parseYaml } = await import("../../base/yaml.ts");
  try {
    // Every setting is text: `test: true` is a command and `949` a code page.
    return parseYaml(normalizeYamlWhitespace(text), "failsafe") || undefined;
  } catch (error) {
    const hint = /^\s*\*/m.test(text) ? " Put a glob that starts with * in quotes." : "";
    throw new PermanentError(`${REPO_SETTINGS_FILE} is not valid YAML: ${messageOf(error).split(/:?\n/)[0]}.${hint}`);
  }
}
