import { z } from "zod";
import { PermanentError } from "../../base/errors.ts";
import { HttpError } from "../http/client.ts";
import { fetchAllPages } from "../http/pagination.ts";
import { type JiraApi, nextPageOffset } from "./api.ts";
import type { JiraStatusCatalog } from "./statuses.ts";

/** The id of the status category Done, whose name is translated. */
const DONE_CATEGORY = 3;

const issues = z.array(z.object({ key: z.string(), fields: z.object({ updated: z.string() }) }));
const cloudPage = z.object({ issues, nextPageToken: z.string().nullish() });
const dataCenterPage = z.object({ issues, total: z.number() });

export async function searchRecentlyChanged(
  api: JiraApi,
  projects: readonly string[],
  minutes: number,
): Promise<{ key: string; stamp: string }[]> {
  const found = await searchNewestFirst(api, projects, `updated >= ${minutesAgo(minutes)}`);
  const stamps = new Map(found.map(({ key, fields }) => [key, fields.updated]));
  return [...stamps].map(([key, stamp]) => ({ key, stamp }));
}

/**
 * Lists the keys of the tickets that are in a status, or left it in the last `minutes` and are not done. It searches by
 * status id, since JQL rejects a translated name.
 */
export async function searchByStatus(
  api: JiraApi,
  statuses: JiraStatusCatalog,
  projects: readonly string[],
  name: string,
  minutes: number,
): Promise<string[]> {
  if (projects.length === 0) return [];
  const named = await api.unlessGone(Promise.all(projects.map((project) => statuses.named(project, name))));
  const ids = [...new Set(named?.flat().map(({ id }) => id))];
  if (ids.length === 0)
    throw new PermanentError(
      `Jira shows no status ${name} in ${projects.join(" or ")}. Correct context.status in aea.yaml.`,
    );
  const passed = `status was in (${ids.join(", ")}) after ${minutesAgo(minutes)} AND statusCategory != ${DONE_CATEGORY}`;
  const found = await searchNewestFirst(api, projects, `(status in (${ids.join(", ")}) OR (${passed}))`);
  return [...new Set(found.map(({ key }) => key))];
}

/** A ticket of the project that has an attachment, if there is one. */
export async function findTicketWithAttachment(api: JiraApi, project: string): Promise<string | undefined> {
  const query = {
    jql: `project in (${quoted(project)}) AND attachments is not EMPTY ORDER BY updated DESC`,
    fields: "updated",
    maxResults: 1,
  };
  const page = await api.json(z.object({ issues }), "GET", api.isCloud ? "/search/jql" : "/search", { query });
  return page.issues[0]?.key;
}

/**
 * Searches the projects with JQL, most recently updated first. In that order, a change between pages repeats a ticket
 * and skips no other.
 */
async function searchNewestFirst(
  api: JiraApi,
  projects: readonly string[],
  condition: string,
): Promise<z.infer<typeof issues>> {
  if (projects.length === 0) return [];
  const jql = `project in (${projects.map(quoted).join(", ")}) AND ${condition} ORDER BY updated DESC`;
  const found = await search(api, jql).catch(async (error: unknown) => {
    if (error instanceof HttpError) await api.confirmToken();
    throw error;
  });
  if (found.length === 0) await api.confirmToken();
  return found;
}

function search(api: JiraApi, jql: string): Promise<z.infer<typeof issues>> {
  const query = { jql, fields: "updated", maxResults: 1000 };
  if (api.isCloud) {
    return fetchAllPages(async (nextPageToken: string | undefined) => {
      const page = await api.json(cloudPage, "GET", "/search/jql", { query: { ...query, nextPageToken } });
      return { items: page.issues, next: page.nextPageToken };
    });
  }
  return fetchAllPages(async (startAt: number = 0) => {
    const page = await api.json(dataCenterPage, "GET", "/search", { query: { ...query, startAt } });
    return { items: page.issues, next: nextPageOffset(startAt, page.issues.length, page.total) };
  });
}

/** A relative time needs no time zone. */
function minutesAgo(minutes: number): string {
  return quoted(`-${Math.max(1, Math.ceil(minutes))}m`);
}

/** JQL's strings have the same escapes as JSON's. */
function quoted(value: string): string {
  return JSON.stringify(value);
}
