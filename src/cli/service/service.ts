import { join } from "node:path";
import { remoteExpert } from "../../agents/remote/expert.ts";
import { createServer } from "../../bot/server.ts";
import { messageOf, Refusal } from "../../domain/errors.ts";
import type { Site } from "../../jobs/site.ts";
import { createLog } from "../../telemetry/log.ts";
import { scrubber } from "../../telemetry/scrub.ts";
import { startTelemetry } from "../../telemetry/sdk.ts";
import { DASHBOARD } from "../dashboard-folder.ts";
import { embedderFrom } from "../embedder.ts";
import { builtInExperts } from "../experts.ts";
import { modelsFrom } from "../model.ts";
import { leaveAddress } from "../running.ts";
import { lazySearch } from "../search.ts";
import { missingFrom, type Settings } from "../settings/settings.ts";
import { traceTargets } from "../settings/traces.ts";
import { type Backbone, type Defer, openBackbone } from "./backbone.ts";
import { commandRunner } from "./commands.ts";
import { connect } from "./connect.ts";
import { withoutWrites } from "./dry-run.ts";
import { startHousekeeping } from "./housekeeping.ts";
import { allRoles, chosenRoles, startRoles } from "./roles.ts";
import { tokensFor } from "./token.ts";

/** Runs the service until `stopped` settles, then lets the work in hand finish. */
export async function runService(
  settings: Settings,
  only: string[] | undefined,
  stopped: Promise<unknown>,
): Promise<void> {
  const undo: (() => unknown)[] = [];
  try {
    await run(settings, only, stopped, (step) => undo.push(step));
  } finally {
    for (const step of undo.reverse()) {
      await Promise.resolve()
        .then(step)
        .catch((error: unknown) => console.error(`aea: while stopping: ${messageOf(error)}`));
    }
  }
}

async function run(
  settings: Settings,
  only: string[] | undefined,
  stopped: Promise<unknown>,
  defer: Defer,
): Promise<void> {
  const { env } = settings;
  const { tokens, source: tokenSource } = tokensFor(env);
  const secrets = [...settings.secrets, ...Object.values(tokens)];
  const scrub = scrubber(secrets);
  const log = createLog(env.LOG_LEVEL, scrub);
  const experts = [...settings.experts.map((each) => remoteExpert(each, () => bus)), ...builtInExperts(settings)];
  const every = allRoles(experts, settings);
  const roles = chosenRoles(every, only, settings);
  const embedder = await embedderFrom(settings.variables);

  const telemetry = startTelemetry({ ...traceTargets(settings), warn: (sentence) => log.warn(sentence) });
  defer(() => telemetry.stop());
  const connections = settings.isDryRun ? withoutWrites(connect(settings), log) : connect(settings);
  const queues = every.flatMap(({ queue }) => queue ?? []);
  const { bus, store, broken }: Backbone = await openBackbone(settings, queues, log, defer);
  const model = modelsFrom(settings.model, settings.network, scrub);
  const missing = missingFrom(settings);
  for (const sentence of missing) log.warn(sentence);
  if (!model) log.info("No model is set up, so only recipes and suggestion blocks are applied.");

  const { tracker } = connections;
  let site: Site | undefined;
  if (tracker) {
    // The other roles' containers have no sandbox on purpose, and should not warn of it.
    const builds = roles.some(({ name }) => ["coder", "delivery", "reviewer"].includes(name));
    const commands = await commandRunner(settings, builds ? log : log.child({}, { level: "silent" }));
    const { search, close } = lazySearch(join(env.AEA_DATA_DIR, "index"), async () => embedder);
    defer(close);
    site = {
      search,
      ...connections,
      tracker,
      policy: settings,
      isDryRun: settings.isDryRun,
      bus,
      store,
      experts,
      model,
      commands,
      secrets,
      scrub,
      log,
    };
  }

  const isBot = roles.some(({ name }) => name === "bot");
  const { openMetrics, traceUrl } = settings;
  const served = { bus, store, site, telemetry, log, scrub, missing, tokens, openMetrics, traceUrl, isBot };
  const server = await createServer({
    ...connections,
    ...served,
    dashboard: DASHBOARD,
    roles: every.map(({ name }) => name),
  });
  const url = await server.listen({ host: env.HOST, port: env.PORT }).catch((cause: unknown) => {
    throw new Refusal(`HOST and PORT cannot be listened on: ${messageOf(cause)}`, { cause });
  });
  defer(() => server.close());
  if (isBot) {
    defer(await leaveAddress(env.AEA_DATA_DIR, { url, token: tokens.local }));
    log.info(`The dashboard is at ${url}. Sign in with the token in ${tokenSource}.`);
  }
  if (only && !env.AEA_TOKEN) log.warn("Set AEA_TOKEN: without it, each replica makes a token of its own.");

  defer(startHousekeeping(settings, store, log));
  if (site) defer(startRoles(site, roles, settings.workers));
  log.info({ url, roles: roles.map(({ name }) => name) }, `Listening on ${url}`);

  const failed = await Promise.race([stopped.then(() => false), broken.then(() => true)]);
  if (failed) throw new Refusal("The nats-server child has ended. Start AEA again: no accepted message is lost.");
  log.info("Stopping once the work in hand is done.");
}
