import { createServer } from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { afterEach, describe, expect, it, vi } from "vitest";
import { PermanentError } from "../../src/base/errors.ts";
import { createTransport } from "../../src/connectors/http/transport.ts";
import { connectProvider } from "../../src/model/providers/connect.ts";
import { listening } from "../connectors/http/servers.ts";
import { API_KEY } from "../standins/model-services.ts";
import { LOOK, looking, modelWith, SUM, THREE } from "./bench.ts";
import { connected } from "./connected.ts";

const WITH_TOOLS = { ...SUM, tools: [LOOK] };
const path = /./;

afterEach(() => vi.unstubAllEnvs());

describe.each([
  ["openai", undefined, "/chat/completions", "max_completion_tokens"],
  ["openai", "responses", "/responses", "max_output_tokens"],
  ["azure", undefined, "/responses", "max_output_tokens"],
  ["azure", "chat", "/chat/completions", "max_completion_tokens"],
  ["anthropic", undefined, "/messages", "max_tokens"],
  ["groq", undefined, "/chat/completions", "max_completion_tokens"],
  ["vllm", undefined, "/chat/completions", "max_completion_tokens"],
  ["ollama", undefined, "/chat/completions", "max_tokens"],
  ["llama.cpp", undefined, "/chat/completions", "max_tokens"],
] as const)("%s with api %s", (provider, api, apiPath, capName) => {
  it("answers within the output cap, and is charged at its prices", async () => {
    const prices = { input: 10, output: 30, cacheRead: 1 };
    const { service, model, charges } = await connected(provider, { api, maxOutputTokens: 777, prices });
    service.will(THREE);
    expect(await model.ask(SUM)).toEqual({ sum: 3 });
    expect(service.requests).toMatchObject([{ path: apiPath, body: { model: "adder", [capName]: 777 } }]);
    expect(charges).toMatchObject([{ inputTokens: 1000, outputTokens: 100, dollars: 0.0094, estimated: false }]);
  });

  it("reaches an answer after tool calls, a cut-off call and an empty reply", async () => {
    const { service, model, sent } = await connected(provider, { api });
    service.will({ calls: [looking("a"), looking("b")] }, { calls: [looking("c")], ending: "cut-off" }, {}, THREE);
    expect(await model.ask(WITH_TOOLS)).toEqual({ sum: 3 });
    expect(JSON.stringify(sent(-1))).toMatch(/saw a.*saw b.*cut off/);
    expect(JSON.stringify(sent(-1))).not.toContain("saw c");
  });

  it("reports a refusal and a filtered answer, and counts them although no usage came", async () => {
    const { service, model, charges } = await connected(provider, { api });
    service.will({ ending: "refusal", text: "I will not.", usage: false }, { ending: "filter" });
    await expect(model.ask(SUM)).rejects.toEqual(new PermanentError("The model declined: I will not."));
    await expect(model.ask({ ...SUM, variant: 1 })).rejects.toThrow(/declined: .*content filter/);
    expect(charges[0].estimated).toBe(true);
    expect(Math.min(charges[0].inputTokens, charges[0].outputTokens)).toBeGreaterThan(10);
  });
});

it.each([
  ["openai", "responses", { reasoning: { effort: "high" } }],
  ["anthropic", undefined, { output_config: { effort: "high" } }],
] as const)("gives %s its effort", async (provider, api, effort) => {
  const { service, model, sent } = await connected(provider, { api, effort: "high" });
  service.will({ calls: [looking("a")] }, THREE);
  await model.ask(WITH_TOOLS);
  expect(sent(1)).toMatchObject(effort);
});

it("has Anthropic cache the instructions, and a conversation up to its newest block", async () => {
  const { service, model, sent } = await connected("anthropic");
  service.will({ calls: [looking("a")] }, THREE);
  await model.ask(WITH_TOOLS);
  const cache_control = { type: "ephemeral" };
  expect(sent(1)).toMatchObject({ system: [{ cache_control }], messages: [{}, {}, { content: [{ cache_control }] }] });
  expect(sent(1)).toMatchObject({ messages: [{ content: [{ cache_control }] }, {}, {}] });
});

it.each([
  '<think>Is it {"sum": 4}? No.</think>\n{"sum": 3}',
  'Is it {"sum": 4}? No.\n</think>\n\n{"sum": 3}',
  '{"sum": 3, "note": "a </think> tag"}',
])("finds the answer in %j", async (text) => {
  const { service, model } = await connected("ollama");
  service.will({ text });
  expect(await model.ask(SUM)).toEqual({ sum: 3 });
});

