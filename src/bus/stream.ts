import { setTimeout as sleep } from "node:timers/promises";
import { AckPolicy, jetstreamManager, RetentionPolicy } from "@nats-io/jetstream";
import { type NatsConnection, nanos } from "@nats-io/transport-node";
import { STREAM, STREAM_SUBJECTS, type WorkQueue } from "./topics.ts";

/** The fewest replicas of the stream that survive the loss of a node. */
const CLUSTER_REPLICAS = 3;
const RETRY_MS = 1_000;

/**
 * Creates the stream and its durable consumers where they are missing. A work queue keeps a message until it has been
 * handled. With interest retention, a cluster of 2.9 servers drops some that it has acknowledged while it starts or
 * changes its leader.
 */
export async function ensureStream(
  nats: NatsConnection,
  queues: readonly WorkQueue<unknown>[],
  ackWaitMs: number,
): Promise<void> {
  const manager = await jetstreamManager(nats);
  // One that exists is left alone, so an operator may give it other replicas or limits.
  if (!(await manager.streams.names().next()).includes(STREAM)) {
    await manager.streams.add({
      name: STREAM,
      subjects: STREAM_SUBJECTS,
      retention: RetentionPolicy.Workqueue,
      num_replicas: nats.info?.cluster ? CLUSTER_REPLICAS : 1,
    });
  }
  const known = new Map((await manager.consumers.list(STREAM).next()).map(({ name, config }) => [name, config]));
  const ack_wait = nanos(ackWaitMs);
  for (const { consumer, subject } of queues) {
    const config = known.get(consumer);
    if (!config) {
      await manager.consumers.add(STREAM, {
        durable_name: consumer,
        filter_subject: subject,
        ack_policy: AckPolicy.Explicit,
        ack_wait,
        // Messages that wait for a retry count as pending, and must not hold up the rest.
        max_ack_pending: -1,
      });
    } else if (config.ack_wait !== ack_wait) {
      await manager.consumers.update(STREAM, consumer, { ack_wait });
    }
  }
}

/** Runs `ensureStream` after each reconnection, since the server may have come back without its data. */
export async function keepStream(
  nats: NatsConnection,
  queues: readonly WorkQueue<unknown>[],
  ackWaitMs: number,
): Promise<void> {
  for await (const { type } of nats.status()) {
    while (type === "reconnect" && !nats.isClosed()) {
      try {
        await ensureStream(nats, queues, ackWaitMs);
        break;
      } catch {
        // A cluster takes connections before it has elected a leader.
        await sleep(RETRY_MS, undefined, { ref: false });
      }
    }
  }
}
