import { join } from "node:path";
import type { Settings } from "../config/settings.ts";
import type { Embedder } from "../domain/embedder.ts";
import { guardRepository, guardTracker } from "../jobs/reconcile/installation-errors.ts";
import type { Services } from "../jobs/services.ts";
import { createCommandRunner } from "./command-runner.ts";
import type { Connectors } from "./connectors.ts";
import type { Defer } from "./infrastructure.ts";
import { createLazySearch } from "./lazy-search.ts";
import { createModelFactory } from "./models.ts";
import type { ServiceRole } from "./roles.ts";

type Parts = Pick<Services, "bus" | "store" | "experts" | "secrets" | "scrub" | "log"> & {
  readonly connections: Connectors;
  readonly embedder: Embedder | undefined;
};

/** Assembles the dependencies that this process's roles work with. Undefined until Jira is set up. */
export async function createServices(
  settings: Settings,
  roles: readonly ServiceRole[],
  { connections: connectors, embedder, ...parts }: Parts,
  defer: Defer,
): Promise<Services | undefined> {
  const { log, scrub } = parts;
  const model = createModelFactory(settings.model, settings.network, scrub);
  if (!model) log.info("No model is set up, so only recipes and suggestion blocks are applied.");
  const { tracker } = connectors;
  if (!tracker) return undefined;

  // The other roles' containers have no sandbox on purpose.
  const commands = roles.some((role) => role.builds)
    ? await createCommandRunner(settings, log)
    : { skipped: "The role that does this work has no sandbox to run them in." };
  const { search, close } = createLazySearch(join(settings.env.AEA_DATA_DIR, "index"), async () => embedder);
  defer(close);
  const guarded = { tracker: guardTracker(tracker), repositories: connectors.repositories.map(guardRepository) };
  return {
    ...parts,
    ...connectors,
    ...guarded,
    search,
    model,
    commands,
    policy: settings,
    isDryRun: settings.isDryRun,
  };
}
