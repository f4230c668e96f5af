import { access, chmod, constants, readdir, unlink } from "node:fs/promises";
import { sep } from "node:path";
import type { CommandRunner } from "./runner.ts";

/**
 * Makes a runner remove the named pipes, sockets and devices that a command leaves in its tree. Use it for a tree that
 * git reads afterwards: git opens files such as `.gitignore` by name, and would wait on a pipe for ever.
 */
export function withSpecialFilesRemoved(runner: CommandRunner): CommandRunner {
  return {
    ...runner,
    async run(command, options) {
      const result = await runner.run(command, options);
      await removeSpecialFiles(Buffer.from(options.cwd));
      return result;
    },
  };
}

/** Follows no symlink. Paths are bytes, since a name need not be UTF-8. */
async function removeSpecialFiles(folder: Buffer): Promise<void> {
  // A command may have taken the owner's rights from a folder.
  await access(folder, constants.R_OK | constants.W_OK | constants.X_OK).catch(() => chmod(folder, 0o755));
  const entries = await readdir(folder, { withFileTypes: true, encoding: "buffer" });
  const others = entries.filter((entry) => !entry.isFile() && !entry.isSymbolicLink());
  await Promise.all(
    others.map((entry) => {
      const path = Buffer.concat([folder, Buffer.from(sep), entry.name]);
      return entry.isDirectory() ? removeSpecialFiles(path).catch(ignoreUnreachable) : unlink(path);
    }),
  );
}

/** Git cannot open a folder that is gone, or whose path is too long, either. */
function ignoreUnreachable(error: NodeJS.ErrnoException): void {
  if (error.code !== "ENOENT" && error.code !== "ENAMETOOLONG") throw error;
}
