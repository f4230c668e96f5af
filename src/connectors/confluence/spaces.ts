import { z } from "zod";
import { type HttpClient, ignoreStatuses, urlPath } from "../http/client.ts";
import { fetchAllPages } from "../http/pagination.ts";

export const spaceSchema = z.object({ id: z.coerce.string(), key: z.string() });
type Space = z.infer<typeof spaceSchema>;

/** The group that Confluence gives every user. Newer Cloud sites add their own name to it. */
const ALL_USERS = "confluence-users";
/** Cloud's principals that are neither a user nor a group, and that include every user. */
const EVERYONE = /^(?:anonymous|(?:anonymous|authenticated|all.licensed).users)$/i;

const cloudPage = z.object({
  results: z.array(
    z.object({
      principal: z.object({ type: z.string(), id: z.string() }),
      operation: z.object({ key: z.string(), targetType: z.string() }),
    }),
  ),
  _links: z.object({ next: z.string().nullish() }).optional(),
});
const dataCenterGrants = z.array(
  z.object({
    subject: z.object({ type: z.string(), name: z.string().optional() }),
    operation: z.object({ operationKey: z.string(), targetType: z.string() }),
  }),
);
const group = z.object({ name: z.string() });

/** Whether every user of the site may view a space on Confluence Cloud. Undefined if Confluence does not say. */
export function isCloudSpaceOpen(client: HttpClient, site: string, { id }: Space): Promise<boolean | undefined> {
  const allUsers = [ALL_USERS, `${ALL_USERS}-${new URL(site).hostname.split(".")[0]}`];

  async function ask(): Promise<boolean> {
    const grants = await fetchAllPages(async (cursor: string | undefined) => {
      const query = { cursor, limit: 250 };
      const { results, _links } = await client.json(cloudPage, "GET", urlPath`/api/v2/spaces/${id}/permissions`, {
        query,
      });
      return { items: results, next: new URLSearchParams(_links?.next?.split("?")[1]).get("cursor") };
    });
    for (const { principal, operation } of grants) {
      if (operation.key !== "read" || operation.targetType !== "space") continue;
      if (EVERYONE.test(principal.id)) return true;
      if (principal.type !== "group") continue;
      const asked = client.json(group, "GET", "/rest/api/group/by-id", { query: { id: principal.id } });
      if (allUsers.includes((await ignoreStatuses([404], asked))?.name ?? "")) return true;
    }
    return false;
  }
  // A token that lacks a scope gets 401.
  return ignoreStatuses([401, 403, 404], ask());
}

/** The same on Data Center, which has the route since 9.1. */
export async function isDataCenterSpaceOpen(client: HttpClient, { key }: Space): Promise<boolean | undefined> {
  const asked = client.json(dataCenterGrants, "GET", urlPath`/rest/api/space/${key}/permissions`);
  return (await ignoreStatuses([401, 403, 404], asked))?.some(
    ({ subject, operation }) =>
      operation.operationKey === "read" &&
      operation.targetType === "space" &&
      (subject.type === "anonymous" || (subject.type === "group" && subject.name === ALL_USERS)),
  );
}
