import { z } from "zod";
import { Unavailable } from "../../domain/errors.ts";
import type { Tracker } from "../../domain/tracker.ts";
import { path, unless } from "../http/client.ts";
import type { Api } from "./api.ts";

const named = z.object({ name: z.string() });
const withStatus = z.object({ fields: z.object({ status: named }) });
const openTransitions = z.object({ transitions: z.array(named.extend({ id: z.string(), to: named })) });

export async function transition(api: Api, key: string, names: readonly string[]): ReturnType<Tracker["transition"]> {
  const [{ fields }, { transitions }] = await Promise.all([
    api.json(withStatus, "GET", path`/issue/${key}`, { query: { fields: "status" } }),
    api.json(openTransitions, "GET", path`/issue/${key}/transitions`),
  ]);
  for (const name of names) {
    const isWanted = (thing: { name: string }): boolean => thing.name.toLowerCase() === name.trim().toLowerCase();
    const way = transitions.find(({ to }) => isWanted(to)) ?? transitions.find(isWanted);
    if (isWanted(fields.status) || way?.to.name === fields.status.name) return "already-there";
    if (!way) continue;
    const body = { transition: { id: way.id } };
    if (await unless([409], api.send("POST", path`/issue/${key}/transitions`, { body }))) return "moved";
    throw new Unavailable(`Someone else was changing ${key} at the same moment.`);
  }
  return "no-such-transition";
}
