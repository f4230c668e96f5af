import { decodeHTML } from "entities";
import { z } from "zod";
import { type ContextSource, type Topic, withoutOperators } from "../../domain/context-source.ts";
import { Refusal } from "../../domain/errors.ts";
import { basicAuthorization, withoutEndSlash } from "../../domain/network.ts";
import { createClient } from "../http/client.ts";
import type { Fetch } from "../http/transport.ts";

export interface ConfluenceSettings {
  /** Where people browse. On Cloud it ends in `/wiki`. */
  readonly url: string;
  /** The gateway, through which alone Cloud takes a scoped token. */
  readonly apiUrl?: string;
  /** Only Cloud has one. */
  readonly email?: string;
  readonly token: string;
  /** Their keys. With none, every space is searched. */
  readonly spaces: readonly string[];
}

const PAGES = 10;
const FEW_WORDS = 3;

const hit = z.object({
  url: z.string(),
  excerpt: z.string().nullish(),
  content: z.object({
    title: z.string(),
    body: z.object({ storage: z.object({ value: z.string() }).optional() }).optional(),
  }),
});
const hits = z.object({ results: z.array(hit) });
const user = z.object({ type: z.string() });

export function confluenceSource(settings: ConfluenceSettings, fetch: Fetch): ContextSource {
  const { url, apiUrl, email, token, spaces } = settings;
  const site = withoutEndSlash(url);
  const baseUrl = `${withoutEndSlash(apiUrl ?? url)}/rest/api`;
  const authorization = email ? basicAuthorization(email, token) : `Bearer ${token}`;
  const client = createClient({ service: "Confluence", baseUrl, authorization }, fetch);

  return {
    name: "Confluence",
    section: "pages",
    async search(topic) {
      const cql = cqlFor(topic, spaces);
      if (!cql) return [];
      const query = { cql, limit: PAGES, expand: "content.body.storage" };
      const { results } = await client.json(hits, "GET", "/search", { query });
      // A bad token may be taken for an anonymous visitor, who finds nothing.
      if (results.length === 0 && (await client.json(user, "GET", "/user/current")).type === "anonymous") {
        throw new Refusal("Confluence does not accept CONFLUENCE_API_TOKEN, which may have expired.");
      }
      return results.map(({ url: address, excerpt, content }) => ({
        label: `Confluence: ${content.title}`,
        url: `${site}/${address.replace(/^\//, "")}`,
        passages: paragraphsOf(content.body?.storage?.value ?? excerpt?.replace(/@@@(?:end)?hl@@@/g, "") ?? ""),
      }));
    },
  };
}

/** CQL's strings have the same escapes as JSON's. What is in the string of `text ~` is a second query, in Lucene's syntax. */
function cqlFor({ key, words }: Topic, spaces: readonly string[]): string | undefined {
  const phrase = withoutOperators(key ?? "");
  // Where a search wants every word, the first few may still find a page.
  const choices = [words, words.slice(0, FEW_WORDS)].map((some) => withoutOperators(some.join(" ")));
  const texts = [...new Set([phrase && `"${phrase}"`, ...choices])].filter(Boolean);
  if (texts.length === 0) return undefined;
  const within = spaces.length > 0 ? ` AND space in (${spaces.map((space) => JSON.stringify(space)).join(", ")})` : "";
  return `type = page${within} AND (${texts.map((text) => `text ~ ${JSON.stringify(text)}`).join(" OR ")})`;
}

/** A page is stored as XHTML. A macro's parameters are no prose, except the key of a ticket that it shows. */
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
