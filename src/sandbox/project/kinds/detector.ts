import { shellQuote } from "../../../base/shell-quote.ts";
import type { RawFiles } from "../../../domain/workspace.ts";
import { MAX_SETTINGS_BYTES, readBytesUpTo } from "../../../workspace/text/size-limits.ts";

export const CHECK_STEPS = ["install", "build", "lint", "test"] as const;
export type CheckStep = (typeof CHECK_STEPS)[number];
export type CheckCommands = Readonly<Partial<Record<CheckStep, string>>>;

export interface DetectedProject {
  readonly kind: string;
  readonly commands: CheckCommands;
  /** A command that prints the toolchain's versions, in any folder. */
  readonly versions?: string;
  readonly dependencies?: DependencyFetch;
  /** The folders, in the project, of the programs that its install brings. */
  readonly programs?: readonly string[];
  /** Its formatters and lint fixes, in the order in which they run. */
  readonly fixers?: readonly Fixer[];
  /** Whether it also builds the manifests of its language in the folders below, as modules or a workspace. */
  readonly hasMembers?: boolean;
  /** Whether it is a project of its own even below one that has members. */
  readonly standalone?: boolean;
  /** Whether it may be only a helper of the real project, such as a few scripts with no manifest. */
  readonly incidental?: boolean;
  /** Whether it only lints the repository, beside the projects that build it. */
  readonly lintOnly?: boolean;
  /** A sentence on what its lint leaves out. */
  readonly note?: string;
}

export interface Fixer {
  /** The files' paths are appended to it. */
  readonly command: string;
  readonly files: RegExp;
}

/** How to get a project's dependencies in a folder that holds none of its sources. */
export interface DependencyFetch {
  readonly fetch: string;
  /** The paths that `fetch` sees: manifests, lock files and the package manager's settings. */
  readonly manifests: RegExp;
  /** Stubs for the source files that the tool insists on, by path. */
  readonly stubs?: Readonly<Record<string, string>>;
  /** Names of the files and folders that go into the project's tree. What `fetch` puts in the home is always kept. */
  readonly outputs: readonly string[];
  /** False if `install` must still run, on the project's own files. */
  readonly complete: boolean;
}

/** What detection sees of a repository. */
export interface ProjectFiles {
  readonly paths: readonly string[];
  readonly windows: boolean;
  has(path: string): boolean;
  /** Empty for a file that is absent or too big. */
  text(path: string): Promise<string>;
}

export type ProjectDetector = (projectFiles: ProjectFiles) => Promise<DetectedProject | undefined>;

export async function readProjectFiles(files: RawFiles, platform: NodeJS.Platform): Promise<ProjectFiles> {
  const paths = await files.list();
  const known = new Set(paths);
  async function text(path: string): Promise<string> {
    const bytes = known.has(path) ? await readBytesUpTo(MAX_SETTINGS_BYTES, files, path) : undefined;
    return bytes === "too-big" ? "" : new TextDecoder().decode(bytes);
  }
  return { paths, windows: platform === "win32", has: (path) => known.has(path), text };
}

/** A folder's files, as if it were the top. `folder` is empty or ends in a slash. */
export function filesBelow(top: ProjectFiles, folder: string): ProjectFiles {
  if (folder === "") return top;
  return {
    paths: top.paths.filter((path) => path.startsWith(folder)).map((path) => path.slice(folder.length)),
    windows: top.windows,
    has: (path) => top.has(folder + path),
    text: (path) => top.text(folder + path),
  };
}

/**
 * The command that installs a program from PyPI as `$AEA_TOOLS/bin/NAME`. It gets an environment of its own, outside the
 * tree, so that its dependencies are not the project's.
 */
export function installTool(name: string, version = ""): string {
  const folder = `"$AEA_TOOLS"/${name}`;
  const install = `python3 -m venv ${folder} && ${folder}/bin/pip install -q ${shellQuote(name + version)}`;
  const link = `mkdir -p "$AEA_TOOLS/bin" && ln -s ../${name}/bin/${name} "$AEA_TOOLS/bin"`;
  return `{ [ -e "$AEA_TOOLS/bin/${name}" ] || { ${install} && ${link}; }; }`;
}

/** Lists the folders that hold a file of this name. The root is the empty string, and any other ends in a slash. */
export function foldersWith(name: string, { paths }: ProjectFiles): string[] {
  return paths.filter((path) => `/${path}`.endsWith(`/${name}`)).map((path) => path.slice(0, -name.length));
}
