import type { Picture } from "../domain/model.ts";
import type { Scrub } from "../telemetry/scrub.ts";
import { compactSteps } from "./compaction.ts";
import { estimateInputTokens } from "./cost.ts";
import { type ModelProfile, reservedReplyTokens } from "./profile.ts";
import type { ModelMessage, ModelReply, ModelRequest } from "./provider.ts";

/** The fewest tokens that a compacted log needs, besides the task, to say anything. */
const MIN_LOG_TOKENS = 300;
/** The share of its size that a conversation must shrink to once the service has rejected it as too long. */
const SHRINK_FACTOR = 0.75;

/**
 * The messages exchanged for one question or task. A message is never edited once a reply has followed it: Anthropic rejects
 * thinking whose prefix has changed, and every service caches by prefix. So a conversation that outgrows the context is
 * compacted into a new one.
 */
export interface ModelConversation {
  messages(): readonly ModelMessage[];
  /** Adds a reply as it came, or returns false: one that was cut off, rejected or empty cannot be sent back. */
  addReply(reply: ModelReply): boolean;
  addResults(results: readonly ModelMessage[]): void;
  /** Adds a message from the user. */
  addUserMessage(text: string): void;
  /** If the messages are over the limit, replaces them with the task and a log of the steps. True if it did. */
  compactIfNeeded(): boolean;
  /** Sets the limit below the messages' present size. False if that would leave no room beside the task. */
  lowerLimit(): boolean;
  history(): ConversationHistory;
}

/** All that is needed to go on with a conversation, but for its pictures, which are too large to store. */
export interface ConversationHistory {
  /** The instructions and the material. */
  readonly task: readonly ModelMessage[];
  /** Everything that has followed them. */
  readonly steps: readonly ModelMessage[];
  /** What is sent: the task and the steps, until they are compacted. */
  readonly messages: readonly ModelMessage[];
}

export interface ConversationStart {
  readonly opening: readonly ModelMessage[];
  readonly earlier: ConversationHistory | undefined;
  readonly tools: ModelRequest["tools"];
  readonly pictures: readonly Picture[];
}

/** Starts a conversation with `opening`, or goes on with the `earlier` one. */
export function startConversation(
  { opening, earlier, tools, pictures }: ConversationStart,
  { profile, scrub }: { readonly profile: ModelProfile; readonly scrub: Scrub },
): ModelConversation {
  // Text that was shortened may end in half a character, and services refuse the whole request for that.
  const clean = (message: ModelMessage): ModelMessage => ({
    ...message,
    text: Buffer.from(scrub(message.text)).toString(),
  });
  const withPictures = (all: readonly ModelMessage[]): ModelMessage[] =>
    all.map((message, at) => (at === 1 && pictures.length > 0 ? { ...message, pictures } : message));
  const tokensOf = (all: readonly ModelMessage[]): number =>
    estimateInputTokens({ messages: withPictures(all), tools });
  const task = earlier?.task ?? opening.map(clean);
  const taskTokens = tokensOf(task);
  const steps = [...(earlier?.steps ?? [])];
  let messages = earlier?.messages ?? task;
  /** How many tokens may follow the task. */
  let room = (profile.contextTokens ?? Number.POSITIVE_INFINITY) - reservedReplyTokens(profile) - taskTokens;
  const used = (): number => tokensOf(messages) - taskTokens;

  function add(...next: ModelMessage[]): void {
    steps.push(...next);
    messages = [...messages, ...next];
  }

  return {
    messages: () => withPictures(messages),
    history: () => ({ task, steps, messages }),
    addReply({ ending, ...reply }) {
      const isWhole = ending === "complete" || ending === "call-as-text";
      if (isWhole && (reply.text || reply.toolCalls.length > 0)) add({ role: "assistant", ...reply });
      // Release 0.1.0 sent this in its place, and its later replies are recorded under requests that hold it.
      else if (reply.reasoning)
        add({ role: "assistant", text: reply.text || "(nothing)", toolCalls: [], reasoning: [] });
      else return false;
      return true;
    },
    addResults: (results) => add(...results.map(clean)),
    addUserMessage(text) {
      const message = clean({ role: "user", text });
      steps.push(message);
      messages = withUserText(messages, message.text);
    },
    compactIfNeeded() {
      if (room < MIN_LOG_TOKENS || used() <= room) return false;
      messages = withUserText(task, clean({ role: "user", text: compactSteps(steps, room) }).text);
      return true;
    },
    lowerLimit() {
      const lower = Math.min(room, used()) * SHRINK_FACTOR;
      if (lower >= MIN_LOG_TOKENS) room = lower;
      return lower >= MIN_LOG_TOKENS;
    },
  };
}

/**
 * Adds user text. It is joined to the last message unless that is the model's, because many chat templates demand that
 * the roles alternate.
 */
function withUserText(messages: readonly ModelMessage[], text: string): ModelMessage[] {
  const last = messages.at(-1);
  if (!last || last.role === "assistant") return [...messages, { role: "user", text }];
  return [...messages.slice(0, -1), { ...last, text: `${last.text}\n\n${text}` }];
}
