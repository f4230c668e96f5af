import type { FastifyRequest } from "fastify";
import { Answer, type World } from "../bitbucket-world.ts";

export const REPO = "/2.0/repositories/:workspace/:slug";
export const PULL = `${REPO}/pullrequests/:number`;
const PAGE_LENGTH = 4;

export interface Route<Body = unknown> {
  Params: { workspace: string; slug: string; number: string; id: string };
  Querystring: { page?: string; pagelen?: string; q?: string; fields?: string; state?: string | string[] };
  Body: Body;
}
type Request = FastifyRequest<Route>;

export function fail(status: number, message: string, field?: string): never {
  throw new Answer(status, { type: "error", error: { message, ...(field && { fields: { [field]: [message] } }) } });
}

export function repoOf(world: World, { params }: Request) {
  return world.find(`${params.workspace}/${params.slug}`) ?? fail(404, "You may not have access to this repository.");
}

export function pullOf(world: World, request: Request) {
  const repo = repoOf(world, request);
  return [repo, repo.pulls[Number(request.params.number) - 1] ?? fail(404, "Not Found")] as const;
}

/** Shorter pages than were asked for, as the real one may give. */
export function page<Item>(request: Request, items: Item[], longest = 100) {
  if (Number(request.query.pagelen) > longest) fail(400, "Invalid pagelen");
  const number = Number(request.query.page ?? 1);
  const next = new URL(request.url, `http://${request.headers.host}`);
  next.searchParams.set("page", String(number + 1));
  const values = items.slice((number - 1) * PAGE_LENGTH, number * PAGE_LENGTH);
  return {
    values,
    page: number,
    pagelen: PAGE_LENGTH,
    ...(number * PAGE_LENGTH < items.length && { next: next.href }),
  };
}
