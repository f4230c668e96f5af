import type { Family } from "./recipe/schema.ts";
import { searching } from "./sites/patterns.ts";
import { linesIn, type Source, whole } from "./sites/source.ts";

/** One of the things that a recipe adds more of. */
export interface Member {
  readonly name: string;
  readonly label: string | undefined;
  readonly offset: number;
}

export function membersOf(family: Family, source: Source): Member[] {
  return searching(family.members, "", (pattern) =>
    linesIn(source.code, whole(source)).flatMap((line) => {
      const [, name, label] = pattern.exec(line.text) ?? [];
      return name ? [{ name, label, offset: line.start }] : [];
    }),
  );
}
