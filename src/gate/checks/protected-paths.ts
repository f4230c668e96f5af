import type { ChangedFile } from "../../workspace/git/repository.ts";
import { globMatcher, parentFolders } from "../../workspace/repo-config/glob.ts";
import type { GatePolicy } from "../policy.ts";
import type { GateCheck } from "../result.ts";
import { checkFromFaults, listFirstItems } from "../result.ts";

const NAME = "Protected paths";

/**
 * The paths that are always protected. CI runs with the repository's secrets, and the others decide what is checked and
 * who must approve.
 */
const BUILT_IN: readonly (readonly [what: string, pattern: RegExp])[] = [
  ["configures CI", /^\.(?:github|gitea|forgejo)\/(?:workflows|actions)(?:\/|$)/],
  ["configures CI", /(?:^|\/)(?:bitbucket-pipelines|[^/]*\.gitlab-ci|\.?azure-pipelines[^/]*)\.ya?ml$/],
  ["configures CI", /(?:^|\/)(?:jenkinsfile[^/]*|[^/]*\.jenkinsfile)$/],
  ["configures CI", /^(?:\.gitlab\/ci|\.?azure-pipelines|\.azuredevops|\.jenkins|bamboo-specs|\.circleci)(?:\/|$)/],
  ["configures AEA", /(?:^|\/)\.aea/],
  ["configures git", /(?:^|\/)(?:\.git|\.gitattributes|\.gitmodules|\.lfsconfig)(?:\/|$)/],
  ["says who reviews", /(?:^|\/)codeowners$/],
];

export async function checkProtectedPaths(files: readonly ChangedFile[], policy: GatePolicy): Promise<GateCheck> {
  const globs = await Promise.all(
    policy.protectedPaths.map(async (glob) => ({ glob, matches: await globMatcher(glob, { nocase: true }) })),
  );
  const touched = files.flatMap(({ path }) => {
    const name = asWindowsSeesIt(path);
    // A glob that names a folder, with or without its slash, covers all that is in it.
    const names = [name, ...parentFolders(name).flatMap((folder) => [folder, folder.slice(0, -1)])];
    const glob = globs.find(({ matches }) => names.some(matches))?.glob;
    const what = BUILT_IN.find(([, pattern]) => pattern.test(name))?.[0] ?? (glob && `is protected by "${glob}"`);
    return what ? [{ path, what }] : [];
  });
  if (policy.byPerson && touched.length > 0) {
    const detail = `A person may change ${listFirstItems(touched.map(({ path }) => path))}.`;
    return { name: NAME, result: "passed", detail };
  }
  const faults = touched.map(({ path, what }) => `${path} ${what}, so only a person may change it.`);
  return checkFromFaults(NAME, faults, "None is touched.");
}

/**
 * Normalises a path as Windows does, which ignores letter case and the dots and spaces that end a name, and takes a
 * backslash for a slash.
 */
function asWindowsSeesIt(path: string): string {
  return path
    .toLowerCase()
    .split(/[\\/]/)
    .map((name) => name.replace(/(?<![. ])[. ]+$/, ""))
    .join("/");
}
