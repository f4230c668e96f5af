import { randomUUID } from "node:crypto";
import { rename, writeFile } from "node:fs/promises";
import { Refusal } from "../../domain/errors.ts";
import type { Variables } from "../settings/environment.ts";
import { ENV_FILE } from "../settings/sources.ts";

/** A line for each variable that is defined. */
export function envLines(variables: Variables): string[] {
  return Object.entries(variables).flatMap(([name, value]) =>
    value === undefined ? [] : [`${name}=${quoted(name, value)}`],
  );
}

/** Single quotes mean the same to Node, systemd, Compose and a shell. */
function quoted(name: string, value: string): string {
  if (/['\p{Cc}]/u.test(value))
    throw new Refusal(`${name} holds a quote or a control character. Set it in ${ENV_FILE} by hand.`);
  return /^[\w@%+=:,./-]*$/.test(value) ? value : `'${value}'`;
}

/** By way of a new file, since one that is written over keeps its mode. */
export async function writeEnvFile(text: string): Promise<void> {
  const draft = `${ENV_FILE}.${randomUUID()}`;
  await writeFile(draft, text, { mode: 0o600, flag: "wx" });
  await rename(draft, ENV_FILE);
}
