import type { PastEdit, Repository } from "../workspace/git/repository.ts";
import type { MemberList } from "./lists.ts";
import { memberKey } from "./names.ts";

/** The commits behind a tree. */
export interface History {
  /** The latest commits that changed these files, newest first. */
  edits(paths: readonly string[], limit: number): Promise<PastEdit[]>;
  /** The files that each of these commits added or changed. */
  paths(commits: readonly string[]): Promise<ReadonlyMap<string, readonly string[]>>;
}

/** A commit that added a member. */
export interface Witness {
  readonly key: string;
  readonly name: string;
  readonly commit: string;
  readonly paths: readonly string[];
}

const COMMITS_READ = 300;
const LONGEST_LINE = 500;
const WITNESSES = 12;
/** A commit that adds more members or changes more files is an import or a reorganisation. */
const MOST_MEMBERS = 6;
const MOST_FILES = 150;

export function historyOf(repository: Repository, commit: string): History {
  return {
    edits: (paths, limit) => repository.pastEdits(commit, paths, limit),
    paths: (commits) => repository.touchedPaths(commits),
  };
}

/**
 * Finds the commits that added the latest members and the sibling, newest first. It reads the history of the lists in
 * `asked`. Of the commits that bring a name into one of them, that which changed most of `all` added the member.
 */
export async function findWitnesses(
  history: History,
  asked: readonly MemberList[],
  all: readonly MemberList[],
  isMember: (key: string) => boolean,
): Promise<Witness[]> {
  const edits = await history.edits([...new Set(asked.map(({ source }) => source.path))], COMMITS_READ);
  const patterns = new Map(asked.map((list) => [list.form, { list, pattern: new RegExp(list.pattern, "gu") }]));
  const namesIn = (text: string): Map<string, string> => {
    const lines = text
      .split("\n")
      .filter((line) => line.length < LONGEST_LINE)
      .map((line) => line.replace(/\s(?:\/[/*]|#\s).*/, "").trim());
    const names = [...patterns.values()].flatMap(({ list, pattern }) =>
      lines
        .flatMap((line) => [...line.matchAll(pattern)].map(([, name = ""]) => name))
        .filter((name) => list.members.has(memberKey(name))),
    );
    return new Map(names.map((name) => [memberKey(name), name]));
  };
  const arrivals = edits.flatMap(({ id, added, removed }) => {
    const gone = namesIn(removed);
    const fresh = [...namesIn(added)].filter(([key]) => !gone.has(key) && isMember(key));
    return fresh.length > MOST_MEMBERS ? [] : fresh.map(([key, name]) => ({ key, name, commit: id }));
  });
  const touched = await history.paths([...new Set(arrivals.map(({ commit }) => commit))]);
  const scored = arrivals.flatMap((arrival) => {
    const witness = { ...arrival, paths: touched.get(arrival.commit) ?? [] };
    const changed = all.filter((list) => list.members.has(witness.key) && touches(witness, list.source.path));
    const [forms, files] = [changed.map(({ form }) => form), changed.map(({ source }) => source.path)];
    return witness.paths.length > MOST_FILES
      ? []
      : [{ witness, score: Math.min(new Set(forms).size, new Set(files).size) }];
  });
  const best = new Map(
    scored.toSorted((one, other) => one.score - other.score).map((each) => [each.witness.key, each]),
  );
  const scores = [...best.values()].map(({ score }) => score).sort((one, other) => other - one);
  // A commit that changed far fewer lists than most only touched up an old member.
  const enough = (scores[Math.floor(scores.length / 4)] ?? 0) / 2;
  return scored
    .filter((each) => best.get(each.witness.key) === each && each.score > enough)
    .map(({ witness }) => witness)
    .filter(({ key }, index) => index < WITNESSES || key === asked[0]?.own.key);
}

/** Whether a commit changed a file, which may have been moved since with its folder. */
export function touches({ paths }: Witness, path: string): boolean {
  const tail = `/${path.split("/").slice(-2).join("/")}`;
  return paths.some((each) => each === path || each.endsWith(tail));
}
