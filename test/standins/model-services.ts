import type { IncomingHttpHeaders } from "node:http";
import type { ProviderName } from "../../src/model/profile.ts";
import { startStandin } from "./server.ts";

export const API_KEY = "sk-service-0123456789abcdef";

/** What the model does next, in no service's form. */
export interface Move {
  text?: string;
  calls?: { name: string; arguments: string }[];
  ending?: "cut-off" | "refusal" | "filter";
  /** Counts every 1,000 tokens in, 400 of them from its cache, and 100 out, unless this is false. */
  usage?: boolean;
}

type Item = Record<string, unknown>;
interface Body extends Item {
  messages?: (Item & { role: string; content: string | Item[] | null; tool_calls?: Item[] })[];
  input?: Item[];
  tools?: Item[];
}

/** Each service's APIs at its own paths, refusing the requests that the real one is documented to refuse. */
export async function startModelService(provider: ProviderName) {
  const requests: { path: string; headers: IncomingHttpHeaders; body: Body }[] = [];
  const moves: Move[] = [];
  const prefix = provider === "azure" || provider === "groq" ? "/openai/v1" : "/v1";

  const standin = await startStandin((app) => {
    for (const [path, { fault, answer }] of Object.entries(provider === "anthropic" ? ANTHROPIC : OPENAI)) {
      app.post<{ Body: Body }>(prefix + path, async ({ headers, body }, reply) => {
        requests.push({ path, headers, body });
        const key = { anthropic: headers["x-api-key"], azure: headers["api-key"] }[provider as string];
        const given = key ?? headers.authorization?.replace("Bearer ", "");
        if (given !== API_KEY) return reply.code(401).send({ error: { message: `Incorrect API key: ${given}` } });
        const message = fault(body, provider, headers);
        const move = moves.shift();
        if (message || !move) return reply.code(400).send({ error: { message: message || "No call is expected." } });
        const { usage, ...rest } = answer(move, requests.length);
        return move.usage === false ? rest : { ...rest, usage };
      });
    }
  });
  return { ...standin, requests, will: (...next: Move[]) => void moves.push(...next) };
}

type Apis = Record<
  string,
  {
    fault(body: Body, provider: ProviderName, headers: IncomingHttpHeaders): string | false | undefined;
    answer(move: Move, serial: number): Item;
  }
>;

const OPENAI: Apis = {
  "/chat/completions": {
    fault(body, provider) {
      if (["openai", "azure"].includes(provider) && "max_tokens" in body) return "Use max_completion_tokens.";
      if (provider === "groq" && body.tools && body.response_format) return "No format can be combined with tools.";
      if (provider === "groq" && (body.response_format as Item)?.type === "json_schema") return "No json_schema.";
      const calls = body.messages?.flatMap(({ tool_calls = [] }) => tool_calls) ?? [];
      // Chat templates parse them, and a failure is a 500.
      for (const call of calls) JSON.parse(String((call.function as Item).arguments));
      const answered = body.messages?.map(({ tool_call_id }) => tool_call_id);
      return calls.some(({ id }) => !answered?.includes(id)) && "Every tool call needs a result.";
    },
    answer({ text = null, calls, ending }, serial) {
      const tool_calls = calls?.map((call, at) => ({ id: `call_${serial}_${at}`, type: "function", function: call }));
      const message = ending === "refusal" ? { content: null, refusal: text } : { content: text, tool_calls };
      const choice =
        ending === "filter"
          ? { finish_reason: "content_filter" }
          : { message, finish_reason: ending === "cut-off" ? "length" : "stop" };
      const usage = { prompt_tokens: 1000, completion_tokens: 100, prompt_tokens_details: { cached_tokens: 400 } };
      return { choices: [choice], usage };
    },
  },
  "/responses": {
    fault({ input = [], tools = [], store }) {
      if (store !== false) return "This test stores nothing.";
      if (tools.some(({ name, strict }) => !name || strict !== false)) return "A tool is flat, and strict by default.";
      if (input.some((item) => item.id && !item.encrypted_content)) return "Item not found: nothing is stored.";
      const count = (kind: string) => input.filter(({ type }) => type === kind).length;
      return count("function_call") !== count("function_call_output") && "No tool output found for a call.";
    },
    answer({ text, calls = [], ending }, serial) {
      const part = ending === "refusal" ? { type: "refusal", refusal: text } : { type: "output_text", text };
      const reason = { "cut-off": "max_output_tokens", filter: "content_filter" }[ending as string];
      return {
        status: reason ? "incomplete" : "completed",
        incomplete_details: reason ? { reason } : null,
        output: [
          { type: "reasoning", id: `rs_${serial}`, summary: [], encrypted_content: `thought-${serial}` },
          ...(text ? [{ type: "message", id: `msg_${serial}`, role: "assistant", content: [part] }] : []),
          ...calls.map((call, at) => ({ type: "function_call", id: "fc", call_id: `call_${serial}_${at}`, ...call })),
        ],
        usage: { input_tokens: 1000, output_tokens: 100, input_tokens_details: { cached_tokens: 400 } },
      };
    },
  },
};

const ANTHROPIC: Apis = {
  "/messages": {
    fault(body, _provider, headers) {
      if (!headers["anthropic-version"] || !body.max_tokens) return "anthropic-version and max_tokens are required.";
      if (JSON.stringify(body).split('"cache_control"').length > 5) return "At most 4 blocks with cache_control.";
      if (body.messages?.some(({ role }) => !["user", "assistant"].includes(role))) return "Unexpected role.";
      const turns = body.messages?.map(({ content }) => content as Item[]) ?? [];
      if (turns.some((blocks) => blocks.length === 0 || blocks.some(({ text }) => text === "")))
        return "Empty content.";
      const isAnswered = ({ type, id }: Item, at: number) =>
        type !== "tool_use" || turns[at + 1]?.some(({ tool_use_id }) => tool_use_id === id);
      return !turns.every((blocks, at) => blocks.every((block) => isAnswered(block, at))) && "tool_use without result.";
    },
    answer({ text, calls = [], ending }, serial) {
      const uses = calls.map(({ name, arguments: json }, at) => ({
        type: "tool_use",
        id: `toolu_${serial}_${at}`,
        name,
        input: JSON.parse(json),
      }));
      return {
        content: [
          { type: "thinking", thinking: "", signature: `thought-${serial}` },
          ...(text ? [{ type: "text", text }] : []),
          ...uses,
        ],
        stop_reason: ending ? { "cut-off": "max_tokens", refusal: "refusal", filter: "refusal" }[ending] : "end_turn",
        usage: { input_tokens: 600, cache_read_input_tokens: 400, cache_creation_input_tokens: 0, output_tokens: 100 },
      };
    },
  },
};
