import { fileURLToPath } from "node:url";
import { execaNode } from "execa";

export interface Webhook {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string;
}

export type Order = Webhook & { readonly forMs: number };

export interface Load {
  readonly perSecond: number;
  /** Of every request, in milliseconds. */
  readonly latencies: readonly number[];
}

export type Flood = (webhook: Webhook, forMs: number) => Promise<Load>;

/** The sender is a process of its own: here, the stand-ins' work would count as the service's latency. */
export async function withSender<T>(use: (flood: Flood) => Promise<T>): Promise<T> {
  const sender = execaNode(fileURLToPath(new URL("sender.ts", import.meta.url)), { stderr: "inherit", reject: false });
  try {
    return await use(async (webhook, forMs) => {
      await sender.sendMessage({ ...webhook, forMs });
      return (await sender.getOneMessage()) as Load;
    });
  } finally {
    sender.kill();
    await sender;
  }
}
