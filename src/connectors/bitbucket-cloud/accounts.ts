import { z } from "zod";
import type { Person } from "../../domain/person.ts";
import { type HttpClient, ignoreStatuses, urlPath } from "../http/client.ts";
import { BitbucketCloudAccount, type BitbucketCloudPull } from "./schemas.ts";

/** Identifies the bot's own account and checks other people's access, for one credential. */
export interface BitbucketCloudAccounts {
  /** The ids that our own accounts go by on a pull request from one of our branches. */
  ownIds(pull: BitbucketCloudPull): Promise<string[]>;
  /** Learns our own account from the author of something that we have just posted. */
  wroteAs(account: BitbucketCloudAccount | undefined): void;
  mayWrite(workspace: string, slug: string, person: Person): Promise<boolean | undefined>;
}

const Permissions = z.object({ values: z.array(z.object({ permission: z.string(), user: BitbucketCloudAccount })) });

export function createBitbucketCloudAccounts(
  client: HttpClient,
  credential: { isAccessToken: boolean; accountId?: string },
): BitbucketCloudAccounts {
  let own: string[] | undefined = credential.accountId ? [withoutBraces(credential.accountId)] : undefined;
  let hasAsked = false;

  return {
    async ownIds({ author }) {
      if (!own && !hasAsked) {
        const request = client.json(BitbucketCloudAccount, "GET", "/user");
        const user = await (credential.isAccessToken ? ignoreStatuses([401, 403, 404], request) : request);
        hasAsked = true;
        own ??= user && idsOf(user);
      }
      // Our jobs' pull requests come from our own branches. A token that opened one is ours, or was until it was replaced.
      const isToken = author?.type === "app_user" && author.kind?.endsWith("access_token");
      const isOurs = author && (isToken || idsOf(author).some((id) => own?.includes(id)));
      return [...(own ?? []), ...(isOurs ? idsOf(author) : [])];
    },

    wroteAs(account) {
      if (account) own = idsOf(account);
    },

    async mayWrite(workspace, slug, person) {
      // An access token may never ask, and an API token only if its user administers the repository.
      if (credential.isAccessToken) return undefined;
      const target = urlPath`/workspaces/${workspace}/permissions/repositories/${slug}`;
      const q = `user.${accountIdFieldOf(person.id)}=${JSON.stringify(person.id)}`;
      const answer = await ignoreStatuses([400, 403], client.json(Permissions, "GET", target, { query: { q } }));
      return answer?.values.some(
        ({ user, permission }) => isBitbucketCloudAccount(user, person.id) && /^(write|admin)$/.test(permission),
      );
    },
  };
}

export function bitbucketCloudPersonOf(account: BitbucketCloudAccount | undefined, ownIds: readonly string[]): Person {
  if (!account) return { id: "", name: "Former user", kind: "person" };
  const id = account.account_id ?? account.uuid;
  const other = (account.type ?? "user") === "user" ? "person" : "bot";
  return {
    id,
    name: account.display_name ?? id,
    kind: ownIds.some((own) => isBitbucketCloudAccount(account, own)) ? "self" : other,
  };
}

/** Whether the account has this id, which is an Atlassian account id or a UUID. */
export function isBitbucketCloudAccount(account: BitbucketCloudAccount | undefined, id: string): boolean {
  return account !== undefined && idsOf(account).includes(withoutBraces(id));
}

export function accountIdFieldOf(id: string): "uuid" | "account_id" {
  return id.startsWith("{") ? "uuid" : "account_id";
}

function idsOf({ uuid, account_id }: BitbucketCloudAccount): string[] {
  return account_id ? [account_id, withoutBraces(uuid)] : [withoutBraces(uuid)];
}

function withoutBraces(id: string): string {
  return id.replace(/[{}]/g, "");
}
