import { join } from "node:path";
import { digest } from "../base/digest.ts";
import { type ContextSourceSettings, readContextSourceSettings } from "../config/context-sources.ts";
import type { ForgeSettings } from "../config/forges.ts";
import type { Settings } from "../config/settings.ts";
import { createBitbucketCloudHost } from "../connectors/bitbucket-cloud/host.ts";
import { createBitbucketDcHost } from "../connectors/bitbucket-dc/host.ts";
import { createConfluenceSource } from "../connectors/confluence/source.ts";
import { createFirefliesSource } from "../connectors/fireflies/source.ts";
import { createGiteaHost } from "../connectors/gitea/host.ts";
import { createGitHubHost } from "../connectors/github/host.ts";
import { createTransport, type Fetch } from "../connectors/http/transport.ts";
import { createJenkinsServer } from "../connectors/jenkins/server.ts";
import { createJiraTracker } from "../connectors/jira/tracker.ts";
import { createSlackNotifier } from "../connectors/slack/notifier.ts";
import { createSlackSource } from "../connectors/slack/search.ts";
import type { ContextSource } from "../domain/context-source.ts";
import type { ForgeHost, GitRemote } from "../domain/forge.ts";
import type { Tracker } from "../domain/tracker.ts";
import type { ConfiguredRepo, Services } from "../jobs/services.ts";
import { openMirror } from "../workspace/git/mirror.ts";
import type { Mirror } from "../workspace/git/repository.ts";
import { findSubmoduleRemote, type SubmodulePolicy } from "./submodule-remote.ts";

export interface Connectors extends Pick<Services, "repositories" | "sources" | "ciServer" | "notify"> {
  readonly tracker: Tracker | undefined;
  readonly hosts: ReadonlyMap<string, ForgeHost>;
}

/** Creates the connectors that the settings name. No request is sent yet. */
export function createConnectors(settings: Settings): Connectors {
  const { tracker, jenkins, env } = settings;
  const fetch = createTransport(settings.network);
  const hosts = new Map(Object.entries(settings.forges).map(([name, forge]) => [name, forgeHost(forge, fetch)]));
  const listed = settings.repositories.flatMap(({ host: hostName, name, projects }) => {
    const host = hosts.get(hostName);
    return host ? [{ name, projects, remote: () => host.repository(name).remote() }] : [];
  });
  return {
    hosts,
    tracker: tracker && createJiraTracker(tracker, fetch),
    repositories: [...hosts].flatMap(([name, host]) =>
      settings.repositories
        .filter((each) => each.host === name)
        .map((each) => configureRepository(each, host, settings, listed)),
    ),
    sources: contextSources(readContextSourceSettings(env, settings.context), fetch),
    ciServer: jenkins && createJenkinsServer(jenkins, fetch),
    notify: env.SLACK_WEBHOOK_URL ? createSlackNotifier(env.SLACK_WEBHOOK_URL, fetch) : undefined,
  };
}

function forgeHost(forge: ForgeSettings, fetch: Fetch): ForgeHost {
  switch (forge.kind) {
    case "github":
      return createGitHubHost(forge, fetch);
    case "gitea":
      return createGiteaHost(forge, fetch);
    case "bitbucket-cloud":
      return createBitbucketCloudHost(forge, fetch);
    case "bitbucket-dc":
      return createBitbucketDcHost(forge, fetch);
  }
}

type ListedRepository = Settings["repositories"][number];

export function mirrorFolder({ env }: Settings, { host, name }: ListedRepository): string {
  return join(env.AEA_DATA_DIR, "mirrors", digest([host, name.toLowerCase()]));
}

/**
 * Joins a listed repository to its forge and to its git mirror, which is opened on first use, and again after a
 * failure.
 */
function configureRepository(
  repository: ListedRepository,
  host: ForgeHost,
  settings: Settings,
  listed: SubmodulePolicy["listed"],
): ConfiguredRepo {
  const { network } = settings;
  const forge = host.repository(repository.name);
  const dir = mirrorFolder(settings, repository);
  const others = [...Object.values(settings.forges).map(({ url }) => url), ...settings.sandbox.registries];
  const submoduleRemote = async (address: URL): Promise<GitRemote | undefined> =>
    findSubmoduleRemote(address, {
      listed,
      projects: repository.projects,
      forges: [(await forge.remote()).url, ...others],
    });
  let opened: Promise<Mirror> | undefined;
  return {
    ...repository,
    forge,
    kind: host.kind,
    mirror() {
      opened ??= openMirror({ dir, network, submoduleRemote, remote: () => forge.remote() }).catch((error: unknown) => {
        opened = undefined;
        throw error;
      });
      return opened;
    },
  };
}

function contextSources({ confluence, slack, fireflies }: ContextSourceSettings, fetch: Fetch): ContextSource[] {
  return [
    confluence && createConfluenceSource(confluence, fetch),
    slack && createSlackSource(slack, fetch),
    fireflies && createFirefliesSource(fireflies, fetch),
  ].filter((source) => source !== undefined);
}
