import { type ZodType, z } from "zod";
import { Unavailable } from "../../domain/errors.ts";
import type { RepositoryName } from "../github-dialect/repository.ts";
import { type Method, Rejection } from "../http/client.ts";
import { allPages } from "../http/paging.ts";
import type { Credential } from "./credentials.ts";
import { checked, type Octokit } from "./octokit.ts";

type Parameters = Readonly<Record<string, unknown>>;

/** One repository's REST and GraphQL. A `path` is below `/repos/OWNER/NAME`, with `{names}` for its parameters. */
export interface Api {
  readonly owner: string;
  send(method: Method, path: string, parameters?: Parameters): Promise<{ data: unknown }>;
  json<T>(schema: ZodType<T>, method: Method, path: string, parameters?: Parameters): Promise<T>;
  /** Every item of a listing. `page` finds the items in one page. */
  list<T>(page: ZodType<T[]>, path: string, parameters?: Parameters): Promise<T[]>;
  mutate(mutation: string, variables: Parameters): Promise<void>;
  /** Every node of a connection. The query takes `$owner`, `$repo` and `$after`; `find` picks the connection out. */
  nodes<T>(find: ZodType<Connection<T>>, query: string, variables?: Parameters): Promise<T[]>;
}

interface Connection<T> {
  readonly nodes: T[];
  readonly pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export function connection<T>(node: ZodType<T>): ZodType<Connection<T>> {
  const pageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() });
  return z.object({ nodes: z.array(node), pageInfo });
}

export function repositoryApi(repository: RepositoryName, credential: Credential): Api {
  /** A request that got 401 was not carried out, so it is safe to send again with a new token. */
  async function authorised<T>(call: (octokit: Octokit) => Promise<T>): Promise<T> {
    const session = await credential.session();
    try {
      return await call(session.octokit);
    } catch (error) {
      if (!(error instanceof Rejection && error.status === 401 && credential.renew)) throw error;
      return call((await credential.renew(session)).octokit);
    }
  }

  function send(method: Method, path: string, parameters: Parameters = {}): ReturnType<Octokit["request"]> {
    const route = `${method} /repos/{owner}/{repo}${path}`;
    return authorised((octokit) => octokit.request(route, { ...repository, ...parameters }));
  }

  function graphql(query: string, variables: Parameters): Promise<unknown> {
    return authorised((octokit) => octokit.graphql(query, variables).catch(rethrowGraphql));
  }

  return {
    owner: repository.owner,
    send,
    json: async (schema, method, path, parameters) =>
      checked(schema, (await send(method, path, parameters)).data, path),
    list: (schema, path, parameters) =>
      allPages(async (page: number = 1) => {
        const { data, headers } = await send("GET", path, { ...parameters, per_page: 100, page });
        return { items: checked(schema, data, path), next: headers.link?.includes('rel="next"') ? page + 1 : null };
      }),
    async mutate(mutation, variables) {
      await graphql(mutation, variables);
    },
    nodes: (find, query, variables) =>
      allPages(async (after: string | undefined) => {
        const answer = await graphql(query, { ...repository, ...variables, after });
        const { nodes, pageInfo } = checked(find, answer, "a GraphQL query");
        return { items: nodes, next: pageInfo.hasNextPage ? pageInfo.endCursor : null };
      }),
  };
}

const GraphqlFailure = z.object({ errors: z.array(z.object({ type: z.string().optional(), message: z.string() })) });
const FINAL_TYPES: Readonly<Record<string, number>> = {
  FORBIDDEN: 403,
  INSUFFICIENT_SCOPES: 403,
  NOT_FOUND: 404,
  UNPROCESSABLE: 422,
};

/** GraphQL fails with status 200, for a rate limit and a time-out too. */
function rethrowGraphql(error: unknown): never {
  const first = GraphqlFailure.safeParse(error).data?.errors[0];
  if (!first) throw error;
  const status = FINAL_TYPES[first.type ?? ""];
  if (status) throw new Rejection("GitHub", "a GraphQL request", status, first.message);
  const retryAfterMs = first.type?.startsWith("RATE_LIMIT") ? 60_000 : undefined;
  throw new Unavailable(`GitHub could not finish a GraphQL request: ${first.message}`, { retryAfterMs });
}
