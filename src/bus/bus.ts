import { AckPolicy, type JetStreamClient, jetstream, jetstreamManager, RetentionPolicy } from "@nats-io/jetstream";
import { connect, type NatsConnection, nanos } from "@nats-io/transport-node";
import { messageOf, Refusal, Unavailable } from "../domain/errors.ts";
import { gauge } from "../telemetry/levels.ts";
import { converse, type Questions } from "./conversation.ts";
import { type Envelope, headersFor } from "./envelope.ts";
import { type Presence, presenceOn } from "./presence.ts";
import { request, respond } from "./requests.ts";
import { type Queue, STREAM, STREAM_SUBJECTS, type Topic } from "./topics.ts";
import { ACK_WAIT_MS, type Handler, runWorker, type WorkerOptions } from "./worker.ts";

const PUBLISH_TIMEOUT_MS = 4_000;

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

/** `url` holds the credentials, and may list several servers separated by commas. */
export async function connectBus(url: string, queues: readonly Queue<unknown>[]): Promise<Bus> {
  const nats = await open(url);
  try {
    await declare(nats, queues);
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
      runWorker(client, queue, handler, options, inHand.get(queue.consumer) ?? new Set()),
    request: (topic, message) => request(nats, topic, message),
    respond: (topic, work) => respond(nats, topic, work),
    isUp: () => up && !nats.isClosed(),
    close: () => (up ? nats.drain() : nats.close()),
  };
}

async function depthOf(client: JetStreamClient, { consumer }: Queue<unknown>): Promise<[string, number]> {
  const info = await (await client.consumers.get(STREAM, consumer)).info(true);
  return [consumer, info.num_pending + info.num_ack_pending];
}

async function open(url: string): Promise<NatsConnection> {
  const servers = url.split(",").map((each) => new URL(each.trim()));
  const user = decodeURIComponent(servers[0]?.username ?? "");
  const pass = decodeURIComponent(servers[0]?.password ?? "");
  const hosts = servers.map((server) => server.host);
  try {
    return await connect({
      servers: hosts,
      ...(pass ? { user, pass } : { token: user }),
      ...(servers[0]?.protocol === "tls:" && { tls: {} }),
      // Replies come under the user's name, so that the server's permissions can keep other users from hearing them.
      ...(pass && /^[\w-]+$/.test(user) && { inboxPrefix: `_INBOX.${user}` }),
      name: "aea",
      maxReconnectAttempts: -1,
      reconnectTimeWait: 500,
    });
  } catch (cause) {
    throw new Refusal(`NATS_URL: no connection to ${hosts.join(", ")}: ${messageOf(cause)}`, { cause });
  }
}

/**
 * A message is kept until every consumer of its subject has handled it, so that several roles can follow one subject.
 * Every process declares every queue: the server would drop a message that has no consumer yet.
 */
async function declare(nats: NatsConnection, queues: readonly Queue<unknown>[]): Promise<void> {
  const manager = await jetstreamManager(nats);
  // One that exists is left alone, so an operator may give it replicas or limits.
  if (!(await manager.streams.names().next()).includes(STREAM)) {
    await manager.streams.add({ name: STREAM, subjects: STREAM_SUBJECTS, retention: RetentionPolicy.Interest });
  }
  for (const queue of queues) {
    await manager.consumers.add(STREAM, {
      durable_name: queue.consumer,
      filter_subject: queue.subject,
      ack_policy: AckPolicy.Explicit,
      ack_wait: nanos(ACK_WAIT_MS),
      // Messages that wait for a retry count as pending, and must not hold up the rest.
      max_ack_pending: -1,
    });
  }
}
