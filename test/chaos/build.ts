import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** A file under `src/`, its text, and what replaces that. */
type Edit = [file: string, text: string, replacement: string];

/** Safeguards that can be taken out, to show that the harness notices. */
export const SAFEGUARDS: Record<string, Edit[]> = {
  lease: [
    ["jobs/store/leases.ts", "const fence = await acquire(name, leaseMs);", "const fence = 0;"],
    ["jobs/store/leases.ts", "if (!held) throw", "if (false) throw"],
  ],
  reconcile: [
    ["jobs/changes/replace-change.ts", "ancestor: onFork.tree", "ancestor: sides.theirs"],
    ["jobs/reconcile/stray-commits.ts", "fromBase.has(id) && !own.has(id)", "false"],
    ["jobs/lifecycle/pull-end.ts", "await followUpMissedCommits(leased, pull)", "undefined"],
    ["jobs/reconcile/withdrawal.ts", "if (why === undefined) return false;", "return false;"],
  ],
  look: [
    ["jobs/lifecycle/sync-ticket-status.ts", "if (posted) await", "if (posted && job.shown.status) await"],
    ["jobs/changes/branch.ts", "await recoverPushedCommits(leased, ahead);", ""],
    ["jobs/reconcile/recover-pull.ts", "if (job.pull) return;", "return;"],
    ["agents/reviewer/outbox.ts", "if (!sent) await", "await"],
  ],
};

/** Builds a copy of the product in `dir`, and returns its command. */
export function buildProduct(dir: string, without?: string) {
  return buildEdited(dir, without ? SAFEGUARDS[without] : []);
}

/** Builds a copy of the product with these edits to its source, and returns its command. */
export async function buildEdited(dir: string, edits: Edit[]) {
  for (const name of ["src", "scripts", "package.json"]) cpSync(join(ROOT, name), join(dir, name), { recursive: true });
  for (const name of ["node_modules", "guides", "dashboard"]) symlinkSync(join(ROOT, name), join(dir, name));
  for (const [file, text, replacement] of edits) {
    const path = join(dir, "src", file);
    const source = readFileSync(path, "utf8");
    if (!source.includes(text)) throw new Error(`src/${file} no longer holds "${text}". Update the edit.`);
    writeFileSync(path, source.replace(text, replacement));
  }
  await execa(process.execPath, ["--import", "tsx", "scripts/build.ts"], { cwd: dir });
  return join(dir, "dist", "cli", "main.js");
}
