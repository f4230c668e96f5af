import type { FastifyInstance } from "fastify";
import { issueJson, pageOf } from "./json.ts";
import type { Call } from "./request.ts";
import { JiraError, type Site, STATUSES, type StoredIssue } from "./site.ts";

const STRING = String.raw`"(?:[^"\\]|\\.)*"`;
/** The forms of query that this stand-in understands. */
const JQL = new RegExp(
  `^project in \\((${STRING}(?:, ${STRING})*)\\) AND (?:updated >= "-(\\d+)m"|\\(status in \\(([\\d, ]+)\\) OR \\(status was in \\(\\3\\) after "-(\\d+)m" AND statusCategory != 3\\)\\)|(attachments is not EMPTY)) ORDER BY updated DESC$`,
);

export function searchRoutes(app: FastifyInstance, site: Site) {
  function matching(jql = "") {
    const [, list, minutes, statuses, lately, attached] = JQL.exec(jql) ?? [];
    if (!list) throw new JiraError(400, "Error in the JQL Query.");
    const projects: string[] = JSON.parse(`[${list}]`);
    const since = minutes ? Date.now() - Number(minutes) * 60_000 : 0;
    const names = STATUSES.filter(({ id }) => statuses?.split(", ").includes(id)).map(({ name }): string => name);
    const hasLeft = ({ histories }: StoredIssue) =>
      histories
        .filter(({ created }) => created > Date.now() - Number(lately) * 60_000)
        .some(({ items }) => items.some(({ field, fromString }) => field === "status" && names.includes(fromString)));
    return [...site.issues.values()]
      .filter(({ key, updated }) => projects.includes(key.replace(/-\d+$/, "")) && updated >= since)
      .filter(
        (issue) =>
          !statuses || names.includes(issue.status.name) || (hasLeft(issue) && issue.status.category !== "done"),
      )
      .filter(({ attachments }) => !attached || attachments.length > 0)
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
