import type { FastifyInstance } from "fastify";
import { issueJson, pageOf } from "./json.ts";
import type { Call } from "./request.ts";
import { JiraError, type Site, STATUSES } from "./site.ts";

const STRING = String.raw`"(?:[^"\\]|\\.)*"`;
/** The two forms of query that this stand-in understands. */
const JQL = new RegExp(
  `^project in \\((${STRING}(?:, ${STRING})*)\\) AND (?:updated >= "-(\\d+)m"|status = (${STRING})) ORDER BY updated DESC$`,
);

export function searchRoutes(app: FastifyInstance, site: Site) {
  function matching(jql = "") {
    const [, list, minutes, name] = JQL.exec(jql) ?? [];
    if (!list) throw new JiraError(400, "Error in the JQL Query.");
    const projects: string[] = JSON.parse(`[${list}]`);
    const since = minutes ? Date.now() - Number(minutes) * 60_000 : 0;
    const status = name && STATUSES.find((each) => each.name.toLowerCase() === JSON.parse(name).toLowerCase());
    if (name && !status) throw new JiraError(400, `The value ${name} does not exist for the field 'status'.`);
    return [...site.issues.values()]
      .filter(({ key, updated }) => projects.includes(key.replace(/-\d+$/, "")) && updated >= since)
      .filter((issue) => !status || issue.status === status)
      .sort((a, b) => b.updated - a.updated);
  }

  app.get<Call>("/search", async ({ query }) => {
    if (site.isCloud)
      throw new JiraError(410, "The requested API has been removed. Migrate to /rest/api/3/search/jql.");
    const { items, ...page } = pageOf(matching(query.jql), query.startAt);
    return { ...page, issues: items.map((issue) => issueJson(site, issue, query.fields?.split(","))) };
  });

  if (!site.isCloud) return;

  app.get<Call>("/search/jql", async ({ query }) => {
    const { items, startAt, total } = pageOf(matching(query.jql), query.nextPageToken && atob(query.nextPageToken));
    const next = startAt + items.length;
    return {
      issues: items.map((issue) => (query.fields ? issueJson(site, issue, query.fields.split(",")) : { id: issue.id })),
      isLast: next >= total,
      ...(next < total && { nextPageToken: btoa(String(next)) }),
    };
  });
}
