import type { NetworkSettings } from "../base/network.ts";
import { type ModelSettings, profileFor } from "../config/models.ts";
import { GUIDES_DIR } from "../config/package-files.ts";
import type { Ledger, Model } from "../domain/model.ts";
import type { ModelProfile } from "../model/profile.ts";
import type { ModelProvider } from "../model/provider.ts";
import type { Scrub } from "../telemetry/scrub.ts";

/** Returns a role's model, which records its calls in `ledger`, or undefined if the settings give the role no model. */
export type ModelFactory = (ledger: Ledger, role: string) => Model | undefined;

/**
 * Creates the factory for each role's model, or returns undefined if the settings name no model. The providers'
 * libraries are loaded lazily at the first call, which may never come.
 */
export function createModelFactory(
  { profiles, ...rest }: ModelSettings,
  network: NetworkSettings,
  scrub: Scrub,
): ModelFactory | undefined {
  if (profiles.size === 0) return undefined;
  const providers = new Map<ModelProfile, Promise<ModelProvider>>();
  return (ledger, role) => {
    const profile = profileFor({ profiles }, role);
    if (!profile) return undefined;
    const load = async (): Promise<Model> => {
      const connected = providers.get(profile) ?? loadProvider(profile, network);
      providers.set(profile, connected);
      const [provider, { createModel }] = await Promise.all([connected, import("../model/model.ts")]);
      return createModel({ ...rest, profile, provider, ledger, scrub, guides: GUIDES_DIR });
    };
    return {
      ask: async (question) => (await load()).ask(question),
      converse: async (task) => (await load()).converse(task),
    };
  };
}

async function loadProvider(profile: ModelProfile, network: NetworkSettings): Promise<ModelProvider> {
  const [{ connectProvider }, { createTransport }] = await Promise.all([
    import("../model/providers/connect.ts"),
    import("../connectors/http/transport.ts"),
  ]);
  return connectProvider(profile, createTransport(network));
}
