import { PermanentError } from "../base/errors.ts";
import type { Editor, Snapshot, Splice } from "../domain/workspace.ts";
import { deriveEntry } from "./entry-text.ts";
import { type Family, findFamily, NEARLY_ALL, type Place } from "./family.ts";
import type { MemberList } from "./lists.ts";
import { markersOf } from "./markers.ts";
import { findName, memberKey } from "./names.ts";
import { implementationsAmong, newFileSites } from "./own-code.ts";
import { insertEntry, type Position, positionIn } from "./placement.ts";
import { lineAt, lineIndexAt, STRING } from "./source.ts";
import type { History } from "./witnesses.ts";

export interface DraftRequest {
  readonly files: Snapshot;
  /** Without it, lists that a tool fills cannot be told from those that people keep. */
  readonly history?: History;
  readonly name: string;
  readonly sibling: string;
  /** Files in which members are known to be registered, as a recipe's are. */
  readonly knownSites?: readonly string[];
}

export interface Site {
  readonly path: string;
  /** In the base, from 1: the line that is changed, or that the new text goes before. Null for a new file. */
  readonly line: number | null;
  readonly state: "written" | "open";
  /** Plain text: why it is open, or what was written if that is more than an entry. */
  readonly note: string;
  /** What was written, or the sibling's code as the example. */
  readonly code: string;
  readonly example?: { readonly path: string; readonly line: number; readonly member: string };
}

export interface Draft {
  readonly name: string;
  readonly sibling: string;
  readonly family: Family;
  readonly sites: readonly Site[];
  readonly splices: readonly Splice[];
  /** The places that name the sibling and are no site. */
  readonly leftAlone: readonly Place[];
}

interface Drafted {
  readonly sites: readonly Site[];
  readonly splices: readonly Splice[];
}

const ASSIGNED_STRING = new RegExp(`[=:] (?:${STRING})`, "g");
const VALID_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_+#. -]{0,79}$/u;

/** Drafts one more member of a sibling's family. A list that holds it already is no site, so a draft can be repeated. */
export async function draftMember({ files, history, name, sibling, knownSites }: DraftRequest): Promise<Draft> {
  const invalid = [name, sibling].find((each) => !VALID_NAME.test(each));
  if (invalid !== undefined)
    throw new PermanentError(
      `${JSON.stringify(invalid)} is not a name. Use up to 80 letters, digits, spaces and _ - . + #.`,
    );
  if (memberKey(name) === memberKey(sibling))
    throw new PermanentError(
      `${name} and ${sibling} are the same name. Name the new member, and one that is there already.`,
    );
  const family = await findFamily(files, sibling, history, knownSites);
  if (!family.places.some(({ role }) => role === "registry" || role === "some"))
    throw new PermanentError(
      `${family.places.length > 0 ? `${sibling} stands in no list with others of its kind` : `No code names ${sibling}`}. Name a sibling as the code spells it.`,
    );

  const lacking = family.places.filter(({ list }) => !list.members.has(memberKey(name)));
  const listed = (["registry", "recent", "some"] as const).flatMap((role) =>
    lacking.filter((place) => place.role === role),
  );
  const drafted = listed.map((place) => draftSite(place, family, name));
  const written = drafted.flatMap(({ splices }) => splices.map(({ text }) => text)).join("\n");
  const own = implementationsAmong(lacking, family, name, written);
  const sites = [
    ...(await newFileSites(files, family, name, written)),
    ...own.map(({ list }) => openSite(list, { anchor: list.own }, "Each member has its own code here.", sibling)),
    ...drafted.flatMap((each) => each.sites),
  ];
  return {
    name,
    sibling,
    family,
    // Two lists of one file can share a count, and a list that names the sibling twice gives the same entry twice.
    sites: unique(sites, ({ path, line, state, code }) => [path, line, state === "written" && code]),
    splices: unique(
      drafted.flatMap((each) => each.splices),
      (splice) => splice,
    ),
    leftAlone: lacking.filter((place) => place.role === "apart" || (place.role === "own" && !own.includes(place))),
  };
}

/** Writes a draft into the files that it was made from. */
export async function writeDraft(editor: Editor, { splices }: Draft): Promise<void> {
  await editor.splice(splices);
}

function draftSite({ list, role, share }: Place, family: Family, name: string): Drafted {
  const { sibling, members } = family;
  const usual = positionIn(list, family, name);
  const open = (why: string): Drafted => ({
    sites: [openSite(list, usual, why, role === "recent" ? list.own.name : sibling)],
    splices: [],
  });
  const holds = `${Math.round(share * members.size)} of the ${members.size} other members have an entry here`;
  if (role === "recent") return open(`${holds}, the latest among them. ${sibling} has none.`);
  if (role === "some")
    return open(share < 0.5 ? `Only ${holds}, so it may need none.` : `${holds}, but few got it as they were added.`);
  if (list.isChoice)
    return open("The cases here are grouped by what they do. Choose its group, or give it a case of its own.");
  if (usual.lacksGroup) return open("The list is divided by first letter, and this letter has no entry yet.");
  const derived = deriveEntry(list, sibling, name);
  if ("open" in derived) return open(derived.open);

  const strings = list.source.code.slice(list.own.start, list.own.end).match(ASSIGNED_STRING) ?? [];
  if (share < NEARLY_ALL && strings.some((string) => findName(string, sibling).length === 0))
    return open(`Only ${holds}, and ${sibling}'s holds a setting.`);

  const position = derived.id ? { anchor: derived.id.after } : usual;
  const { path } = list.source;
  const markers = markersOf(list, position.anchor, sibling, name, derived.id?.value);
  const note = derived.id ? "The next free id." : "";
  const sites = markers.map(({ line, note, splice }): Site => {
    const { start, end } = lineAt(list.source, line);
    const { text } = list.source;
    if (!splice) return { path, line: line + 1, state: "open", note, code: text.slice(start, end) };
    const code = text.slice(start, splice.start) + splice.text + text.slice(splice.end, end);
    return { path, line: line + 1, state: "written", note, code };
  });
  return {
    sites: [{ path, line: lineOf(list, position), state: "written", note, code: derived.text }, ...sites],
    splices: [...insertEntry(list, position, derived.text), ...markers.flatMap(({ splice }) => splice ?? [])],
  };
}

function openSite(list: MemberList, position: Position, note: string, member: string): Site {
  const { source, own, separator } = list;
  const { start, end } = separator === undefined ? own : lineAt(source, own.line);
  const example = { path: source.path, line: own.line + 1, member };
  return {
    path: source.path,
    line: lineOf(list, position),
    state: "open",
    note,
    code: source.text.slice(start, end),
    example,
  };
}

function lineOf({ source, separator }: MemberList, { anchor, isBefore }: Position): number {
  return separator !== undefined || isBefore ? anchor.line + 1 : lineIndexAt(source, anchor.end) + 2;
}

function unique<T>(items: readonly T[], identity: (item: T) => unknown): T[] {
  return [...new Map(items.map((item) => [JSON.stringify(identity(item)), item])).values()];
}
