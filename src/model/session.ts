import { digest } from "../base/digest.ts";
import { PermanentError } from "../base/errors.ts";
import { type ModelPrompt, type ModelTask, PicturesRefused, type Transcript } from "../domain/model.ts";
import { startConversation } from "./conversation.ts";
import { toToolJsonSchema } from "./json.ts";
import type { ModelMeter } from "./metered-call.ts";
import { renderPrompt } from "./prompts.ts";
import { ContextOverflow, type JsonSchema, type ModelMessage, type ModelReply } from "./provider.ts";
import { createCachedReplies } from "./reply-cache.ts";
import { createToolRunner } from "./tool-runner.ts";
import { packTranscript, unpackTranscript } from "./transcript.ts";

export interface ModelOptions extends ModelMeter {
  /** The folder that holds `prompts/`. */
  readonly guides: string;
}

/** A conversation together with the model and the tools that take turns in it. */
export interface ModelSession {
  /** Gets the model's next reply. `isShown` says whether later requests can include it. */
  nextReply(): Promise<{ reply: ModelReply; isShown: boolean }>;
  runTools(reply: ModelReply): Promise<void>;
  tell(text: string): void;
  /** Caches the replies that were paid for. Call it only after a success. */
  saveToCache(): Promise<void>;
  transcript(): Transcript;
}

/** Opens a session from a prompt, or from a transcript. `answer` is the schema of the JSON answer, if one is wanted. */
export async function openSession(
  options: ModelOptions,
  given: ModelPrompt & Partial<ModelTask>,
  answer?: JsonSchema,
): Promise<ModelSession> {
  const { tools = [], pictures = [], isOver = () => false, transcript, news } = given;
  const offered = tools.map(({ name, description, input }) => ({
    name,
    description,
    parameters: toToolJsonSchema(input),
  }));
  const opening = await openingMessages(options.guides, given, answer);
  const { url, api, model } = options.profile;
  const setup = digest([url, api, model, opening[0], offered, pictures]);
  const earlier = transcript ? unpackTranscript(setup, transcript) : undefined;
  const conversation = startConversation({ opening, earlier, tools: offered, pictures }, options);
  if (earlier && news) conversation.addUserMessage(news);
  const replies = createCachedReplies(options, given);
  let runTools = createToolRunner(tools, options, isOver);

  /** Gets a reply. While the context overflows and compacting can help, it compacts and asks again. */
  async function fittingReply(isRetry = false): Promise<ModelReply> {
    // Resets the loop detection: the model may need to read again what compacting has left out.
    if (conversation.compactIfNeeded()) runTools = createToolRunner(tools, options, isOver);
    try {
      const reply = await replies.replyTo({ messages: conversation.messages(), tools: offered, answer: answer ?? {} });
      // Such a reply is paid for, and may only have met a limit of the server's own, so it is asked for once more at most.
      if (reply.ending !== "context-full" || isRetry || !conversation.lowerLimit()) return reply;
    } catch (thrown) {
      // A compacted conversation looks like a first request, but its pictures have been taken before.
      const isLater = thrown instanceof PicturesRefused && conversation.history().steps.length > 0;
      const error = isLater ? thrown.cause : thrown;
      if (!(error instanceof ContextOverflow && conversation.lowerLimit())) throw error;
    }
    return fittingReply(true);
  }

  return {
    async nextReply() {
      const reply = await fittingReply();
      if (reply.ending === "declined") {
        throw new PermanentError(
          `The model declined: ${reply.text || "its service's content filter stopped the answer."}`,
        );
      }
      return { reply, isShown: conversation.addReply(reply) };
    },
    async runTools(reply) {
      const { results, remarks } = await runTools(reply);
      conversation.addResults(results);
      for (const remark of remarks) conversation.addUserMessage(remark);
    },
    tell: conversation.addUserMessage,
    saveToCache: replies.saveToCache,
    transcript: () => packTranscript(setup, conversation.history()),
  };
}

async function openingMessages(guides: string, given: ModelPrompt, answer?: JsonSchema): Promise<ModelMessage[]> {
  const { instructions, material } = await renderPrompt(guides, given.prompt, given.variables);
  const format =
    answer && `Give your answer as one JSON object, with nothing around it, in this schema:\n${JSON.stringify(answer)}`;
  return [
    { role: "system", text: [instructions, given.notes, format].filter(Boolean).join("\n\n") },
    { role: "user", text: material },
  ];
}
