import type { Msg, NatsConnection } from "@nats-io/transport-node";
import { z } from "zod";
import { messageOf, Refusal, Unavailable } from "../domain/errors.ts";
import { continueTrace, inSpan } from "../telemetry/trace.ts";
import { headersFor, traceIn } from "./envelope.ts";
import type { Topic } from "./topics.ts";

const TIMEOUT_MS = 10 * 60_000;

const replySchema = z.object({ error: z.string().optional(), temporary: z.boolean().optional() });
type Reply = z.infer<typeof replySchema>;

/** Resolves when a responder has done the work, and throws what the responder threw. */
export async function request<Message>(nats: NatsConnection, topic: Topic<Message>, message: Message): Promise<void> {
  const answer = await nats
    .request(topic.subject, JSON.stringify(message), { timeout: TIMEOUT_MS, headers: headersFor({}) })
    .catch((cause: unknown) => {
      throw new Unavailable(`Nothing answered on ${topic.subject}: ${messageOf(cause)}`, { cause });
    });
  const { error, temporary } = replySchema.parse(answer.json());
  if (error !== undefined) throw temporary ? new Unavailable(error) : new Refusal(error);
}

export function respond<Message>(
  nats: NatsConnection,
  topic: Topic<Message>,
  work: (message: Message) => Promise<void>,
): void {
  async function replyTo(received: Msg): Promise<Reply> {
    try {
      await inSpan(topic.subject, {}, () => work(topic.schema.parse(received.json())));
      return {};
    } catch (error) {
      return { error: messageOf(error), temporary: error instanceof Unavailable };
    }
  }

  nats.subscribe(topic.subject, {
    queue: "aea",
    callback(error, received) {
      if (error) return;
      void continueTrace(traceIn(received.headers), () => replyTo(received)).then((reply) => {
        if (!nats.isClosed()) received.respond(JSON.stringify(reply));
      });
    },
  });
}
