import { randomUUID } from "node:crypto";
import { startStandin } from "./server.ts";

type Call = { Params: Record<string, string>; Querystring: Record<string, string> };

const STRING = String.raw`"(?:[^"\\]|\\.)*"`;
/** The one form of query that this stand-in understands. */
const CQL = new RegExp(
  `^type = page(?: AND space in \\((${STRING}(?:, ${STRING})*)\\))? AND \\((text ~ ${STRING}(?: OR text ~ ${STRING})*)\\)$`,
);
/** What Lucene would choke on, or obey. */
const LUCENE = /[+\-!(){}[\]^~*?:\\/]|\b(?:AND|OR|NOT)\b/;

/** Like the real one, it returns any page that shares one word with the query, and takes a bad token for a visitor. */
export async function startConfluence(kind: "cloud" | "data-center" = "cloud") {
  const token = randomUUID();
  const email = kind === "cloud" ? "aea@example.com" : undefined;
  const authorization = email ? `Basic ${btoa(`${email}:${token}`)}` : `Bearer ${token}`;
  const base = kind === "cloud" ? "/wiki" : "/confluence";
  const pages: {
    space: string;
    title: string;
    storage: string;
    readers?: "user" | "group" | "untold";
    parent?: string;
  }[] = [];
  /** Who may view each space, if not every user: a group's name, "anonymous", or "untold". */
  const viewers: Record<string, string> = {};
  const spaceKeys = () => [...new Set(pages.map(({ space }) => space))];
  /** Every user may always do something other than view. Cloud's sites name the group after their host. */
  function grantsOf(space: string) {
    const allUsers = kind === "cloud" ? "confluence-users-127" : "confluence-users";
    const grants = [
      { key: "export", to: allUsers },
      { key: "read", to: viewers[space] ?? allUsers },
    ];
    return viewers[space] === "untold" ? undefined : grants;
  }
  const idOf = (page: (typeof pages)[number]) => String(pages.indexOf(page) + 1);

  function ancestorsOf({ parent }: (typeof pages)[number]): { id: string }[] {
    const above = pages.find(({ title }) => title === parent);
    return above ? [...ancestorsOf(above), { id: idOf(above) }] : [];
  }

  const standin = await startStandin((app) => {
    app.get(`${base}/rest/api/user/current`, async ({ headers }) => ({
      type: headers.authorization === authorization ? "known" : "anonymous",
    }));
    if (kind === "cloud") {
      app.get<Call>(`${base}/rest/api/group/by-id`, async ({ query }) => ({ type: "group", name: atob(query.id) }));
      app.get<Call>(`${base}/api/v2/spaces/:id/permissions`, async ({ params, query }, reply) => {
        const grant = grantsOf(spaceKeys()[Number(params.id)])?.[query.cursor ? 1 : 0];
        if (!grant) return reply.code(401).send({ code: 401, message: "Unauthorized; scope does not match" });
        const principal =
          grant.to === "anonymous" ? { type: "role", id: "ANONYMOUS" } : { type: "group", id: btoa(grant.to) };
        const next = query.cursor ? undefined : `/wiki/api/v2/spaces/${params.id}/permissions?cursor=a%3D`;
        return { results: [{ principal, operation: { key: grant.key, targetType: "space" } }], _links: { next } };
      });
    } else {
      app.get<Call>(
        `${base}/rest/api/space/:key/permissions`,
        async ({ params }, reply) =>
          grantsOf(params.key)?.map(({ key, to }) => ({
            operation: { operationKey: key, targetType: "space" },
            subject: to === "anonymous" ? { type: to } : { type: "group", name: to },
          })) ?? reply.code(403).send({ statusCode: 403, message: "Not permitted" }),
      );
    }
    // Only a page's own restrictions are told, and not those that it inherits.
    app.get<{ Params: { id: string } }>(
      `${base}/rest/api/content/:id/restriction/byOperation/read`,
      async ({ params }, reply) => {
        const { readers } = pages[Number(params.id) - 1];
        if (readers === "untold") return reply.code(404).send({ statusCode: 404, message: "No content with id" });
        const listed = (type: string) => ({ results: readers === type ? [{ type }] : [] });
        return { operation: "read", restrictions: { user: listed("user"), group: listed("group") } };
      },
    );
    app.get<{ Querystring: { cql: string; expand?: string } }>(`${base}/rest/api/search`, async (request, reply) => {
      const [, spaces, clauses] = CQL.exec(request.query.cql) ?? [];
      const texts: string[] = (clauses?.match(new RegExp(STRING, "g")) ?? []).map((text) => JSON.parse(text));
      if (texts.length === 0 || texts.some((text) => LUCENE.test(text))) {
        return reply.code(400).send({ statusCode: 400, message: "Could not parse cql" });
      }
      const words = texts.join(" ").replaceAll('"', "").split(" ");
      const expands = (part: string) => request.query.expand?.split(",").includes(`content.${part}`);
      const visible = request.headers.authorization === authorization ? pages : [];
      const results = visible
        .filter(({ space }) => !spaces || JSON.parse(`[${spaces}]`).includes(space))
        .filter(({ storage }) => words.some((word) => storage.toLowerCase().includes(word)))
        .map((page) => ({
          title: `@@@hl@@@${page.title}@@@endhl@@@`,
          url: `/spaces/${page.space}/pages/${pages.indexOf(page) + 1}`,
          excerpt: "",
          content: {
            id: idOf(page),
            type: "page",
            ...(expands("space") && { space: { id: spaceKeys().indexOf(page.space), key: page.space } }),
            ...(expands("ancestors") && { ancestors: ancestorsOf(page) }),
            title: page.title,
            ...(expands("body.storage") && { body: { storage: { value: page.storage } } }),
          },
        }));
      return { results, size: results.length };
    });
  });

  const url = standin.url + base;
  return {
    standin,
    pages,
    viewers,
    settings: { url, email, token, spaces: [] },
    env: { CONFLUENCE_URL: url, CONFLUENCE_EMAIL: email, CONFLUENCE_API_TOKEN: token },
    close: standin.close,
  };
}
