import type { FastifyRequest } from "fastify";
import { Answer, EVERYONE, type World } from "../bitbucket-world.ts";
import { accountId } from "./views.ts";

export const CONTEXT_PATH = "/bitbucket";
export const REST = `${CONTEXT_PATH}/rest`;
export const PLACE = "/projects/:project/repos/:slug";
export const PULLS = `${REST}/api/latest${PLACE}/pull-requests`;
const PAGE_LENGTH = 4;

export interface Route<Body = unknown> {
  Params: { project: string; slug: string; number: string; id: string };
  Querystring: Record<string, string | undefined>;
  Body: Body;
}
type Request = FastifyRequest<Route>;

export function fail(status: number, exception: string, more: object = {}): never {
  const exceptionName = `com.atlassian.bitbucket.${exception}Exception`;
  throw new Answer(status, { errors: [{ message: exception.split(".").at(-1), exceptionName, ...more }] });
}

export function repoOf(world: World, { params }: Request) {
  return world.find(`${params.project}/${params.slug}`) ?? fail(404, "repository.NoSuchRepository");
}

export function pullOf(world: World, request: Request) {
  const repo = repoOf(world, request);
  return [repo, repo.pulls[Number(request.params.number) - 1] ?? fail(404, "pull.NoSuchPullRequest")] as const;
}

export function whoIs(name: string) {
  return EVERYONE.find((who) => accountId(who).toLowerCase() === name.toLowerCase());
}

/** The server's own limit wins over the one that was asked for. */
export function page<Item>(request: Request, items: Item[]) {
  const start = Number(request.query.start ?? 0);
  const values = items.slice(start, start + PAGE_LENGTH);
  const isLastPage = start + PAGE_LENGTH >= items.length;
  const next = !isLastPage && { nextPageStart: start + PAGE_LENGTH };
  return { values, start, size: values.length, limit: PAGE_LENGTH, isLastPage, ...next };
}
