import { join, resolve } from "node:path";
import { type Ledger, type Model, withFreshAnswers } from "../domain/model.ts";
import type { Network } from "../domain/network.ts";
import type { Profile } from "../model/profile.ts";
import type { Provider } from "../model/provider.ts";
import { type Scrub, scrubber } from "../telemetry/scrub.ts";
import { cacheFolder } from "./cache-folder.ts";
import { GUIDES } from "./guides.ts";
import { networkIn } from "./settings/environment.ts";
import type { LocalSettings } from "./settings/local.ts";
import { type ModelSettings, profileFor } from "./settings/models.ts";
import { remark } from "./terminal.ts";

/** Undefined for a role that the settings give no model. */
export type Models = (ledger: Ledger, role: string) => Model | undefined;

/** Undefined if the settings name no model. The libraries are loaded at the first question, which may never come. */
export function modelsFrom({ profiles, ...rest }: ModelSettings, network: Network, scrub: Scrub): Models | undefined {
  if (profiles.size === 0) return undefined;
  const providers = new Map<Profile, Promise<Provider>>();
  return (ledger, role) => {
    const profile = profileFor({ profiles }, role);
    if (!profile) return undefined;
    return {
      async ask(question) {
        const connected = providers.get(profile) ?? connect(profile, network);
        providers.set(profile, connected);
        const [provider, { createModel }] = await Promise.all([connected, import("../model/model.ts")]);
        return createModel({ ...rest, profile, provider, ledger, scrub, guides: GUIDES }).ask(question);
      },
    };
  };
}

export interface LocalWork {
  readonly repo: string;
  readonly ticket: string;
  /** Take no reply from the cache. */
  readonly fresh: boolean;
}

/** Each role's model for one ticket, with the cache and the caps' counts in the user's cache folder. */
export async function localModels(
  { model, variables, secrets }: LocalSettings,
  { repo, ticket, fresh }: LocalWork,
): Promise<(role: string) => Model | undefined> {
  const models = modelsFrom(model, networkIn(variables), scrubber(secrets));
  if (!models) return () => undefined;
  const { localLedger } = await import("../model/local/ledger.ts");
  const ledger = localLedger({
    dir: join(cacheFolder(variables), "model"),
    ticket: `${resolve(repo)} ${ticket}`,
    warn: remark,
  });
  return (role) => models(fresh ? withFreshAnswers(ledger) : ledger, role);
}

async function connect(profile: Profile, network: Network): Promise<Provider> {
  const [{ connectProvider }, { transport }] = await Promise.all([
    import("../model/providers/connect.ts"),
    import("../connectors/http/transport.ts"),
  ]);
  return connectProvider(profile, transport(network));
}
