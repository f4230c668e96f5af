import { PermanentError } from "../../base/errors.ts";
import type { Person } from "../../domain/person.ts";
import { type HttpClient, ignoreStatuses } from "../http/client.ts";
import { listBitbucketDcPages } from "./api.ts";
import { BitbucketDcUser } from "./schemas.ts";

/** Fetches the user name that the token belongs to. No endpoint returns it, but every response has it in a header. */
export async function fetchBitbucketDcUsername(client: HttpClient): Promise<string> {
  const name = (await client.send("GET", "/api/latest/application-properties")).headers.get("x-ausername");
  if (name) return decodeURIComponent(name);
  throw new PermanentError(
    "Bitbucket Data Center did not say whose token this is. Check the token, and that no proxy removes the X-AUSERNAME header.",
  );
}

export function bitbucketDcPersonOf(user: BitbucketDcUser, ...ownNames: readonly string[]): Person {
  const isOurs = ownNames.some((name) => isBitbucketDcUser(user, name));
  const other = user.type === "SERVICE" ? "bot" : "person";
  return { id: user.name, name: user.displayName ?? user.name, kind: isOurs ? "self" : other };
}

export function isBitbucketDcUser(user: BitbucketDcUser, name: string): boolean {
  return user.name.toLowerCase() === name.toLowerCase();
}

/**
 * Checks whether a person may write to the repository, with a search that any signed-in user may make. Its filter also
 * matches longer names and e-mail addresses, so the name is compared again.
 */
export async function mayWriteOnBitbucketDc(
  client: HttpClient,
  project: string,
  slug: string,
  person: Person,
): Promise<boolean | undefined> {
  const query = {
    filter: person.id,
    permission: "REPO_WRITE",
    "permission.projectKey": project,
    "permission.repositorySlug": slug,
  };
  const writers = await ignoreStatuses(
    [401, 403],
    listBitbucketDcPages(client, BitbucketDcUser, "/api/latest/users", query),
  );
  return writers?.some((user) => isBitbucketDcUser(user, person.id));
}
