import type { FastifyInstance } from "fastify";
import { userJson } from "./json.ts";
import type { Call } from "./request.ts";
import { ACCOUNTS, JiraError, type Site } from "./site.ts";

export function userRoutes(app: FastifyInstance, site: Site) {
  function groupsOf(id: string | undefined) {
    const account = Object.values(ACCOUNTS).find(({ accountId, name }) => id === (site.isCloud ? accountId : name));
    if (!account) throw new JiraError(404, "The user does not exist.");
    return account.groups.map((name) => ({ name }));
  }

  app.get("/myself", async () => userJson(site, "aea"));

  if (site.isCloud) app.get<Call>("/user/groups", async ({ query }) => groupsOf(query.accountId));
  else {
    app.get<Call>("/user", async ({ query }) => {
      const groups = groupsOf(query.username);
      return { name: query.username, groups: { size: groups.length, items: query.expand === "groups" ? groups : [] } };
    });
  }
}
