import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { readEnvironment } from "../../src/cli/settings/environment.ts";
import { modelSectionsSchema, modelSettings } from "../../src/cli/settings/models.ts";
import { transport } from "../../src/connectors/http/transport.ts";
import { Refusal, Unavailable } from "../../src/domain/errors.ts";
import type { Profile, ProviderName } from "../../src/model/profile.ts";
import { connectProvider } from "../../src/model/providers/connect.ts";
import { API_KEY, startModelService } from "../standins/model-services.ts";
import { LOOK, looking, modelWith, SUM, THREE, watchedLedger } from "./bench.ts";

const WITH_TOOLS = { ...SUM, tools: [LOOK] };
const path = /./;

afterEach(() => vi.unstubAllEnvs());

async function connected(provider: ProviderName, settings: object = {}, caps: object = {}) {
  const service = await startModelService(provider);
  onTestFinished(service.close);
  const url = provider === "openai" ? `${service.url}/v1` : service.url;
  const models = { default: { provider, url, apiKey: API_KEY, model: "adder", ...settings } };
  const { profiles, ...rest } = modelSettings(modelSectionsSchema.parse({ models, caps }), readEnvironment({}));
  const profile = profiles.get("default") as Profile;
  const { ledger, charges } = watchedLedger();
  const model = modelWith({ ...rest, profile, ledger, provider: connectProvider(profile, transport({})) });
  return { service, model, charges, sent: (at: number) => service.requests.at(at)?.body };
}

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

  it("goes through tools, a cut-off call and an empty answer", async () => {
    const { service, model, sent } = await connected(provider, { api });
    service.will({ calls: [looking("a"), looking("b")] }, { calls: [looking("c")], ending: "cut-off" }, {}, THREE);
    expect(await model.ask(WITH_TOOLS)).toEqual({ sum: 3 });
    expect(JSON.stringify(sent(-1))).toMatch(/saw a.*saw b.*cut off/);
    expect(JSON.stringify(sent(-1))).not.toContain("saw c");
  });

  it("reports a refusal and a filtered answer, and counts them although no usage came", async () => {
    const { service, model, charges } = await connected(provider, { api });
    service.will({ ending: "refusal", text: "I will not.", usage: false }, { ending: "filter" });
    await expect(model.ask(SUM)).rejects.toEqual(new Refusal("The model declined: I will not."));
    await expect(model.ask(SUM)).rejects.toThrow(/declined: .*content filter/);
    expect(charges[0].estimated).toBe(true);
    expect(Math.min(charges[0].inputTokens, charges[0].outputTokens)).toBeGreaterThan(10);
  });
});

it.each([
  ["openai", "responses", { reasoning: { effort: "high" } }],
  ["anthropic", undefined, { output_config: { effort: "high" } }],
] as const)("gives %s its effort, and its reasoning back", async (provider, api, effort) => {
  const { service, model, sent } = await connected(provider, { api, effort: "high" });
  service.will({ calls: [looking("a")] }, THREE);
  await model.ask(WITH_TOOLS);
  expect(sent(1)).toMatchObject(effort);
  expect(JSON.stringify(sent(1))).toMatch(/thought-1.*"look".*saw a/);
});

it("has Anthropic cache the instructions, and a conversation up to its newest block", async () => {
  const { service, model, sent } = await connected("anthropic");
  service.will({ calls: [looking("a")] }, THREE);
  await model.ask(WITH_TOOLS);
  const cache_control = { type: "ephemeral" };
  expect(sent(1)).toMatchObject({ system: [{ cache_control }], messages: [{}, {}, { content: [{ cache_control }] }] });
  expect(JSON.stringify(sent(1)?.messages?.[0])).not.toContain("cache_control");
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
  ["json_validate_failed", "not a JSON object"],
])("tells the model of Groq's %s, and counts the call", async (code, complaint) => {
  const { service, model, sent, charges } = await connected("groq");
  service.inject({ path, effect: { status: 400, body: { error: { code, failed_generation: "<function=look" } } } });
  service.will(THREE);
  expect(await model.ask(WITH_TOOLS)).toEqual({ sum: 3 });
  expect(sent(0)?.messages?.at(-1)?.content).toContain(complaint);
  expect(charges).toHaveLength(2);
});

it.each([
  [429, { type: "insufficient_quota", code: "credit_balance_exhausted" }, /no credit left/],
  [400, { code: "content_filter" }, /content filter blocked/],
  [400, { param: "reasoning_effort" }, /api: responses/],
  [400, { type: "exceed_context_size_error" }, /too long/],
  [413, { code: "rate_limit_exceeded" }, /too long/],
  [404, {}, /does not know adder/],
])("gives up at once on %i %j, at no charge", async (status, error, meaning) => {
  const { service, model, charges } = await connected("azure", { api: "chat" });
  service.inject({ path, times: 9, effect: { status, body: { error: { message: "No.", ...error } } } });
  await expect(model.ask(SUM)).rejects.toMatchObject({ name: "Refusal", message: expect.stringMatching(meaning) });
  expect(service.exchanges).toHaveLength(1);
  expect(charges).toEqual([]);
});

it("waits out a short rate limit or overload, and leaves a long one to the bus", async () => {
  const { service, model } = await connected("anthropic");
  for (const status of [429, 529]) service.inject({ path, effect: { status, headers: { "retry-after": "0.01" } } });
  service.will(THREE);
  expect(await model.ask(SUM)).toEqual({ sum: 3 });
  service.inject({ path, effect: { status: 429, headers: { "retry-after": "90" } } });
  await expect(model.ask({ ...SUM, variant: 1 })).rejects.toMatchObject({ name: "Unavailable", retryAfterMs: 90_000 });
});

it.each([
  ["hangs up", "drop-answer" as const],
  ["is too slow", () => new Promise<void>(() => {})],
  ["answers with something else", { status: 200, body: "<html>" }],
])("charges in full, and does not repeat, a call whose service %s", async (_what, effect) => {
  const { service, model, charges } = await connected("openai", { timeoutSeconds: 0.4, maxOutputTokens: 777 });
  service.inject({ path, effect });
  service.will(THREE, THREE);
  await expect(model.ask(SUM)).rejects.toBeInstanceOf(Unavailable);
  expect(charges).toMatchObject([{ outputTokens: 777, estimated: true }]);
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

it("lets the SDK take nothing from the environment", async () => {
  for (const name of ["API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"]) vi.stubEnv(`OPENAI_${name}`, "ambient");
  vi.stubEnv("OPENAI_CUSTOM_HEADERS", "x-extra: ambient");
  const { service, model } = await connected("groq");
  service.will(THREE);
  await model.ask(SUM);
  expect(JSON.stringify(service.requests)).not.toContain("ambient");
});
