import { z } from "zod";
import type { Diagnosis } from "../../src/domain/diagnosis.ts";
import type { Charge, Ledger, ModelQuestion, Tool } from "../../src/domain/model.ts";
import { capsSchema } from "../../src/model/caps.ts";
import { createLocalLedger } from "../../src/model/local-ledger.ts";
import { createModel } from "../../src/model/model.ts";
import type { ModelProfile } from "../../src/model/profile.ts";
import { type CallLimits, type ModelReply, type ModelRequest, modelReplySchema } from "../../src/model/provider.ts";
import type { ModelOptions } from "../../src/model/session.ts";
import { writeFiles } from "../support/git.ts";
import { scratch } from "../support/scratch.ts";

const guides = scratch();
writeFiles(guides, { "prompts/sum.md": "Add the numbers.\n---\n{{ numbers }}" });

export const SUM: ModelQuestion<{ sum: number }> = {
  prompt: "sum",
  variables: { numbers: "1 2" },
  schema: z.object({ sum: z.int() }),
};
export const THREE = { text: '{"sum": 3}' };
export const PROFILE: ModelProfile = {
  provider: "openai",
  api: "chat",
  url: "http://127.0.0.1:1/v1",
  model: "adder",
  maxOutputTokens: 500,
  timeoutSeconds: 30,
};
export const LOOK: Tool<{ at: string }> = {
  name: "look",
  description: "Looks.",
  input: z.object({ at: z.string() }),
  run: async ({ at }) => `saw ${at}`,
};

export const looking = (at: string) => ({ name: "look", arguments: JSON.stringify({ at }) });

export function ledgerIn(dir = scratch(), ticket = "SDB-1", warn: (sentence: string) => void = () => {}) {
  return createLocalLedger({ dir, ticket, warn });
}

export function modelWith(options: Partial<ModelOptions> & Pick<ModelOptions, "provider">) {
  const usual = { profile: PROFILE, caps: capsSchema.parse({}), scrub: (text: string) => text, traceText: false };
  return createModel({ ...usual, guides, ledger: ledgerIn(), ...options });
}

/** A provider that gives these replies in turn, and then the last one for ever. */
export function scripted(...replies: Partial<ModelReply>[]) {
  const requests: (ModelRequest & { bounds: CallLimits; last: string })[] = [];
  async function provider(request: ModelRequest, bounds: CallLimits) {
    const next = replies[requests.length] ?? replies.at(-1);
    requests.push({ ...request, messages: [...request.messages], bounds, last: request.messages.at(-1)?.text ?? "" });
    const reply = modelReplySchema.parse({ text: "", toolCalls: [], ...next });
    const outputTokens = reply.ending === "cut-off" ? bounds.outputTokens : Math.min(100, bounds.outputTokens);
    return { reply, usage: { inputTokens: 100, outputTokens } };
  }
  return { provider, requests };
}

/** A ledger that keeps its replies as a job's does, and also shows what each call was charged. */
export function watchedLedger(recorded: Record<string, unknown> = {}) {
  const inner = ledgerIn();
  const charges: Charge[] = [];
  const ledger: Ledger = {
    ...inner,
    recall: async (key) => recorded[key],
    async reserve(call, allow) {
      const held = await inner.reserve(call, allow);
      if (!held) return undefined;
      return {
        ...held,
        settle(charge, reply) {
          charges.push(charge);
          recorded[call.key] ??= reply && JSON.parse(JSON.stringify(reply));
          return held.settle(charge);
        },
      };
    },
  };
  return { ledger, charges };
}

/** What one of the doctor's checks finds first, in an installation with this one model. */
export async function diagnosed(check, profile: ModelProfile, through = fetch): Promise<Diagnosis> {
  const settings = { model: { profiles: new Map([["default", profile]]) }, variables: {} };
  return (await check(settings, through).next()).value;
}
