import { resolve } from "node:path";
import type { RawFiles } from "../../domain/workspace.ts";
import { repoSettings, SETTINGS_FILE } from "../settings.ts";
import { type Attributes, attributesIn, foldersAbove, globMatcher } from "./attributes.ts";
import { bytesOrRefusal, MAX_SETTINGS_BYTES } from "./limits.ts";
import { oncePerKey } from "./once.ts";

/** What a repository's settings files say of one path. Encodings are labels, as they were written. */
export interface Stated {
  readonly bySettings: string | undefined;
  readonly byEditorConfig: string | undefined;
  readonly workingTreeEncoding: string | undefined;
  /** Git stores the file with LF, whatever a working tree has. */
  readonly normalised: boolean;
  readonly lineEnd: "lf" | "crlf" | undefined;
}

export function statementsIn(files: RawFiles): (path: string) => Promise<Stated> {
  const attributesOf = attributesIn(files);
  const editorConfigOf = editorConfigIn(files);
  const encodingRules = oncePerKey(async () => {
    const { encodings } = await repoSettings(files);
    const rules = Object.entries(encodings).map(async ([glob, label]) => ({
      matches: await globMatcher(glob.replace(/\/$/, "/**"), { nocase: true }),
      label,
    }));
    return Promise.all(rules);
  });

  return async (path) => {
    // The settings file does not depend on itself, so that a wrong one can be read and mended.
    const rules = path === SETTINGS_FILE ? [{ matches: (): boolean => true, label: "utf-8" }] : await encodingRules();
    const [attributes, editorConfig] = await Promise.all([attributesOf(path), editorConfigOf(path)]);
    const lineEnds = [attributes.get("eol"), editorConfig.end_of_line];
    return {
      bySettings: rules.findLast((rule) => rule.matches(path))?.label,
      byEditorConfig: textOf(editorConfig.charset),
      workingTreeEncoding: workingTreeEncodingOf(attributes),
      normalised: Boolean(attributes.get("text") ?? attributes.get("eol")),
      lineEnd: lineEnds.find((value) => value === "lf" || value === "crlf"),
    };
  };
}

export function workingTreeEncodingOf(attributes: Attributes): string | undefined {
  return textOf(attributes.get("working-tree-encoding"));
}

function textOf(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

function editorConfigIn(files: RawFiles): (path: string) => Promise<Record<string, unknown>> {
  const fileIn = oncePerKey(async (folder) => {
    const bytes = await bytesOrRefusal(MAX_SETTINGS_BYTES, files, `${folder}.editorconfig`);
    if (!bytes) return undefined;
    const { matcher, parseBuffer } = await import("editorconfig");
    const contents = Buffer.from(new TextDecoder().decode(bytes));
    const isRoot = parseBuffer(contents)[0]?.[1].root?.toLowerCase() === "true";
    // The library wants absolute paths, but reads nothing from disk when it is handed the contents.
    return { isRoot, propertiesOf: matcher({ root: resolve("/", folder) }, contents) };
  });
  return async (path) => {
    let properties = {};
    for (const folder of foldersAbove(path)) {
      const file = await fileIn(folder);
      if (file) properties = { ...(file.isRoot ? {} : properties), ...file.propertiesOf(resolve("/", path)) };
    }
    return properties;
  };
}
