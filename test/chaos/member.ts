import { appendFileSync, mkdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../src/base/errors.ts";
import { type Service, type ServiceOptions, startService } from "../support/service.ts";
import type { RunRecord } from "./record.ts";

export type Member = ReturnType<typeof supervise>;

export interface MemberOptions {
  name: string;
  service: ServiceOptions;
  logFile: string;
  record: RunRecord;
  /** Whether it may end by itself now, to be started again. */
  mayEnd(): boolean;
  /** It was killed or frozen, or ended, with work in hand. */
  onInterrupt(): void;
}

/** One process of the service, started again whenever it ends, as systemd or Kubernetes would. */
export function supervise({ name, service: options, logFile, record, mayEnd, onInterrupt }: MemberOptions) {
  let service: Service | undefined;
  let state: "down" | "up" | "frozen" | "draining" = "down";
  let wanted = true;
  const beforeStart: (() => void)[] = [];
  const log = (text: string) => appendFileSync(logFile, `${text}\n`);

  async function live() {
    const started = await startService({ ...options, onLog: (line) => log(JSON.stringify(line)) });
    [service, state] = [started, "up"];
    const status = await (wanted ? started.exited : kill());
    const before = state as string;
    state = "down";
    if (before === "down" || (before === "draining" && status === 0)) return;
    onInterrupt();
    log(started.output.filter((line) => !line.startsWith("{")).join(""));
    if (!mayEnd()) record.breach(`${name} ended with status ${status} while ${before}.`);
  }

  mkdirSync(options.dir, { recursive: true });
  const supervising = (async () => {
    while (wanted) {
      for (const step of beforeStart.splice(0)) step();
      // It cannot start while its database or NATS is down.
      await live().catch((error) => Promise.all([log(messageOf(error)), sleep(500)]));
    }
  })();

  function kill() {
    state = "down";
    onInterrupt();
    return service?.stop("SIGKILL");
  }

  return {
    name,
    kill,
    isUp: () => state === "up",
    get service() {
      return service;
    },
    /** Kills it, and runs `meanwhile` before it starts again. */
    async restart(meanwhile = () => {}) {
      let hasRun = false;
      await record.until(`${name} to be up`, () => state === "up");
      beforeStart.push(meanwhile, () => (hasRun = true));
      await kill();
      await record.until(`${name} to start again`, () => hasRun && state === "up");
    },
    /** Returns what lets it go on. */
    freeze() {
      const frozen = service?.process;
      state = "frozen";
      frozen?.kill("SIGSTOP");
      return () => {
        onInterrupt();
        if (frozen === service?.process && state === "frozen") state = "up";
        frozen?.kill("SIGCONT");
      };
    },
    /** Returns what tells whether it has ended. */
    drain({ forGood = false } = {}) {
      wanted &&= !forGood;
      const draining = service?.process;
      state = "draining";
      draining?.kill("SIGTERM");
      return () => draining?.exitCode !== null || draining.signalCode !== null;
    },
    async stop() {
      wanted = false;
      await kill();
      await supervising;
    },
  };
}