it("does not send broken arguments back to a server that would choke on them", async () => {
  const { service, model, sent } = await connected("vllm");
  service.will({ calls: [{ name: "look", arguments: '{"at": ' }] }, THREE);
  expect(await model.ask(WITH_TOOLS)).toEqual({ sum: 3 });
  expect(sent(1)?.messages?.at(-1)?.content).toContain("not a JSON object");
});

it.each([
  ["tool_use_failed", "malformed"],
  ["output_parse_failed", "malformed"],
  ["json_validate_failed", "not a JSON object"],
])("tells the model of Groq's %s, and counts the call", async (code, complaint) => {
  const { service, model, sent, charges } = await connected("groq");
  service.inject({ path, effect: { status: 400, body: { error: { code, failed_generation: '{"at": half' } } } });
  service.will(THREE);
  expect(await model.ask(WITH_TOOLS)).toEqual({ sum: 3 });
  expect(sent(0)?.messages?.at(-1)?.content).toContain(complaint);
  expect(JSON.stringify(sent(0))).toContain(": half");
  expect(charges).toHaveLength(2);
});

it.each([
  [429, { type: "insufficient_quota", code: "credit_balance_exhausted" }, /no credit left/],
  [400, { code: "content_filter" }, /content filter blocked/],
  [400, { param: "reasoning_effort" }, /api: responses/],
  [400, { type: "exceed_context_size_error" }, /too long/],
  [413, { code: "rate_limit_exceeded" }, /too long/],
  [404, {}, /does not know adder.*shut down/],
  [400, { code: "model_decommissioned" }, /does not know adder.*shut down/],
])("gives up at once on %i %j, at no charge", async (status, error, meaning) => {
  const { service, model, charges } = await connected("azure", { api: "chat" });
  service.inject({ path, times: 9, effect: { status, body: { error: { message: "No.", ...error } } } });
  await expect(model.ask(SUM)).rejects.toMatchObject({
    name: "PermanentError",
    message: expect.stringMatching(meaning),
  });
  expect(service.exchanges).toHaveLength(1);
  expect(charges).toEqual([]);
});

it("retries after a short rate limit or overload, and leaves a long one to the bus", async () => {
  const { service, model } = await connected("anthropic");
  for (const status of [429, 529]) service.inject({ path, effect: { status, headers: { "retry-after": "0.01" } } });
  service.will(THREE);
  expect(await model.ask(SUM)).toEqual({ sum: 3 });
  service.inject({ path, effect: { status: 429, headers: { "retry-after": "90" } } });
  await expect(model.ask({ ...SUM, variant: 1 })).rejects.toMatchObject({
    name: "TransientError",
    retryAfterMs: 90_000,
  });
});

it.each(["enforced_spend_limit_reached", "contract_spend_limit_reached"])(
  "gives up on Anthropic's %s",
  async (code) => {
    const { service, model } = await connected("anthropic");
    const error = { type: "rate_limit_error", message: "No.", details: { error_code: code } };
    service.inject({ path, times: 9, effect: { status: 429, body: { type: "error", error } } });
    await expect(model.ask(SUM)).rejects.toMatchObject({
      name: "PermanentError",
      message: expect.stringMatching(/spend limit/),
    });
    expect(service.exchanges).toHaveLength(1);
  },
);

it("takes gpt-oss's call of a tool named json as its answer, from Groq's error or as a call", async () => {
  const { service, model } = await connected("groq");
  const error = { code: "tool_use_failed", failed_generation: '{"name": "json", "arguments": {"sum": 3}}' };
  service.inject({ path, effect: { status: 400, body: { error } } });
  expect(await model.ask(WITH_TOOLS)).toEqual({ sum: 3 });
  service.will({ calls: [{ name: "json", arguments: '{"sum": 4}' }] });
  expect(await model.ask({ ...WITH_TOOLS, variant: 1 })).toEqual({ sum: 4 });
});

it("takes arguments as an object, a call without an id, and content in parts", async () => {
  const { service, model, sent } = await connected("llama.cpp");
  const tool_calls = [{ type: "function", function: { name: "look", arguments: { at: "a" } } }];
  const thinking = { type: "thinking", thinking: [{ type: "text", text: 'Is it {"sum": 4}?' }] };
  service.will({ message: { tool_calls } }, { message: { content: [thinking, { type: "text", ...THREE }] } });
  expect(await model.ask(WITH_TOOLS)).toEqual({ sum: 3 });
  expect(sent(1).messages.at(-1).content).toBe("saw a");
});

