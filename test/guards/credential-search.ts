import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** So many characters in a row count as a leak, so that a credential which was cut off is found too. */
const RUN = 16;

/** Tells which of the credentials a text shows: plain, escaped, or in base64 at any alignment. */
export function credentialSearch(credentials: Record<string, string>) {
  const owners = new Map<string, string>();
  for (const [name, value] of Object.entries(credentials)) {
    const encoded = [0, 1, 2].map((skip) => Buffer.from(value.slice(skip)).toString("base64"));
    for (const form of [value, encodeURIComponent(value), ...encoded]) {
      const run = Math.min(RUN, form.length);
      for (let at = 0; at + run <= form.length; at++) owners.set(form.slice(at, at + run), name);
    }
  }
  const lengths = [...new Set([...owners.keys()].map(({ length }) => length))];

  return (content: unknown) => {
    // JSON and Markdown hide a credential from a plain search, but not from a reader.
    const text = (typeof content === "string" ? content : JSON.stringify(content)).replaceAll("\\", "");
    const found = new Set<string | undefined>();
    for (const length of lengths) {
      for (let at = 0; at + length <= text.length; at++) found.add(owners.get(text.slice(at, at + length)));
    }
    return [...found].filter((name) => name !== undefined);
  };
}

/** Processes and their files come and go while they are read. */
function orNothing<T>(read: () => T[]) {
  try {
    return read();
  } catch {
    return [];
  }
}

/** The command line of each process below this one. */
export function commandsBelow(pid: number | string): string[] {
  const children = orNothing(() =>
    readdirSync(`/proc/${pid}/task`).flatMap(
      (thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [],
    ),
  );
  return children.flatMap((child) => [
    ...orNothing(() => [readFileSync(`/proc/${child}/cmdline`, "latin1").replaceAll("\0", " ")]),
    ...commandsBelow(child),
  ]);
}

export function pathsBelow(folder: string): string[] {
  return orNothing(() => readdirSync(folder, { withFileTypes: true })).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return pathsBelow(path);
    return entry.isFile() ? [path] : [];
  });
}

/** Each file below a folder, as its path and its content. */
export function filesBelow(folder: string) {
  return pathsBelow(folder).flatMap((path) => orNothing(() => [`${path}\n${readFileSync(path, "latin1")}`]));
}
