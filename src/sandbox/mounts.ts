import { statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { isPathWithin, realPaths } from "./host-paths.ts";
import { SANDBOX_PATHS } from "./layout.ts";

/** What a command sees of the machine. All else does not exist for it. */
export interface SandboxView {
  /** A real path. It is shown at `SANDBOX_PATHS.tree`. */
  readonly workTree: string;
  readonly readable: readonly string[];
  /** Nothing in these is seen. */
  readonly hidden: readonly string[];
  /** Nothing in these is seen, except what `readable` names in them. */
  readonly covered: readonly string[];
}

interface Mount {
  readonly path: string;
  readonly args: readonly string[];
}

/** Bubblewrap's arguments for a view. A mount hides whatever was mounted below it earlier, so the deepest go last. */
export function bubblewrapMounts(view: SandboxView): string[] {
  const { workTree } = view;
  const hidden = realPaths(view.hidden);
  const readable = realPaths(view.readable).filter((path) => !hidden.some((folder) => isPathWithin(path, folder)));
  const secret = [...new Set([...hidden, ...realPaths(view.covered)])];
  const maskedIn = (shown: readonly string[]): string[] =>
    secret.filter((path) => !shown.includes(path) && shown.some((folder) => isPathWithin(path, folder)));
  const inTree = (path: string): string => join(SANDBOX_PATHS.tree, relative(workTree, path));
  const masks = [
    ...maskedIn(readable).map((path) => mask(path, path)),
    ...maskedIn([workTree]).map((path) => mask(path, inTree(path))),
  ];
  const mounts: Mount[] = [
    ...[...new Set(readable)].map((path) => ({ path, args: ["--ro-bind", path, path] })),
    ...masks,
    { path: SANDBOX_PATHS.tree, args: ["--bind", workTree, SANDBOX_PATHS.tree] },
  ];
  return [
    ...mounts.sort((one, other) => one.path.length - other.path.length).flatMap((mount) => mount.args),
    ...linksFor(view.readable, readable),
    ...masks.filter(({ args }) => args[0] === "--tmpfs").flatMap(({ path }) => ["--remount-ro", path]),
  ];
}

function mask(real: string, path: string): Mount {
  return { path, args: statSync(real).isDirectory() ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path] };
}

/** Folders are mounted at their real paths only, where the masks are. Other names, such as `/bin`, become symlinks. */
function linksFor(names: readonly string[], shown: readonly string[]): string[] {
  const present = [...shown];
  const args: string[] = [];
  for (const name of names.map((path) => resolve(path)).sort()) {
    const [real] = realPaths([name]);
    if (real === undefined || !shown.includes(real) || present.some((folder) => isPathWithin(name, folder))) continue;
    args.push("--symlink", real, name);
    present.push(name);
  }
  return args;
}
