import { groupBy } from "../base/collections.ts";
import { escapeRegExp } from "../base/escape-regexp.ts";
import type { Snapshot } from "../domain/workspace.ts";
import type { Site } from "./draft.ts";
import type { Family, Place } from "./family.ts";
import { findName, memberKey, respell } from "./names.ts";
import { skipUnreadable } from "./search.ts";
import { lineAt } from "./source.ts";
import { touches } from "./witnesses.ts";

// The sibling's own code, of which the new member needs a counterpart. It is always open, and never copied.

/** A folder of the sibling's with more files than this is one site. */
const MOST_FILES = 6;
const MOST_BLOCKS = 6;

/** The files that the new member needs: those of the sibling that other members have too, or that `written` names. */
export async function newFileSites(files: Snapshot, family: Family, name: string, written: string): Promise<Site[]> {
  const { sibling, members, witnesses } = family;
  const paths = await files.list();
  const sites: Site[] = [];
  for (const [root, group] of groupBy(family.ownFiles, (path) => rootOf(path, sibling))) {
    const [span] = findName(root, sibling);
    const [before, after] = [root.slice(0, span?.start), root.slice(span?.end)];
    const pattern = new RegExp(`^${escapeRegExp(before)}([^/]+)${escapeRegExp(after)}(?:/|$)`);
    const keyOf = (path: string): string => memberKey(pattern.exec(path)?.[1] ?? "");
    const owners = new Set(paths.filter((path) => path.startsWith(before)).map(keyOf));
    const peers = [...members].filter((key) => owners.has(key)).length;
    const came = witnesses.filter((witness) => witness.paths.some((path) => keyOf(path) === witness.key)).length;
    const isUsual = witnesses.length < 2 ? peers >= members.size / 4 : came >= Math.max(1, witnesses.length / 5);
    const isNamed = written.replaceAll("\\", "/").includes(respell(root, sibling, name).split("/").slice(-2).join("/"));
    if (owners.has(memberKey(name)) || !(isUsual || isNamed)) continue;
    for (const example of group.length > MOST_FILES ? [root] : group) {
      const code =
        example === root && group.length > 1
          ? group.join("\n")
          : ((await files.read(example).catch(skipUnreadable))?.text ?? "");
      const note = `A new ${group.length > MOST_FILES ? "folder" : "file"}, as ${peers} other members have.`;
      sites.push({
        path: respell(example, sibling, name),
        line: null,
        state: "open",
        note,
        code,
        example: { path: example, line: 1, member: sibling },
      });
    }
  }
  return sites;
}

/**
 * The sibling's blocks in files that it shares: those that define a name which `written` uses and, unless there are
 * many, those that came with it and that a few other members have too.
 */
export function implementationsAmong(places: readonly Place[], family: Family, name: string, written: string): Place[] {
  const { sibling, members, witnesses } = family;
  const used = new Set(written.match(/\w+/g));
  const arrival = witnesses.find(({ key }) => key === memberKey(sibling));

  function definedName({ list: { source, own } }: Place): string | undefined {
    const { code, depth = 0 } = lineAt(source, own.line);
    if (depth > 0 || /^#\s*if/.test(code) || !/[{:=]|#\s*define/.test(source.code.slice(own.start, own.end)))
      return undefined;
    const words = (code.match(/\w+/g) ?? []).filter((word) => findName(word, sibling).length > 0);
    return words.find((word) => memberKey(word) !== own.key && used.has(respell(word, sibling, name)));
  }

  const own = places.filter(({ role }) => role === "own");
  return [...groupBy(own, ({ list }) => list.source.path)].flatMap(([path, inFile]) => {
    const usual = arrival && touches(arrival, path) ? inFile.filter(({ share }) => share * members.size > 1.5) : [];
    // The first of a class's methods stands for them all.
    const definitions = [...groupBy(inFile, definedName)].flatMap(([word, [first]]) => (word && first) || []);
    const needed = inFile.filter(
      (place) => definitions.includes(place) || (usual.length <= MOST_BLOCKS && usual.includes(place)),
    );
    return needed.filter(({ list }, index) =>
      needed.slice(0, index).every((outer) => outer.list.own.end < list.own.end),
    );
  });
}

/** A path up to the first folder or file that is named for the sibling. */
function rootOf(path: string, sibling: string): string {
  const slash = path.indexOf("/", findName(path, sibling)[0]?.end);
  return slash < 0 ? path : path.slice(0, slash);
}
