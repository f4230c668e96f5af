import { type JetStreamClient, jetstream } from "@nats-io/jetstream";
import { messageOf, PermanentError } from "../base/errors.ts";
import { registerGauge } from "../telemetry/metrics.ts";
import type { Backlog } from "./backlog.ts";
import { openNats } from "./connection.ts";
import { createPresence, type Presence } from "./presence.ts";
import { createPublisher, type Publisher } from "./publisher.ts";
import { type RemoteQuestionHandler, requestRemote } from "./remote-request.ts";
import { sendBusRequest, serveBusRequests } from "./requests.ts";
import { ensureStream, keepStream } from "./stream.ts";
import { STREAM, type Topic, type WorkQueue } from "./topics.ts";
import { type MessageHandler, runWorker, type WorkerOptions } from "./worker.ts";

const SILENCE_MS = 15_000;

/** The connection to NATS through which the roles queue work for each other and make requests. */
export interface Bus extends Publisher, Presence {
  work<Message>(queue: WorkQueue<Message>, handler: MessageHandler<Message>, options: WorkerOptions): Promise<void>;
  request<Message>(topic: Topic<Message>, message: Message): Promise<void>;
  respond<Message>(topic: Topic<Message>, work: (message: Message) => Promise<void>): void;
  requestRemote(subject: string, message: object, questions: RemoteQuestionHandler): Promise<string>;
  /** How many of a queue's messages this process is handling. */
  inHand(queue: WorkQueue<unknown>): number;
  /**
   * How many messages a queue holds, and when it was made. NATS has lost all that it was sent before then. The server
   * reads its clock again to store the queue, so that time may move by a few milliseconds at its first restart.
   */
  inspect(queue: WorkQueue<unknown>): Promise<{ depth: number; createdAt: Date }>;
  close(): Promise<void>;
}

/**
 * Connects to NATS, and creates the stream and its consumers if they are missing. A worker that sends no heartbeat for
 * `silenceMs` counts as gone, and its work goes to another.
 */
export async function connectBus(
  url: string,
  queues: readonly WorkQueue<unknown>[],
  backlog: Backlog,
  silenceMs = SILENCE_MS,
): Promise<Bus> {
  const connection = { ...(await openNats(url)), silenceMs };
  const { nats } = connection;
  try {
    await ensureStream(nats, queues, silenceMs);
  } catch (cause) {
    await nats.close();
    throw new PermanentError(`NATS_URL: the stream cannot be set up. Is JetStream on? ${messageOf(cause)}`, { cause });
  }
  void keepStream(nats, queues, silenceMs);
  const client = jetstream(nats);
  const { publish, isUp, reconnects } = createPublisher(nats);

  const inHand = new Map(queues.map(({ consumer }) => [consumer, new Set<Promise<void>>()]));
  registerGauge("aea_messages_in_hand", "Messages that this process is handling", "worker", async () =>
    [...inHand].map(([worker, messages]) => [worker, messages.size]),
  );
  registerGauge("aea_queue_depth", "Messages that wait or are being handled, in all processes", "worker", async () => {
    if (!isUp()) return [];
    // While the database is down, what is in the stream is still worth knowing.
    const setAside = await backlog.depths().catch(() => undefined);
    return Promise.all(
      queues.map(
        async ({ consumer }) =>
          [consumer, (await inspectConsumer(client, consumer)).depth + (setAside?.get(consumer) ?? 0)] as const,
      ),
    );
  });

  return {
    ...createPresence(nats),
    requestRemote: (subject, message, questions) => requestRemote(nats, subject, message, questions),
    inHand: ({ consumer }) => inHand.get(consumer)?.size ?? 0,
    async inspect({ consumer }) {
      const setAside = (await backlog.depths()).get(consumer) ?? 0;
      const { depth, createdAt } = await inspectConsumer(client, consumer);
      return { depth: depth + setAside, createdAt };
    },
    publish,
    isUp,
    reconnects,
    work: (queue, handler, options) =>
      runWorker(queue, handler, options, {
        jetstream: client,
        backlog,
        silenceMs,
        inHand: inHand.get(queue.consumer) ?? new Set(),
      }),
    request: (topic, message) => sendBusRequest(connection, topic, message),
    respond: (topic, work) => serveBusRequests(connection, topic, work),
    close: () => (isUp() ? nats.drain() : nats.close()),
  };
}

async function inspectConsumer(client: JetStreamClient, consumer: string): ReturnType<Bus["inspect"]> {
  const info = await (await client.consumers.get(STREAM, consumer)).info(true);
  return { depth: info.num_pending + info.num_ack_pending, createdAt: new Date(info.created) };
}
