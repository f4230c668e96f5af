import type { Ledger, Model } from "../domain/model.ts";
import type { Network } from "../domain/network.ts";
import type { Scrub } from "../telemetry/scrub.ts";
import { GUIDES } from "./guides.ts";
import type { Environment } from "./settings/environment.ts";

/** Undefined if the environment names no model. Its libraries are loaded only if it does. */
export async function modelFrom(
  env: Environment,
  network: Network,
  scrub: Scrub,
): Promise<((ledger?: Ledger) => Model) | undefined> {
  if (!env.OPENAI_API_KEY && !env.OPENAI_BASE_URL) return undefined;
  const [{ createModel }, { openAiProvider }, { transport }] = await Promise.all([
    import("../model/model.ts"),
    import("../model/openai.ts"),
    import("../connectors/http/transport.ts"),
  ]);
  const settings = {
    url: env.OPENAI_BASE_URL ?? "https://api.openai.com/v1",
    apiKey: env.OPENAI_API_KEY ?? "none",
    model: env.OPENAI_MODEL,
    timeoutSeconds: env.MODEL_TIMEOUT_SECONDS,
  };
  const provider = openAiProvider(settings, transport(network));
  return (ledger) => createModel({ provider, guides: GUIDES, scrub, ledger });
}
