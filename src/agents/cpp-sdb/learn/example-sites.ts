import { parentOf } from "../../../family/blocks.ts";
import { findName } from "../../../family/names.ts";
import { type EditedFile, findNewMembers } from "../../../family/new-members.ts";
import { isKeptApart } from "../../../family/search.ts";
import { lineAt, parseSource, type Source, STRING } from "../../../family/source.ts";
import type { Hunk } from "../../../workspace/diff/line-diff.ts";
import type { ExampleCommit } from "./example-commit.ts";
import type { UnnamedList } from "./learned-recipe.ts";

export interface ExampleSites {
  /** The files that gained the item's name. */
  readonly sites: readonly string[];
  readonly unnamed: readonly UnnamedList[];
  /** The changed files that are no part of the recipe. */
  readonly leftOut: readonly string[];
}

const TOKEN = new RegExp(String.raw`${STRING}|[\w.+-]+`, "g");

/** Finds the name of what a commit adds: the new member that runs through most of its changes. */
export function findItem({ edited, created, subject }: ExampleCommit): string | undefined {
  const ranked = findNewMembers(edited)
    .map(({ name }) => {
      const hunks = edited.flatMap((file) => file.hunks.filter((hunk) => gainsName(file, hunk, name)));
      const places = hunks.length + Number(created.some((path) => findName(path, name).length > 0));
      const said = findName(subject, name).at(-1);
      return { name: said ? subject.slice(said.start, said.end) : name, score: places * (said ? 1.5 : 1) };
    })
    .sort((one, other) => other.score - one.score || other.name.length - one.name.length);
  return ranked.find(({ score }) => score > 1)?.name;
}

/** Sorts the files that a commit changed by what they have to do with its item. */
export function findExampleSites({ edited }: ExampleCommit, item: string): ExampleSites {
  const files = edited.filter(({ path, newLines }) => !isKeptApart(path, newLines.slice(0, 20).join("")));
  const sites = files.filter((file) => file.hunks.some((hunk) => gainsName(file, hunk, item))).map(({ path }) => path);
  const unnamed = files.flatMap((file) => unnamedListsIn(file, item));
  const used = new Set([...sites, ...unnamed.map(({ file }) => file)]);
  return { sites, unnamed, leftOut: edited.map(({ path }) => path).filter((path) => !used.has(path)) };
}

function gainsName({ oldLines, newLines }: EditedFile, hunk: Hunk, name: string): boolean {
  const mentions = (lines: readonly string[], start: number, count: number): number =>
    findName(lines.slice(start, start + count).join(""), name).length;
  return mentions(newLines, hunk.afterStart, hunk.afterCount) > mentions(oldLines, hunk.beforeStart, hunk.beforeCount);
}

/** Finds the tables that gained one row with no name in it, as an array does that is read by an enum's index. */
function unnamedListsIn(file: EditedFile, item: string): UnnamedList[] {
  const grown = file.hunks.filter(({ beforeCount, afterCount }) => beforeCount <= 1 && afterCount === beforeCount + 1);
  if (grown.length === 0) return [];
  const source = parseSource(file.path, file.newLines.join(""));
  const shapeOf = (line: number): string =>
    lineAt(source, line)
      .code.replace(TOKEN, "x")
      .replace(/\s+|,$/g, "");
  const headings = grown.flatMap(({ afterStart, afterCount }) => {
    const row = afterStart + afterCount - 1;
    const rows = [row - 1, row].map((line) => lineAt(source, line).code).join("\n");
    const isRow =
      /,/.test(rows) && shapeOf(row).includes("x") && [row - 1, row + 1].map(shapeOf).includes(shapeOf(row));
    return isRow && findName(rows, item).length === 0 ? headingOf(source, row) || [] : [];
  });
  return [...new Set(headings)].map((under) => ({ file: file.path, under }));
}

function headingOf(source: Source, row: number): string {
  const parent = parentOf(source, row);
  return lineAt(source, /\w/.test(lineAt(source, parent).code) ? parent : parent - 1).code.slice(0, 200);
}
