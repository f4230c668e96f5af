import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Safeguards that can be taken out, to show that the harness notices: a file, its text, and what replaces that. */
export const SAFEGUARDS: Record<string, [file: string, text: string, replacement: string][]> = {
  lease: [
    ["jobs/store/leases.ts", "const fence = await acquire(name, leaseMs);", "const fence = 0;"],
    ["jobs/store/leases.ts", "if (!held) throw", "if (false) throw"],
  ],
  look: [
    ["jobs/announce.ts", "if (posted) await", "if (posted && job.shown.status) await"],
    ["jobs/delivery/branch.ts", "if (ours) await", "if (false) await"],
    ["jobs/delivery/pull.ts", 'await forge.findPull(required(job, "branch"))', "undefined"],
    ["agents/reviewer/outbox.ts", "if (!sent) await", "await"],
  ],
};

/** Builds a copy of the product in `dir`, and returns its command. */
export async function buildProduct(dir: string, without?: string) {
  for (const name of ["src", "scripts", "package.json"]) cpSync(join(ROOT, name), join(dir, name), { recursive: true });
  for (const name of ["node_modules", "guides", "dashboard"]) symlinkSync(join(ROOT, name), join(dir, name));
  for (const [file, text, replacement] of without ? SAFEGUARDS[without] : []) {
    const path = join(dir, "src", file);
    const source = readFileSync(path, "utf8");
    if (!source.includes(text)) throw new Error(`src/${file} no longer holds "${text}". Update SAFEGUARDS.`);
    writeFileSync(path, source.replace(text, replacement));
  }
  await execa(process.execPath, ["--import", "tsx", "scripts/build.ts"], { cwd: dir });
  return join(dir, "dist", "cli", "main.js");
}
