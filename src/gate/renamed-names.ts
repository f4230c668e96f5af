import { groupBy } from "../base/collections.ts";
import { isTestableCode } from "./checks/test-statements.ts";
import { splitComment } from "./comments.ts";
import type { FileDifference } from "./difference.ts";

const NAME = /[A-Za-z_]\w*/g;
/** What stands before a name where it is defined: keywords, a type, or a Go method's receiver. */
const DECLARATION =
  /^(?!(?:return|assert|await|yield|throw|raise|new|case|if|else|not)\b)(?:func \([^()]*\) |[\w#][\w\s:<>*&[\]]*[\s*&:])$/;
/** What follows a name that starts its line, where that defines it. */
const BARE_DEFINITION = /^\s*(?::?=(?!=)|:|,?$|\(.*\{$)/;

/**
 * Finds the names that a change replaces, and gives a function that puts the new ones into a text. A name is replaced if
 * it was part of a moved file's path, or if its definition now has another and its file's code has it no more.
 */
export function findRenamedNames(files: readonly FileDifference[]): (text: string) => string {
  const renames = new Map(
    files.flatMap((file) => [...inPath(file), ...(isTestableCode(file.path) ? inDefinitions(file) : [])]),
  );
  return (text) => (renames.size === 0 ? text : text.replace(NAME, (name) => renames.get(name) ?? name));
}

function inPath({ path, movedFrom }: FileDifference): [string, string][] {
  if (movedFrom === undefined) return [];
  const [old, now] = [namesIn(movedFrom), namesIn(path)];
  const [lost, gained] = [old.filter((name) => !now.includes(name)), now.filter((name) => !old.includes(name))];
  return lost.length === gained.length ? lost.map((name, index) => [name, gained[index] ?? name]) : [];
}

function inDefinitions({ oldLines, newLines, hunks }: FileDifference): [string, string][] {
  const pairs = hunks.flatMap(({ beforeStart, beforeCount, afterStart, afterCount }) => {
    if (beforeCount === 0 || afterCount === 0) return [];
    const added = groupBy(
      newLines
        .slice(afterStart, afterStart + afterCount)
        .map(codeOf)
        .reverse(),
      shapeOf,
    );
    return oldLines
      .slice(beforeStart, beforeStart + beforeCount)
      .map(codeOf)
      .flatMap((old) => renamedDefinitions(old, added.get(shapeOf(old))?.pop() ?? old));
  });
  if (pairs.length === 0) return [];
  const [before, after] = [oldLines, newLines].map((lines) => new Set(lines.map(codeOf).flatMap(namesIn)));
  return pairs.filter(([old, now]) => !after?.has(old) && !before?.has(now));
}

function renamedDefinitions(old: string, now: string): [string, string][] {
  const newNames = namesIn(now);
  return [...old.matchAll(NAME)].flatMap(({ 0: name, index }, position): [string, string][] => {
    const newName = newNames[position] ?? name;
    if (newName === name) return [];
    const defines = index === 0 ? BARE_DEFINITION.test(old.slice(name.length)) : DECLARATION.test(old.slice(0, index));
    return defines ? [[name, newName]] : [];
  });
}

function codeOf(line: string): string {
  return splitComment(line).code.replace(/"[^"]*"|'[^']*'/g, '""');
}

function shapeOf(code: string): string {
  return code.replace(NAME, "x").replace(/\s+/g, "");
}

function namesIn(text: string): string[] {
  return text.match(NAME) ?? [];
}
