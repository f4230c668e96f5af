import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, PermanentError } from "../base/errors.ts";
import { type Charge, type Ledger, type ModelCall, PicturesRefused, type Reservation } from "../domain/model.ts";
import { budgetForCall, type Caps } from "./caps.ts";
import { costInDollars, estimateInputTokens, estimateTokens } from "./cost.ts";
import { type ModelProfile, reservedReplyTokens } from "./profile.ts";
import {
  type Completion,
  ContextOverflow,
  LostAnswer,
  type ModelProvider,
  type ModelReply,
  type ModelRequest,
  ModelTimeout,
} from "./provider.ts";
import { inModelCallSpan, type ModelTracing, recordModelUsage } from "./tracing.ts";

const RESERVE_RETRY_MS = 250;
/** In characters: about a quarter of a million tokens. Only a server that ignores the output limit gets there. */
const MAX_REPLY_CHARACTERS = 1_000_000;

/** Recorded in the ledger in place of the reply to a call that timed out. */
export const TIMED_OUT = "timed out";

export interface ModelMeter extends ModelTracing {
  readonly provider: ModelProvider;
  readonly caps: Caps;
  readonly ledger: Ledger;
}

/**
 * Makes one paid call within the caps. The most that it may use is reserved first, and what it did use is recorded
 * after.
 */
export async function makeMeteredCall(meter: ModelMeter, call: ModelCall, request: ModelRequest): Promise<ModelReply> {
  const reservation = await reserve(meter, call, estimateInputTokens(request));
  return inModelCallSpan(meter, call, request, async () => {
    const started = Date.now();
    const completion = await meter.provider(request, reservation.most).catch(async (error: unknown) => {
      const record = error instanceof ModelTimeout ? TIMED_OUT : undefined;
      if (error instanceof LostAnswer) await chargeInFull(meter, call, reservation, Date.now() - started, record);
      else await reservation.cancel();
      throw mayBeDueToPictures(error, request) ? new PicturesRefused(messageOf(error), { cause: error }) : error;
    });
    const charge = chargeFor(meter, reservation.most, completion, Date.now() - started);
    if (isTooLong(completion.reply)) {
      await reservation.settle(charge);
      throw new PermanentError(`The model's reply has more than ${MAX_REPLY_CHARACTERS} characters, the limit.`);
    }
    const reply = { ...completion.reply, ending: endingOf(completion, reservation.most), tokens: charge.outputTokens };
    await reservation.settle(charge, reply);
    recordModelUsage(meter, { ...completion, reply }, charge);
    return reply;
  });
}

/**
 * Tells whether a conversation's first request may have failed for its pictures. Services have no common error for
 * that, and llama.cpp and Ollama report it as a failure of their own.
 */
function mayBeDueToPictures(error: unknown, { messages }: ModelRequest): boolean {
  const newest = messages.at(-1);
  if (newest?.role !== "user" || !newest.pictures) return false;
  return error instanceof PermanentError || /image|multimodal/i.test(messageOf(error));
}

/** Checks a reply's size. Its native form includes the reasoning, so that may be four times as long as the rest. */
function isTooLong({ text, toolCalls, native = [] }: ModelReply): boolean {
  const lengths = [text.length + JSON.stringify(toolCalls).length, JSON.stringify(native).length / 4];
  return lengths.some((length) => length > MAX_REPLY_CHARACTERS);
}

/**
 * Works out why a reply ended. Most servers report a full context just as they do the output limit, and only the token
 * count tells the two apart.
 */
function endingOf({ reply, usage }: Completion, most: Charge): ModelReply["ending"] {
  const stoppedShort = usage?.outputTokens && usage.outputTokens < most.outputTokens * 0.9;
  return reply.ending === "cut-off" && stoppedShort ? "context-full" : reply.ending;
}

/**
 * Lowers the output limit to what the request leaves of the context. vLLM rejects a higher one, and Ollama drops the
 * start of the prompt to make room.
 */
function limitToContext(profile: ModelProfile, inputTokens: number): ModelProfile {
  const { contextTokens, model } = profile;
  if (contextTokens === undefined) return profile;
  if (inputTokens > contextTokens) {
    throw new ContextOverflow(
      `The request has about ${inputTokens} tokens, and contextTokens for ${model} is ${contextTokens}. Give the model a larger context, and set contextTokens in aea.yaml to match.`,
    );
  }
  const room = Math.max(contextTokens - inputTokens, reservedReplyTokens(profile));
  return { ...profile, maxOutputTokens: Math.min(profile.maxOutputTokens, room) };
}

async function reserve(
  { ledger, caps, ...meter }: ModelMeter,
  call: ModelCall,
  inputTokens: number,
): Promise<Reservation> {
  const profile = limitToContext(meter.profile, inputTokens);
  while (true) {
    const reservation = await ledger.reserve(call, (accounts) => budgetForCall(caps, accounts, profile, inputTokens));
    if (reservation) return reservation;
    await sleep(RESERVE_RETRY_MS);
  }
}

/**
 * Charges the whole reservation for a call whose answer was lost. If that reaches a cap, as when the call ran out of a
 * cap's time, it throws the cap's error, which is the one that the user must see.
 */
async function chargeInFull(
  meter: ModelMeter,
  call: ModelCall,
  { most, settle }: Reservation,
  ms: number,
  record: unknown,
): Promise<void> {
  await settle({ ...most, ms }, record);
  await meter.ledger.reserve(
    call,
    (accounts) => void budgetForCall(meter.caps, accounts, meter.profile, most.inputTokens),
  );
}

function chargeFor({ profile }: ModelMeter, most: Charge, { reply, usage }: Completion, ms: number): Charge {
  // Some servers fill in zeros where they have no count.
  const reported = usage?.inputTokens ? usage : undefined;
  const counted = reported ?? { inputTokens: most.inputTokens, outputTokens: estimateTokens(reply.native ?? reply) };
  const { inputTokens, outputTokens } = counted;
  const dollars = costInDollars(counted, profile.prices);
  return { inputTokens, outputTokens, ms, dollars, estimated: !reported || !profile.prices };
}
