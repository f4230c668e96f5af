import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import type { Exchange } from "../standins/server.ts";
import { specViolations } from "./openapi.ts";
import { scratch } from "./scratch.ts";

const specFile = join(scratch(), "spec.json");
const note = { content: { "application/json": { schema: { $ref: "#/components/schemas/Note" } } } };
const put = {
  parameters: [{ name: "limit", in: "query", required: true, schema: { type: "integer" } }],
  requestBody: { $ref: "#/components/requestBodies/Note" },
  responses: { 200: note },
};
const Note = { type: "object", additionalProperties: false, properties: { text: { type: "string", nullable: true } } };
writeFileSync(
  specFile,
  JSON.stringify({
    paths: { "/notes/{id}": { parameters: [{ name: "id", in: "path", schema: { type: "integer" } }], put } },
    components: { schemas: { Note }, requestBodies: { Note: { ...note, required: true } } },
  }),
);
const GOOD: Exchange = { method: "PUT", url: "/api/notes/1?limit=2", body: { text: null }, status: 200, answer: {} };

it.each<[Partial<Exchange>, string[]]>([
  [{}, []],
  [{ url: "/git/info/refs" }, []],
  [{ method: "GET" }, ["GET /notes/1: no such operation"]],
  [{ url: "/api/notes/x?limit=2" }, ["PUT /notes/{id}: path id must be integer"]],
  [{ url: "/api/notes/1?max=2" }, ["PUT /notes/{id}: query max is unknown", "PUT /notes/{id}: query limit is missing"]],
  [{ body: undefined }, ["PUT /notes/{id}: body is missing"]],
  [{ body: { text: 1 } }, ["PUT /notes/{id}: body/text must be string"]],
  [{ status: 201 }, ["PUT /notes/{id}: status 201 is unknown"]],
  [{ answer: { more: 1 } }, ["PUT /notes/{id}: answer must NOT have additional properties more"]],
])("judges an exchange with %j", (change, violations) => {
  expect(specViolations(specFile, [{ ...GOOD, ...change }], { basePath: "/api" })).toEqual(violations);
});
