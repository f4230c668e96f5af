import type { FastifyInstance, FastifyRequest } from "fastify";
import type { World } from "../bitbucket-world.ts";
import { fail, page, REPO, type Route, repoOf } from "./requests.ts";
import type { Views } from "./views.ts";

export function buildRoutes(app: FastifyInstance, world: World, views: Views, storage: () => string) {
  const pipelineOf = (request: FastifyRequest<Route>) =>
    repoOf(world, request).builds.find(({ number, url }) => !url && number === Number(request.params.number)) ??
    fail(404, "Not Found");

  app.get<Route>(`${REPO}/commit/:id/statuses`, async (request) => {
    const repo = repoOf(world, request);
    const statuses = repo.builds
      .filter(({ commit }) => commit.startsWith(request.params.id))
      .map((build) => views.status(repo, build));
    return page(request, [...new Map(statuses.map((status) => [status.key, status])).values()].reverse());
  });

  app.get<Route>(`${REPO}/pipelines/:number`, async (request) => views.pipeline(pipelineOf(request)));
  app.get<Route>(`${REPO}/pipelines/:number/steps`, async (request) =>
    page(request, [views.step(pipelineOf(request))]),
  );

  app.get<Route>(`${REPO}/pipelines/:number/steps/:id/log`, async (request, reply) => {
    const pipeline = pipelineOf(request);
    if (request.headers.accept === "application/json") fail(406, "Not Acceptable");
    if (request.params.id !== views.step(pipeline).uuid || pipeline.log === undefined) fail(404, "Not Found");
    return reply.redirect(`${storage()}/${request.params.workspace}/${request.params.slug}/${pipeline.number}`, 307);
  });

  app.post<Route<{ target: { commit: { hash: string } } }>>(`${REPO}/pipelines`, async (request, reply) => {
    const repo = repoOf(world, request);
    const { commit, name } =
      repo.builds.findLast((build) => !build.url && build.commit === request.body.target.commit.hash) ??
      fail(400, "bitbucket-pipelines.yml not found.");
    return reply.code(201).send(views.pipeline(world.build(repo, commit, { name, state: "pending" })));
  });
}

/** Where finished logs are kept: another host, whose signed links take no other credential. */
export function storageRoutes(app: FastifyInstance, world: World) {
  app.get<Route>("/:workspace/:slug/:number", async (request, reply) => {
    if (request.headers.authorization) return reply.code(400).send("Only one auth mechanism allowed");
    const build = repoOf(world, request).builds.find(({ number }) => number === Number(request.params.number));
    const length = Number(request.headers.range?.match(/^bytes=-(\d+)$/)?.[1] ?? 0);
    return reply.code(length ? 206 : 200).send(Buffer.from(build?.log ?? "").subarray(-length));
  });
}
