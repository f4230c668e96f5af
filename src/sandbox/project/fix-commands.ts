import { shellQuote } from "../../base/shell-quote.ts";
import type { Project } from "./detect.ts";
import { inFolder } from "./steps.ts";

/** Keeps a line of long paths within what a shell takes. */
const PATHS_IN_A_COMMAND = 200;

/**
 * Makes the shell lines that format and lint-fix these files. A file goes to the nearest project that has a fixer for
 * it. The repository's own `format` command replaces them all.
 */
export function fixCommands(
  paths: readonly string[],
  projects: readonly Project[],
  format: string | undefined,
): { command: string; project?: Project }[] {
  if (format) return withArguments(format, paths).map((command) => ({ command }));
  const innermostFirst = projects.toSorted((one, other) => other.folder.length - one.folder.length);
  const nearest = (path: string): string | undefined =>
    innermostFirst.find(
      ({ folder, fixers = [], lintOnly }) =>
        !lintOnly && path.startsWith(folder) && fixers.some(({ files }) => files.test(path)),
    )?.folder;
  return innermostFirst.flatMap((project) => {
    const { folder, fixers = [], lintOnly } = project;
    const own = paths.filter((path) => lintOnly || nearest(path) === folder);
    return fixers.flatMap(({ command, files }) => {
      const named = own.filter((path) => files.test(path)).map((path) => path.slice(folder.length));
      return withArguments(command, named).map((line) => ({ command: inFolder(project, line), project }));
    });
  });
}

function withArguments(command: string, paths: readonly string[]): string[] {
  const words = paths.map((path) =>
    shellQuote(path.startsWith("-") ? `./${path}` : path, process.platform === "win32"),
  );
  return Array.from({ length: Math.ceil(words.length / PATHS_IN_A_COMMAND) }, (_, index) =>
    [command, ...words.slice(index * PATHS_IN_A_COMMAND, (index + 1) * PATHS_IN_A_COMMAND)].join(" "),
  );
}
