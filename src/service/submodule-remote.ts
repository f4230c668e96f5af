import type { GitRemote } from "../domain/forge.ts";

export interface SubmodulePolicy {
  /** The repositories that the operator has listed. */
  readonly listed: readonly {
    readonly name: string;
    readonly projects: readonly string[];
    remote(): Promise<GitRemote>;
  }[];
  /** The Jira projects of the repository that has the submodule. */
  readonly projects: readonly string[];
  /** The URLs of the forges whose other repositories may be fetched. */
  readonly forges: readonly string[];
}

/**
 * Decides how a submodule is fetched, if at all. A token may read far more than the people who can edit `.gitmodules`,
 * so it is used only for a repository that is paired with all of their projects. The ticket's own project would not
 * do: the projects share a mirror, and the output of the base's checks.
 */
export async function findSubmoduleRemote(address: URL, policy: SubmodulePolicy): Promise<GitRemote | undefined> {
  const path = address.pathname.replace(/(?:\.git)?\/?$/, "").toLowerCase();
  const isWeb = /^https?:$/.test(address.protocol);
  // SSH has a port of its own, and is fetched over the forge's HTTPS.
  const isAt = (url: URL): boolean => (isWeb ? url.host === address.host : url.hostname === address.hostname);
  const paired = policy.listed.filter(({ projects }) => policy.projects.every((key) => projects.includes(key)));
  for (const repository of paired.filter(({ name }) => path.endsWith(`/${name.toLowerCase()}`))) {
    const remote = await repository.remote();
    if (URL.canParse(remote.url) && isAt(new URL(remote.url))) return remote;
  }
  const forge = policy.forges
    .filter((url) => /^https?:/.test(url))
    .map((url) => new URL(url))
    .find(isAt);
  return forge && { url: forge.origin + address.pathname, authorization: "" };
}
