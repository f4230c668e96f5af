import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * Each of a repository's hooks starts Gitea's program anew, which is most of what a push costs. This spares the starts
 * that do nothing: all of them for Gitea's own pushes, and `update`, which only guards `refs/pull/`.
 */
export function spareIdleHooks(gitDir: string) {
  rmSync(join(gitDir, "hooks/update"));
  for (const name of ["pre-receive", "post-receive"]) {
    const hook = join(gitDir, "hooks", name);
    writeFileSync(hook, readFileSync(hook, "utf8").replace("\n", '\n[ "$GITEA_INTERNAL_PUSH" = true ] && exit 0\n'));
  }
}
