import { get } from "../api.js";
import { h } from "../dom.js";
import { markdown } from "../markdown.js";
import { heading, lazy } from "../parts.js";

/**
 * @typedef {{type?: string | string[], format?: string, description?: string, default?: unknown, const?: unknown, enum?: unknown[],
 *   items?: Schema, anyOf?: Schema[], oneOf?: Schema[], properties?: Record<string, Schema>, required?: string[]}} Schema
 * @typedef {{content: {"application/json": {schema: Schema}}}} Json
 * @typedef {{name: string, in: string, required: boolean, description?: string, schema: Schema}} Parameter
 * @typedef {{tags: string[], summary: string, description?: string, parameters: Parameter[], requestBody?: Json,
 *   responses: {200: Json}}} Operation
 * @typedef {{tags: {name: string}[], paths: Record<string, Record<string, Operation>>,
 *   components: {responses: Record<string, {description: string}>}}} OpenApi
 */

/** @type {View} */
export async function docs() {
  const download = h("a", { class: "button", href: "openapi.json" }, "openapi.json");
  return {
    title: "API",
    content: [heading("API", download), lazy("api", async () => reference(await get("openapi.json")))],
  };
}

/** @param {OpenApi} api */
function reference({ tags, paths, components }) {
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, path, method: method.toUpperCase() })),
  );
  const failures = Object.entries(components.responses).map(
    ([status, { description }]) => `- \`${status}\` ${description}`,
  );
  const introduction = [
    "Every request needs the installation's token.",
    `\`\`\`\ncurl -H "Authorization: Bearer $AEA_TOKEN" ${new URL("api/jobs", location.href)}\n\`\`\``,
    'A failure is `{"error": "…"}`, with one of these statuses:',
    failures.join("\n"),
  ];
  const sections = tags.map(({ name }) => {
    const own = operations.filter((operation) => operation.tags.includes(name));
    return h("section", { class: "operations" }, h("h2", {}, name), own.map(operationView));
  });
  return [h("div", { class: "card" }, markdown(introduction.join("\n\n"))), sections];
}

/** @param {Operation & {method: string, path: string}} operation */
function operationView({ method, path, summary, description, parameters, requestBody, responses }) {
  const given = parameters.map((each) =>
    fieldView(each.name, { ...each.schema, description: each.description }, each.required),
  );
  return h(
    "details",
    { class: "card" },
    h("summary", {}, h("code", {}, h("b", {}, method), ` ${path}`), " ", h("span", { class: "muted" }, summary)),
    description && markdown(description),
    given.length > 0 && [h("h3", {}, "Parameters"), h("ul", { class: "schema" }, given)],
    requestBody && [h("h3", {}, "Body"), fieldsOf(requestBody.content["application/json"].schema)],
    h("h3", {}, "Answer"),
    fieldsOf(responses[200].content["application/json"].schema),
  );
}

/** @type {(schema: Schema) => Content} */
function fieldsOf({ properties, required = [], items, anyOf, oneOf = anyOf }) {
  if (!properties) return items ? fieldsOf(items) : oneOf?.map(fieldsOf);
  const fields = Object.entries(properties).map(([name, field]) => fieldView(name, field, required.includes(name)));
  return h("ul", { class: "schema" }, fields);
}

/** @type {(name: string, schema: Schema, required: boolean) => Content} */
function fieldView(name, schema, required) {
  const usual = schema.default === undefined ? "optional" : `by default ${JSON.stringify(schema.default)}`;
  const type = h("small", {}, typeOf(schema), !required && `, ${usual}`);
  return h(
    "li",
    {},
    h("code", {}, name),
    " ",
    type,
    schema.description && markdown(schema.description),
    fieldsOf(schema),
  );
}

/** @type {(schema: Schema) => string} */
function typeOf({ type, format, items, anyOf, oneOf = anyOf, ...schema }) {
  const values = schema.enum ?? ("const" in schema ? [schema.const] : undefined);
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  if (oneOf) return oneOf.every((each) => each.properties) ? "one of these" : oneOf.map(typeOf).join(" | ");
  return items ? `array of ${typeOf(items)}` : (format ?? [type ?? "any"].flat().join(" | "));
}
