import type { GitRemote } from "../domain/forge.ts";

export interface SubmodulePolicy {
  /** The repositories that the operator has listed. */
  readonly listed: readonly { readonly name: string; remote(): Promise<GitRemote> }[];
  /** The URLs of the forges whose other repositories may be fetched. */
  readonly forges: readonly string[];
}

/**
 * Decides how a submodule is fetched, if at all. Only a listed repository gets its forge's credential: a token may read
 * far more than the people who can edit `.gitmodules`.
 */
export async function findSubmoduleRemote(address: URL, policy: SubmodulePolicy): Promise<GitRemote | undefined> {
  const path = address.pathname.replace(/(?:\.git)?\/?$/, "").toLowerCase();
  const isWeb = /^https?:$/.test(address.protocol);
  // SSH has a port of its own, and is fetched over the forge's HTTPS.
  const isAt = (url: URL): boolean => (isWeb ? url.host === address.host : url.hostname === address.hostname);
  for (const repository of policy.listed.filter(({ name }) => path.endsWith(`/${name.toLowerCase()}`))) {
    const remote = await repository.remote();
    if (URL.canParse(remote.url) && isAt(new URL(remote.url))) return remote;
  }
  const forge = policy.forges
    .filter((url) => /^https?:/.test(url))
    .map((url) => new URL(url))
    .find(isAt);
  return forge && { url: forge.origin + address.pathname, authorization: "" };
}
