import type { Diagnosis } from "../../domain/diagnosis.ts";
import { skipGrammarOptimisation } from "../../workspace/syntax/parser.ts";
import { examine } from "../doctor/examine.ts";
import { exitOnceWritten } from "../exit.ts";
import { loadEnvFile } from "../settings/settings.ts";
import { print, printable } from "../terminal.ts";

const MARKS = { ok: "ok    ", warning: "warn  ", failed: "FAIL  " } as const;

export async function doctor({ config, json }: { config?: string; json?: boolean }): Promise<void> {
  skipGrammarOptimisation();
  loadEnvFile();
  const checks: Diagnosis[] = [];
  for await (const check of examine(process.env, config)) {
    checks.push(check);
    if (!json) console.log(printable(lineOf(check)));
  }
  const count = (wanted: Diagnosis["result"]): number => checks.filter(({ result }) => result === wanted).length;
  const ok = count("failed") === 0;
  const tally = `\nPassed: ${count("ok")}. Warnings: ${count("warning")}. Failed: ${count("failed")}.`;
  print({ json }, { ok, checks }, tally);
  await exitOnceWritten(ok ? 0 : 1);
}

function lineOf({ subject, result, detail, mend }: Diagnosis): string {
  return `${MARKS[result]}${subject}: ${detail}${mend ? `\n      To mend: ${mend}` : ""}`;
}
