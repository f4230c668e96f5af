import { decodeHTML } from "entities";
import { z } from "zod";
import { PermanentError } from "../../base/errors.ts";
import { memoizeAsync } from "../../base/memoize.ts";
import { basicAuthorization, withoutTrailingSlash } from "../../base/network.ts";
import { type ContextSource, type SearchTopic, stripSearchOperators } from "../../domain/context-source.ts";
import { createHttpClient, type HttpClient, ignoreStatuses, urlPath } from "../http/client.ts";
import type { Fetch } from "../http/transport.ts";
import { isCloudSpaceOpen, isDataCenterSpaceOpen, spaceSchema } from "./spaces.ts";

export interface ConfluenceSettings {
  /** Where people browse. On Cloud it ends in `/wiki`. */
  readonly url: string;
  /** Atlassian's API gateway, the only URL at which Cloud accepts a scoped token. */
  readonly apiUrl?: string;
  /** The account's e-mail address, for Cloud only. */
  readonly email?: string;
  readonly token: string;
  /** The keys of the spaces to search. With none, those count that every user may view. */
  readonly spaces: readonly string[];
}

const PAGES = 10;
const FEW_WORDS = 3;

const hit = z.object({
  url: z.string(),
  excerpt: z.string().nullish(),
  content: z.object({
    id: z.string(),
    title: z.string(),
    space: spaceSchema,
    ancestors: z.array(z.object({ id: z.string() })),
    body: z.object({ storage: z.object({ value: z.string() }).optional() }).optional(),
  }),
});
type Hit = z.infer<typeof hit>;
const hits = z.object({ results: z.array(hit) });
const listed = z.object({ results: z.array(z.unknown()) });
const readers = z.object({ restrictions: z.object({ user: listed, group: listed }) });
const user = z.object({ type: z.string() });

/** Creates the context source that searches Confluence for unrestricted pages about a topic. */
export function createConfluenceSource(settings: ConfluenceSettings, fetch: Fetch): ContextSource {
  const { url, apiUrl, email, token, spaces } = settings;
  const site = withoutTrailingSlash(url);
  const baseUrl = apiUrl ?? url;
  const authorization = email ? basicAuthorization(email, token) : `Bearer ${token}`;
  const client = createHttpClient({ service: "Confluence", baseUrl, authorization }, fetch);

  /** Keeps the pages of spaces that every user may view. A personal space counts only if it is listed. */
  async function filterToOpenSpaces(found: readonly Hit[]): Promise<Hit[]> {
    const verdicts = new Map<string, boolean | undefined>();
    for (const { space } of found.map(({ content }) => content)) {
      if (space.key.startsWith("~") || verdicts.has(space.key)) continue;
      verdicts.set(
        space.key,
        await (email ? isCloudSpaceOpen(client, site, space) : isDataCenterSpaceOpen(client, space)),
      );
    }
    if (verdicts.size > 0 && [...verdicts.values()].every((verdict) => verdict === undefined)) {
      throw new PermanentError(
        "Confluence does not tell AEA who may view its spaces. List the open ones in context.confluenceSpaces.",
      );
    }
    return found.filter(({ content }) => verdicts.get(content.space.key));
  }

  return {
    name: "Confluence",
    section: "pages",
    async search(topic) {
      const cql = cqlFor(topic, spaces);
      if (!cql) return [];
      const query = { cql, limit: PAGES, expand: "content.body.storage,content.space,content.ancestors" };
      const { results } = await client.json(hits, "GET", "/rest/api/search", { query });
      // A bad token may be taken for an anonymous visitor, who finds nothing.
      if (results.length === 0 && (await client.json(user, "GET", "/rest/api/user/current")).type === "anonymous") {
        throw new PermanentError("Confluence does not accept CONFLUENCE_API_TOKEN, which may have expired.");
      }
      const shared = spaces.length > 0 ? results : await filterToOpenSpaces(results);
      return (await filterUnrestricted(client, shared)).map(({ url: address, excerpt, content }) => ({
        label: `Confluence: ${content.title}`,
        url: `${site}/${address.replace(/^\//, "")}`,
        passages: paragraphsOf(content.body?.storage?.value ?? excerpt?.replace(/@@@(?:end)?hl@@@/g, "") ?? ""),
      }));
    },
  };
}

/**
 * Keeps the pages that have no read restriction, of their own or inherited from an ancestor. Restrictions are fetched
 * separately, since one draft among the ancestors makes a search fail.
 */
async function filterUnrestricted(client: HttpClient, found: readonly Hit[]): Promise<Hit[]> {
  const isPageOpen = memoizeAsync((id: string) => isOpen(client, id));
  const open: Hit[] = [];
  for (const each of found) {
    const verdicts = await Promise.all([...each.content.ancestors, each.content].map(({ id }) => isPageOpen(id)));
    if (verdicts.every(Boolean)) open.push(each);
  }
  return open;
}

/** Whether a page has no read restriction. False too if Confluence does not say. */
async function isOpen(client: HttpClient, id: string): Promise<boolean> {
  const query = { expand: "restrictions.user,restrictions.group" };
  const asked = client.json(readers, "GET", urlPath`/rest/api/content/${id}/restriction/byOperation/read`, { query });
  const restrictions = (await ignoreStatuses([403, 404], asked))?.restrictions;
  return restrictions?.user.results.length === 0 && restrictions.group.results.length === 0;
}

/**
 * Builds the CQL query for a topic. CQL's strings have the same escapes as JSON's. What is in the string of `text ~` is
 * a second query, in Lucene's syntax.
 */
function cqlFor({ key, words }: SearchTopic, spaces: readonly string[]): string | undefined {
  const phrase = stripSearchOperators(key ?? "");
  // Where a search wants every word, the first few may still find a page.
  const choices = [words, words.slice(0, FEW_WORDS)].map((some) => stripSearchOperators(some.join(" ")));
  const texts = [...new Set([phrase && `"${phrase}"`, ...choices])].filter(Boolean);
  if (texts.length === 0) return undefined;
  const within = spaces.length > 0 ? ` AND space in (${spaces.map((space) => JSON.stringify(space)).join(", ")})` : "";
  return `type = page${within} AND (${texts.map((text) => `text ~ ${JSON.stringify(text)}`).join(" OR ")})`;
}

/**
 * Extracts a page's paragraphs as plain text. A page is stored as XHTML. A macro's parameters are no prose, except the
 * key of a ticket that it shows.
 */
function paragraphsOf(storage: string): string[] {
  const text = storage
    .replace(/<!\[CDATA\[|\]\]>/g, " ")
    .replace(/<ac:parameter ac:name="(?!key")[^<>]*>[^<]*/g, " ")
    .replace(/\s+/g, " ")
    .replace(/<\/(?:p|li|tr|h[1-6]|pre|ac:task|ac:plain-text-body)>/g, "\n")
    .replace(/<\/(?:td|th|ac:parameter)>|<br ?\/>/g, " ")
    .replace(/<[/a-z][^<>]*>/g, "");
  return text
    .split("\n")
    .map((line) => decodeHTML(line).trim())
    .filter(Boolean);
}
