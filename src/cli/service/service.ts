import { join } from "node:path";
import { createServer } from "../../bot/server.ts";
import { messageOf, Refusal } from "../../domain/errors.ts";
import type { Site } from "../../jobs/site.ts";
import { createLog } from "../../telemetry/log.ts";
import { scrubber } from "../../telemetry/scrub.ts";
import { startTelemetry } from "../../telemetry/sdk.ts";
import { builtInExperts } from "../experts.ts";
import { modelsFrom } from "../model.ts";
import { lazySearch } from "../search.ts";
import { missingFrom, type Settings } from "../settings/settings.ts";
import { traceTargets } from "../settings/traces.ts";
import { WrongCall } from "../wrong-call.ts";
import { type Defer, openBackbone } from "./backbone.ts";
import { commandRunner } from "./commands.ts";
import { connect } from "./connect.ts";
import { allRoles } from "./roles.ts";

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
  const { env, secrets } = settings;
  const scrub = scrubber(secrets);
  const log = createLog(env.LOG_LEVEL, scrub);
  const experts = builtInExperts();
  const every = allRoles(experts, settings);
  const unknown = only?.find((name) => !every.some((role) => role.name === name));
  if (unknown !== undefined)
    throw new WrongCall(`There is no role "${unknown}". The roles are ${every.map(({ name }) => name).join(", ")}.`);
  const roles = every.filter(({ name }) => only?.includes(name) ?? true);
  if (roles.length < every.length && !(env.NATS_URL && env.DATABASE_URL)) {
    throw new Refusal("--only needs NATS_URL and DATABASE_URL: the other roles must share them.");
  }

  const telemetry = startTelemetry({ ...traceTargets(settings), warn: (sentence) => log.warn(sentence) });
  defer(() => telemetry.stop());
  const connections = connect(settings);
  const queues = every.flatMap(({ queue }) => queue ?? []);
  const { bus, store, broken } = await openBackbone(settings, queues, log, defer);
  const model = modelsFrom(settings.model, settings.network, scrub);
  const missing = missingFrom(settings);
  for (const sentence of missing) log.warn(sentence);
  if (!model) log.info("No model is set up, so only recipes and suggestion blocks are applied.");

  const takesWebhooks = roles.some(({ name }) => name === "bot");
  const server = await createServer({ ...connections, bus, store, telemetry, log, missing, takesWebhooks });
  const url = await server.listen({ host: env.HOST, port: env.PORT }).catch((cause: unknown) => {
    throw new Refusal(`HOST and PORT cannot be listened on: ${messageOf(cause)}`, { cause });
  });
  defer(() => server.close());

  const { tracker } = connections;
  if (tracker) {
    const commands = await commandRunner(settings, log);
    const { search, close } = lazySearch(join(env.AEA_DATA_DIR, "index"));
    defer(close);
    const site: Site = {
      search,
      ...connections,
      tracker,
      policy: settings,
      bus,
      store,
      experts,
      model,
      commands,
      secrets,
      scrub,
      log,
    };
    const draining = new AbortController();
    const keep = store.records.addDeadLetter;
    const running = roles.map((role) =>
      role.run(site, { concurrency: settings.workers, signal: draining.signal, log, keep }),
    );
    defer(() => {
      draining.abort();
      return Promise.all(running);
    });
  }
  log.info({ url, roles: roles.map(({ name }) => name) }, `Listening on ${url}`);

  const failed = await Promise.race([stopped.then(() => false), broken.then(() => true)]);
  if (failed) throw new Refusal("The nats-server child has ended. Start AEA again: no accepted message is lost.");
  log.info("Stopping once the work in hand is done.");
}
