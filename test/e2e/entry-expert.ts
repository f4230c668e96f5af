import type { ChangedOutcome, Expert, ExpertVerdict } from "../../src/domain/expert.ts";
import type { Snapshot, Workspace } from "../../src/domain/workspace.ts";

/** A ticket's summary is an entry's name, and its description has a `PATH: VALUE` line for each site. */
export interface Entry {
  name: string;
  values: [path: string, value: string][];
}

/** A file with this line, or one that is missing, is a site that the expert leaves open. */
export const BY_HAND = "# by hand\n";

export function entryIn({ summary, description }: { summary: string; description: string }): Entry {
  const values = [...description.matchAll(/(\w+\.cfg): (\d+)/g)].map(([, path, value]): [string, string] => [
    path,
    value,
  ]);
  return { name: summary, values };
}

export function openSite(name: string, path: string, value: string) {
  return `\`${path}\`: kept by hand. Add ${name}=${value}.`;
}

/** A test's expert that can leave sites open: it adds `NAME=VALUE` as the second line of each file. */
export const entryExpert: Expert = {
  name: "entry",
  description: "Adds an entry to each settings file.",
  claim: async ({ labels }) => (labels.includes("remote") ? undefined : "It is a test's."),
  async work({ ticket, workspace }) {
    const draft = await write(entryIn(ticket), workspace);
    if (!ticket.labels.includes("completed")) return draft;
    // As a coder with no sandbox might: every site is written, and the build breaks.
    const { name, values } = entryIn(ticket);
    for (const [path, value] of values.slice(1))
      await workspace.apply([{ path, action: "insert", old_content: "[entries]", new_content: `${name}=${value}` }]);
    await workspace.apply([{ path: "check.sh", action: "replace", old_content: "= 0", new_content: "= 1" }]);
    return { ...draft, change: await workspace.change(), open: [], fallback: draft };
  },
  redo: (memo, { workspace }) => write(memo as Entry, workspace),
  verify: (memo, { revised }) => readBack(memo as Entry, revised),
};

async function write(entry: Entry, workspace: Workspace): Promise<ChangedOutcome> {
  const open: string[] = [];
  for (const [path, value] of entry.values) {
    const text = (await workspace.read(path))?.text ?? BY_HAND;
    const new_content = `[entries]\n${entry.name}=${value}`;
    if (text.includes(BY_HAND)) open.push(openSite(entry.name, path, value));
    else await workspace.apply([{ path, action: "replace", old_content: "[entries]", new_content }]);
  }
  const change = await workspace.change();
  return {
    status: "changed",
    change,
    title: `Add ${entry.name}`,
    alerts: ["Mind the units."],
    report: "Added.",
    open,
    memo: entry,
  };
}

async function readBack({ name, values }: Entry, files: Snapshot): Promise<ExpertVerdict> {
  const verdict: Required<ExpertVerdict> = { problems: [], deviations: [], open: [] };
  for (const [path, value] of values) {
    const lines = (await files.read(path))?.text.split("\n") ?? [];
    const found = lines.filter((line) => line.startsWith(`${name}=`));
    const inCode = found[0]?.slice(name.length + 1);
    if (inCode === undefined) verdict.open.push(openSite(name, path, value));
    else if (found.length > 1) verdict.problems.push(`${path} has ${name} twice.`);
    else if (inCode !== value) {
      verdict.deviations.push({ subject: name, inTicket: value, inCode, path, line: lines.indexOf(found[0]) + 1 });
    }
  }
  return verdict;
}
