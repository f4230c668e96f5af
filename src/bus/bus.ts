import { type JetStreamClient, jetstream } from "@nats-io/jetstream";
import { connect, type NatsConnection } from "@nats-io/transport-node";
import { messageOf, Refusal, Unavailable } from "../domain/errors.ts";
import { gauge } from "../telemetry/levels.ts";
import { converse, type Questions } from "./conversation.ts";
import { type Envelope, headersFor } from "./envelope.ts";
import { type Presence, presenceOn } from "./presence.ts";
import { request, respond } from "./requests.ts";
import { declare } from "./stream.ts";
import { type Queue, STREAM, type Topic } from "./topics.ts";
import { type Handler, runWorker, type WorkerOptions } from "./worker.ts";

const PUBLISH_TIMEOUT_MS = 4_000;
const SILENCE_MS = 15_000;

export interface Bus extends Presence {
  /** Resolves once the server has stored the message. */
  publish<Message>(queue: Topic<Message>, message: Message, envelope?: Envelope): Promise<void>;
  work<Message>(queue: Queue<Message>, handler: Handler<Message>, options: WorkerOptions): Promise<void>;
  request<Message>(topic: Topic<Message>, message: Message): Promise<void>;
  respond<Message>(topic: Topic<Message>, work: (message: Message) => Promise<void>): void;
  converse(subject: string, message: object, questions: Questions): Promise<string>;
  /** How many of a queue's messages this process is handling. */
  inHand(queue: Queue<unknown>): number;
  isUp(): boolean;
  close(): Promise<void>;
}

/**
 * `url` holds the credentials, and may list several servers separated by commas. A worker that is not heard from for
 * `silenceMs` counts as gone, and its work goes to another.
 */
export async function connectBus(url: string, queues: readonly Queue<unknown>[], silenceMs = SILENCE_MS): Promise<Bus> {
  const line = { ...(await openNats(url)), silenceMs };
  const { nats } = line;
  try {
    await declare(nats, queues, silenceMs);
  } catch (cause) {
    await nats.close();
    throw new Refusal(`NATS_URL: the stream cannot be set up. Is JetStream on? ${messageOf(cause)}`, { cause });
  }
  const client = jetstream(nats);
  let up = true;
  void (async () => {
    for await (const { type } of nats.status()) {
      if (type === "disconnect" || type === "reconnect") up = type === "reconnect";
    }
  })();

  const inHand = new Map(queues.map(({ consumer }) => [consumer, new Set<unknown>()]));
  gauge("aea_messages_in_hand", "Messages that this process is handling", "worker", async () =>
    [...inHand].map(([worker, messages]) => [worker, messages.size]),
  );
  gauge("aea_queue_depth", "Messages that wait or are being handled, in all processes", "worker", async () =>
    up ? Promise.all(queues.map((queue) => depthOf(client, queue))) : [],
  );

  return {
    ...presenceOn(nats),
    converse: (subject, message, questions) => converse(nats, subject, message, questions),
    inHand: ({ consumer }) => inHand.get(consumer)?.size ?? 0,
    async publish(queue, message, envelope = {}) {
      if (!up) throw new Unavailable("NATS is not connected.");
      const options = { headers: headersFor(envelope), timeout: PUBLISH_TIMEOUT_MS };
      await client.publish(queue.subject, JSON.stringify(message), options).catch((cause: unknown) => {
        throw new Unavailable(`NATS did not take the message: ${messageOf(cause)}`, { cause });
      });
    },
    work: (queue, handler, options) =>
      runWorker(client, queue, handler, { ...options, silenceMs }, inHand.get(queue.consumer) ?? new Set()),
    request: (topic, message) => request(line, topic, message),
    respond: (topic, work) => respond(line, topic, work),
    isUp: () => up && !nats.isClosed(),
    close: () => (up ? nats.drain() : nats.close()),
  };
}

async function depthOf(client: JetStreamClient, { consumer }: Queue<unknown>): Promise<[string, number]> {
  const info = await (await client.consumers.get(STREAM, consumer)).info(true);
  return [consumer, info.num_pending + info.num_ack_pending];
}

export async function openNats(url: string): Promise<{ nats: NatsConnection; inbox: string }> {
  const servers = url.split(",").map((each) => new URL(each.trim()));
  const user = decodeURIComponent(servers[0]?.username ?? "");
  const pass = decodeURIComponent(servers[0]?.password ?? "");
  const hosts = servers.map((server) => server.host);
  // Replies come under the user's name, so that the server's permissions can keep other users from hearing them.
  const inbox = pass && /^[\w-]+$/.test(user) ? `_INBOX.${user}` : "_INBOX";
  try {
    const nats = await connect({
      servers: hosts,
      ...(pass ? { user, pass } : { token: user }),
      ...(servers[0]?.protocol === "tls:" && { tls: {} }),
      inboxPrefix: inbox,
      name: "aea",
      maxReconnectAttempts: -1,
      reconnectTimeWait: 500,
    });
    return { nats, inbox };
  } catch (cause) {
    throw new Refusal(`NATS_URL: no connection to ${hosts.join(", ")}: ${messageOf(cause)}`, { cause });
  }
}
