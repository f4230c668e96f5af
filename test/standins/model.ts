import { asServerSent, chatEvents } from "./model-streams.ts";
import { startStandin } from "./server.ts";

export interface ModelRequest {
  /** The system message. */
  instructions: string;
  /** The first user message. */
  material: string;
  /** The newest message: a tool's result, a complaint, or the material. */
  last: string;
  /** How many times the model has spoken in this conversation. */
  turn: number;
  body: { messages: { role: string; content: string | null }[]; tools?: { function: { name: string } }[] };
}

/** A JSON answer, raw text, or tool calls. */
export type Scripted = object | string | { toolCalls: { name: string; arguments: unknown }[] };
export type Script = (request: ModelRequest) => Scripted | Promise<Scripted>;

export const isCoder = ({ body }: ModelRequest) => !!body.tools?.some((tool) => tool.function.name === "plan");

/**
 * The coder's turn for a change of one passage: it plans, edits and finishes at once. After an approval it goes on with
 * the edit, and after failed checks or warnings it only finishes again.
 */
export function coderTurn(
  { last }: ModelRequest,
  edit: { path: string; old_content: string; new_content: string },
  { title = "Change one passage", ...fields }: Record<string, unknown> = {},
) {
  const summary = `${title}.`;
  const files = [{ path: edit.path, action: "edit" }];
  const toolCalls = [
    {
      name: "plan",
      arguments: { summary, kind: "feature", files, steps: [summary], lines: 2, risk: "low", ...fields },
    },
    { name: "edit", arguments: edit },
    { name: "finish", arguments: { title, summary, changes: [summary] } },
  ];
  return {
    toolCalls: toolCalls.slice(/failed its checks|finish again/.test(last) ? 2 : last.includes("is approved") ? 1 : 0),
  };
}

const API_KEY = "sk-stand-in-0123456789abcdef";

/** Chat Completions, answered by a script that the test sets. */
export async function startModel(first?: Script) {
  const requests: ModelRequest[] = [];
  let script = first;

  const standin = await startStandin((app) => {
    app.post<{ Body: ModelRequest["body"] }>("/v1/chat/completions", async ({ headers, body }, reply) => {
      if (headers.authorization !== `Bearer ${API_KEY}`) {
        return reply.code(401).send({ error: { message: "Incorrect API key provided.", code: "invalid_api_key" } });
      }
      const texts = body.messages.map(({ content }) => content ?? "");
      const turn = body.messages.filter(({ role }) => role === "assistant").length;
      const request = { instructions: texts[0], material: texts[1], last: texts.at(-1), turn, body };
      requests.push(request);
      if (!script) return reply.code(400).send({ error: { message: "This test expects no call to the model." } });

      const message = messageOf(await script(request), requests.length);
      const [prompt_tokens, completion_tokens] = [body, message].map((part) =>
        Math.ceil(JSON.stringify(part).length / 4),
      );
      const answer = {
        object: "chat.completion",
        choices: [{ index: 0, message, finish_reason: message.tool_calls ? "tool_calls" : "stop" }],
        usage: { prompt_tokens, completion_tokens },
      };
      if (!("stream" in body && body.stream)) return answer;
      return reply.type("text/event-stream").send(chatEvents(answer, body).map(asServerSent).join(""));
    });
  });

  return {
    standin,
    requests,
    env: { OPENAI_BASE_URL: `${standin.url}/v1`, OPENAI_API_KEY: API_KEY, OPENAI_MODEL: "scripted" },
    answerWith(next: Script | undefined) {
      script = next;
    },
    close: standin.close,
  };
}

function messageOf(answer: Scripted, serial: number) {
  if (typeof answer === "string") return { role: "assistant", content: answer };
  if (!("toolCalls" in answer)) return { role: "assistant", content: JSON.stringify(answer) };
  const tool_calls = answer.toolCalls.map((call, index) => ({
    id: `call_${serial}_${index}`,
    type: "function",
    function: { name: call.name, arguments: JSON.stringify(call.arguments) },
  }));
  return { role: "assistant", content: null, tool_calls };
}