it.each([
  '{"name": "look", "arguments": {"at": "a"}}',
  'I will look.\n<tool_call>\n{"name": "look", "arguments": {"at": "a"}}\n</tool_call>',
  "<function=look><parameter=at>a</parameter></function>",
])("reports that the server did not parse the tool call %j", async (text) => {
  const { service, model } = await connected("vllm");
  service.will({ text }, { text }, { text });
  await expect(model.ask(WITH_TOOLS)).rejects.toThrow(/wrote its calls of tools as text.*--tool-call-parser/);
});

it("accepts an answer that only quotes a tool call", async () => {
  const { service, model } = await connected("vllm");
  service.will({ text: '{"sum": 3, "note": "<tool_call> or <function=look>"}' });
  expect(await model.ask(WITH_TOOLS)).toEqual({ sum: 3 });
});

it("ends a call when a cap's time runs out, and names the cap", async () => {
  const { service, model } = await connected("openai", {}, { ticket: { minutes: 0.005 } });
  service.inject({ path, effect: () => new Promise(() => {}) });
  await expect(model.ask(SUM)).rejects.toThrow("caps.ticket.minutes");
});

it("charges nothing for a service that is down", async () => {
  const { service, model, charges } = await connected("openai");
  await service.close();
  await expect(model.ask(SUM)).rejects.toThrow(/did not answer.*ECONNREFUSED/);
  expect(charges).toEqual([]);
});

it("does not repeat a wrong key that the service quotes", async () => {
  const { model } = await connected("openai", { apiKey: "sk-mistyped-0123456789" });
  await expect(model.ask(SUM)).rejects.toThrow(/refused the API key.*Incorrect API key: \[secret]$/);
});

it.each(["groq", "anthropic"] as const)("lets the SDK for %s take nothing from the environment", async (provider) => {
  const elsewhere = await connected(provider);
  for (const vendor of ["OPENAI", "ANTHROPIC"]) {
    for (const name of ["API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "PROFILE"]) {
      vi.stubEnv(`${vendor}_${name}`, "ambient");
    }
    vi.stubEnv(`${vendor}_CUSTOM_HEADERS`, "x-extra: ambient");
    vi.stubEnv(`${vendor}_BASE_URL`, elsewhere.service.url);
  }
  for (const apiKey of [API_KEY, undefined]) {
    const { service, model } = await connected(provider, { apiKey });
    service.will(THREE);
    await Promise.allSettled([model.ask(SUM)]);
    expect(service.requests).toHaveLength(1);
    expect(JSON.stringify(service.requests)).not.toContain("ambient");
  }
  expect(elsewhere.service.requests).toEqual([]);
});

it.each(["openai", "anthropic"] as const)("reaches %s through the installation's proxy", async (provider) => {
  const tunnels: string[] = [];
  const proxy = createServer().on("connect", ({ url = "" }, socket) => {
    const onward = connect(Number(url.split(":")[1]), "127.0.0.1");
    tunnels.push(url);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, onward, socket, () => {});
  });
  const httpProxy = `http://127.0.0.1:${await listening(proxy)}`;
  const { service, profile } = await connected(provider);
  service.will(THREE);
  const model = modelWith({ profile, provider: connectProvider(profile, createTransport({ httpProxy })) });
  expect(await model.ask(SUM)).toEqual({ sum: 3 });
  expect(tunnels).toEqual([new URL(service.url).host]);
});

it.each([
  ["anthropic", { type: "image", source: { type: "base64", media_type: "image/png", data: "UE5H" } }],
  ["azure", { type: "input_image", detail: "auto", image_url: "data:image/png;base64,UE5H" }],
  ["vllm", { type: "image_url", image_url: { url: "data:image/png;base64,UE5H" } }],
] as const)("sends %s a picture after the material", async (provider, part) => {
  const { service, model, sent } = await connected(provider);
  service.will(THREE);
  await model.ask({ ...SUM, pictures: [{ mediaType: "image/png", base64: "UE5H", width: 1, height: 1 }] });
  const { messages, input } = sent(0);
  expect((messages ?? input).at(-1).content).toMatchObject([{ text: "1 2" }, part]);
});
