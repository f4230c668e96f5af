import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import type { Exchange } from "../standins/server.ts";

type Schema = Record<string, unknown>;
type Referable<T> = T & { $ref?: string };
type Content = Referable<{ required?: boolean; content?: Record<string, { schema?: Schema }> }>;
type Parameter = Referable<{ name: string; in: string; required?: boolean; schema?: Schema }>;
interface Operation {
  parameters?: Parameter[];
  requestBody?: Content;
  responses?: Record<string, Content>;
}
interface Spec {
  paths: Record<string, { parameters?: Parameter[] } & Record<string, Operation | undefined>>;
  components?: Schema;
}

/**
 * Where recorded traffic departs from an OpenAPI 3.0 file, each as `METHOD /path/{template}: what`, and each once.
 * `basePath` is what the URLs have before the spec's paths. Exchanges outside it are not the spec's business.
 */
export function specViolations(specFile: string, exchanges: Exchange[], { basePath = "" }: { basePath?: string } = {}) {
  const spec: Spec = JSON.parse(readFileSync(specFile, "utf8"), toJsonSchema);
  const faultsOf = schemaChecker(spec);
  const violations = exchanges.flatMap((exchange) => {
    const url = new URL(exchange.url, "http://standin");
    if (!url.pathname.startsWith(basePath)) return [];
    const path = url.pathname.slice(basePath.length);
    const found = findOperation(spec, exchange.method.toLowerCase(), path);
    if (!found) return [`${exchange.method} ${path}: no such operation`];
    const faults = [
      ...parameterFaults(found.parameters, { path: found.values, query: url.searchParams }, faultsOf),
      ...bodyFaults(resolve(spec, found.operation.requestBody), exchange.body, faultsOf),
      ...answerFaults(spec, found.operation, exchange, faultsOf),
    ];
    return faults.map((fault) => `${exchange.method} ${found.template}: ${fault}`);
  });
  return [...new Set(violations)];
}

/** Rewrites, as the file is parsed, what OpenAPI 3.0 says differently from JSON Schema. */
function toJsonSchema(key: string, value: unknown) {
  if (key === "$ref" && typeof value === "string") return `spec${value}`;
  if ((key === "example" || key === "examples") && !(value as Schema | null)?.type) return undefined;
  if (key === "id" && typeof value === "string") return undefined;
  if (typeof value !== "object" || value === null || !("nullable" in value)) return value;
  const { nullable, ...schema } = value;
  if (typeof nullable !== "boolean") return value;
  return nullable && !("type" in schema)
    ? { anyOf: [schema, { type: "null" }] }
    : { ...schema, ...(nullable && { nullable }) };
}

type FaultsOf = (what: string, schema: Schema | undefined, value: unknown) => string[];

function schemaChecker({ components }: Spec): FaultsOf {
  const ajv = new Ajv({
    strict: false,
    allErrors: true,
    validateFormats: false,
    validateSchema: false,
    unicodeRegExp: false,
    ownProperties: true,
    inlineRefs: false,
    code: { optimize: false },
  });
  ajv.addSchema({ components }, "spec");
  return (what, schema, value) => {
    if (!schema || ajv.validate(schema, value)) return [];
    return (ajv.errors ?? []).map(({ instancePath, message, params }) =>
      [what + instancePath.replace(/\/\d+(?=\/|$)/g, "/*"), message, params.additionalProperty]
        .filter(Boolean)
        .join(" "),
    );
  };
}

function resolve<T extends { $ref?: string } | undefined>(spec: Spec, object: T): T {
  const steps = object?.$ref?.split("/").slice(1);
  return steps ? (steps.reduce<unknown>((parent, step) => (parent as Schema)[step], spec) as T) : object;
}

/** The template with the most fixed text wins. A last `{path}` or `{name}` may hold slashes. */
function findOperation(spec: Spec, method: string, path: string) {
  const fixedLength = (template: string) => template.replace(/\{.*?\}/g, "").length;
  const templates = Object.keys(spec.paths).sort((a, b) => fixedLength(b) - fixedLength(a));
  for (const template of templates) {
    const item = spec.paths[template];
    const operation = item?.[method];
    const pattern = template
      .replace(/[.+*?()]/g, "\\$&")
      .replace(/\{(path|name)\}$/, "(.+)")
      .replace(/\{.*?\}/g, "([^/]+)");
    const match = operation && new RegExp(`^${pattern}$`).exec(path);
    if (!match) continue;
    const names = template.match(/(?<=\{).*?(?=\})/g) ?? [];
    const values = new URLSearchParams(
      names.map((name, index): [string, string] => [name, decodeURIComponent(match[index + 1] ?? "")]),
    );
    const parameters = [...(item.parameters ?? []), ...(operation.parameters ?? [])].map((one) => resolve(spec, one));
    return { template, operation, parameters, values };
  }
  return undefined;
}

function parameterFaults(
  parameters: Parameter[],
  given: Record<"path" | "query", URLSearchParams>,
  faultsOf: FaultsOf,
) {
  const isKnown = (name: string) => parameters.some((parameter) => parameter.in === "query" && parameter.name === name);
  const unknown = [...given.query.keys()].filter((name) => !isKnown(name));
  const faults = parameters.flatMap(({ name, in: place, required, schema }) => {
    if (place !== "path" && place !== "query") return [];
    const texts = given[place].getAll(name);
    if (texts.length === 0) return required ? [`${place} ${name} is missing`] : [];
    if (schema?.type !== "array")
      return texts.flatMap((text) => faultsOf(`${place} ${name}`, schema, typed(text, schema)));
    const items = texts.flatMap((text) => text.split(",")).map((text) => typed(text, schema.items as Schema));
    return faultsOf(`${place} ${name}`, schema, items);
  });
  return [...unknown.map((name) => `query ${name} is unknown`), ...faults];
}

function typed(text: string, schema: Schema | undefined) {
  const isScalar = ["integer", "number", "boolean"].includes(String(schema?.type));
  return isScalar && /^(-?\d+(\.\d+)?|true|false)$/.test(text) ? JSON.parse(text) : text;
}

function bodyFaults(expected: Content | undefined, body: unknown, faultsOf: FaultsOf) {
  if (body === undefined) return expected?.required ? ["body is missing"] : [];
  return expected ? faultsOf("body", jsonSchemaOf(expected), body) : ["body is not expected"];
}

function answerFaults(spec: Spec, { responses = {} }: Operation, { status, answer }: Exchange, faultsOf: FaultsOf) {
  const expected = resolve(spec, responses[status] ?? responses[`${String(status)[0]}XX`] ?? responses.default);
  if (!expected) return [`status ${status} is unknown`];
  return answer === undefined ? [] : faultsOf("answer", jsonSchemaOf(expected), answer);
}

function jsonSchemaOf({ content = {} }: Content) {
  return Object.entries(content).find(([type]) => type.includes("json") || type === "*/*")?.[1].schema;
}
