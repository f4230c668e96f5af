import { lstatSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { isWithin, realPaths } from "./toolchains.ts";

/** What a command sees of the machine. All else does not exist for it. */
export interface View {
  /** A real path. */
  readonly workTree: string;
  readonly readable: readonly string[];
  /** Nothing in these is seen, except the work tree. */
  readonly hidden: readonly string[];
  /** Nothing in these is seen, except the work tree and what `readable` names in them. */
  readonly covered: readonly string[];
}

interface Mount {
  readonly path: string;
  readonly args: readonly string[];
}

/** Bubblewrap's arguments for a view. A mount hides whatever was mounted below it earlier, so the deepest go last. */
export function mountsFor(view: View): string[] {
  const { workTree } = view;
  const hidden = realPaths(view.hidden);
  const readable = realPaths(view.readable).filter((path) => !hidden.some((folder) => isWithin(path, folder)));
  const shown = [workTree, ...readable];
  const masked = [...new Set([...hidden, ...realPaths(view.covered)])].filter((path) =>
    shown.some((folder) => path !== folder && isWithin(path, folder) && !shown.includes(path)),
  );
  const mounts: Mount[] = [
    ...[...new Set([...readable, ...gitFolderIn(workTree)])].map((path) => ({ path, args: ["--ro-bind", path, path] })),
    ...masked.map(mask),
    { path: workTree, args: ["--bind", workTree, workTree] },
  ];
  return [
    ...mounts.sort((one, other) => one.path.length - other.path.length).flatMap((mount) => mount.args),
    ...linksFor(view.readable, shown),
    ...masked.filter(isFolder).flatMap((path) => ["--remount-ro", path]),
  ];
}

function mask(path: string): Mount {
  return { path, args: isFolder(path) ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path] };
}

function isFolder(path: string): boolean {
  return statSync(path).isDirectory();
}

/** A symlink is not followed: a command could have planted it, to be shown what it points at. */
function gitFolderIn(workTree: string): string[] {
  const path = join(workTree, ".git");
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === false ? [path] : [];
}

/** Folders are mounted at their real paths only, where the masks are. Other names, such as `/bin`, become symlinks. */
function linksFor(names: readonly string[], shown: readonly string[]): string[] {
  const present = [...shown];
  const args: string[] = [];
  for (const name of names.map((path) => resolve(path)).sort()) {
    const [real] = realPaths([name]);
    if (real === undefined || !shown.includes(real) || present.some((folder) => isWithin(name, folder))) continue;
    args.push("--symlink", real, name);
    present.push(name);
  }
  return args;
}
