import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { generateLegacyRepo } from "../../examples/legacy/generate.ts";

const JUDGE = fileURLToPath(new URL("../../../shared/material-db", import.meta.url));
const STEEL_TICKET = fileURLToPath(new URL("../../examples/tickets/steel.md", import.meta.url));

/** A material database, with a ticket that adds a steel standard to it. */
export interface Subject {
  readonly name: string;
  readonly repo: string;
  readonly ticket: string;
  /** It writes into `build/`. */
  readonly build: readonly string[];
}

export async function legacyExample(work: string, scale: number): Promise<Subject> {
  const repo = join(work, `legacy-${scale}`);
  await generateLegacyRepo(repo, { scale });
  return { name: `examples/legacy ×${scale}`, repo, ticket: STEEL_TICKET, build: ["node", "build.mjs"] };
}

/** Undefined without the reference material beside the checkout, or the programs that make and build it. */
export async function referenceDatabase(work: string): Promise<Subject | undefined> {
  const tried = await Promise.all(["python3", "make"].map((name) => execa(name, ["--version"], { reject: false })));
  if (!existsSync(JUDGE) || tried.some(({ failed }) => failed)) return undefined;
  const repo = join(work, "reference");
  await execa("python3", [join(JUDGE, "make_repo.py"), repo]);
  return { name: "material-db", repo, ticket: join(JUDGE, "tickets", "MAT-101-clean.md"), build: ["make", "-j2"] };
}

export async function gitIn(repo: string, ...args: string[]): Promise<string> {
  const settings = ["user.name=Bench", "user.email=bench@example.com", "commit.gpgsign=false"];
  return (await execa("git", ["-C", repo, ...settings.flatMap((setting) => ["-c", setting]), ...args])).stdout;
}
