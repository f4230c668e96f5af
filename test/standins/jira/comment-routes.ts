import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { addComment, commentEvent } from "./events.ts";
import { commentJson, pageOf } from "./json.ts";
import { type Call, issueOf } from "./request.ts";
import { JiraError, type Site } from "./site.ts";
import { isValidAdf } from "./text.ts";

const MAX_LENGTH = 32_767;
const written = z.object({
  body: z.unknown(),
  properties: z.array(z.object({ key: z.string(), value: z.looseObject({}) })).default([]),
});

/** With `documentedOnly`, properties are not expanded, and an edit ignores those that come with it. */
export function commentRoutes(app: FastifyInstance, site: Site, documentedOnly: boolean) {
  const expands = (query: Call["Querystring"]) => !documentedOnly && query.expand === "properties";

  function read(request: unknown) {
    const { body, properties } = written.parse(request);
    if (site.isCloud ? !isValidAdf(body) : typeof body !== "string")
      throw new JiraError(400, "INVALID_INPUT", "comment");
    const length = typeof body === "string" ? body.length : JSON.stringify(body).length;
    if (length === 0) throw new JiraError(400, "Comment body can not be empty!", "comment");
    if (length > MAX_LENGTH) throw new JiraError(400, "CONTENT_LIMIT_EXCEEDED", "comment");
    return { body, properties: new Map<string, unknown>(properties.map(({ key, value }) => [key, value])) };
  }

  function commentOf(id: string, { toChange }: { toChange: boolean }) {
    const comment = [...site.issues.values()].flatMap(({ comments }) => comments).find((stored) => stored.id === id);
    if (!comment) throw new JiraError(404, `Can not find a comment for the id: ${id}.`);
    if (toChange && comment.author !== "aea")
      throw new JiraError(400, "You do not have the permission for this comment.");
    return comment;
  }

  app.get<Call>("/issue/:key/comment", async ({ params, query }) => {
    const issue = issueOf(site, params);
    const { items, ...page } = pageOf(issue.comments, query.startAt);
    return { ...page, comments: items.map((comment) => commentJson(site, issue, comment, expands(query))) };
  });

  app.post<Call>("/issue/:key/comment", async ({ params, query, body }, reply) => {
    const issue = issueOf(site, params);
    const comment = addComment(site, issue, { author: "aea", ...read(body) });
    return reply.code(201).send(commentJson(site, issue, comment, expands(query)));
  });

  app.put<Call>("/issue/:key/comment/:id", async ({ params, query, body }) => {
    const issue = issueOf(site, params);
    const comment = commentOf(params.id, { toChange: true });
    const edit = read(body);
    comment.body = edit.body;
    comment.updated = site.now();
    if (!documentedOnly) comment.properties = new Map([...comment.properties, ...edit.properties]);
    commentEvent(site, "updated", issue, comment);
    return commentJson(site, issue, comment, expands(query));
  });

  app.delete<Call>("/issue/:key/comment/:id", async ({ params }, reply) => {
    const issue = issueOf(site, params);
    const comment = commentOf(params.id, { toChange: true });
    issue.comments = issue.comments.filter((other) => other !== comment);
    commentEvent(site, "deleted", issue, comment);
    return reply.code(204).send();
  });

  app.get<Call>("/comment/:id/properties/:key", async ({ params }) => {
    const value = commentOf(params.id, { toChange: false }).properties.get(params.key);
    if (value === undefined) throw new JiraError(404, `The property with key '${params.key}' does not exist.`);
    return { key: params.key, value };
  });

  app.put<Call>("/comment/:id/properties/:key", async ({ params, body }, reply) => {
    commentOf(params.id, { toChange: true }).properties.set(params.key, body);
    return reply.code(200).send();
  });
}
