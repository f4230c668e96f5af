import { PermanentError } from "../../base/errors.ts";
import type { ServedRepository } from "../../bot/mcp/repository-tools.ts";
import { readLocalSettings } from "../../config/local-settings.ts";
import { validateRepositoryPath } from "../../workspace/edit/paths.ts";
import { createSnapshot } from "../../workspace/text/snapshot.ts";
import { openWorkingTree } from "../../workspace/working-tree.ts";
import { editWorkingTree } from "../commands/edit.ts";
import { createLocalRunner } from "../local/runner.ts";
import { findWorkTreeRoot } from "../options.ts";
import { checkChange } from "./check-change.ts";
import { formatCheckReport } from "./check-report.ts";

/**
 * Opens the working tree around `dir` for `aea mcp`. What an assistant wrote runs only in a sandbox, unless the user has
 * said otherwise: the editor would have asked before it ran a command itself.
 */
export async function openServedRepository(dir: string, unsandboxed: boolean): Promise<ServedRepository> {
  const repo = await findWorkTreeRoot(dir);
  const { registries, secrets } = await readLocalSettings(process.env);
  return {
    async read(given) {
      const path = validateRepositoryPath(given);
      const { files } = await openWorkingTree(repo);
      // What git ignores, such as `.env`, is often secret.
      const source = (await files.list()).includes(path) && (await createSnapshot(files, "checked-out").read(path));
      if (source) return source;
      throw new PermanentError(`The repository has no file ${path}. Symbolic links and what git ignores are not read.`);
    },
    edit: (modifications) => editWorkingTree(repo, modifications),
    async check({ base, ticket, fix, run_checks }) {
      const numberSources = ticket === undefined ? undefined : async () => [ticket];
      const runner = async () =>
        run_checks ? createLocalRunner(registries, !unsandboxed) : { skipped: "run_checks was not set." };
      return formatCheckReport(await checkChange({ repo, base, fix, secrets, numberSources, runner }));
    },
  };
}
