import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { z } from "zod";
import { digest } from "../../src/base/digest.ts";
import type { CodeQuery } from "../../src/domain/code-index.ts";
import { releasesOf } from "./releases.ts";

export interface Case {
  readonly id: string;
  readonly query: CodeQuery;
  /** The sources that the real fix changed. */
  readonly gold: readonly string[];
  /** Never looked at while the ranking was tuned. */
  readonly heldOut: boolean;
}

/** Tickets that are all asked of one commit. */
export interface Batch {
  readonly repo: string;
  readonly revision: string;
  readonly cases: readonly Case[];
}

const TICKETS = fileURLToPath(new URL("../../../shared/localisation/dev.jsonl", import.meta.url));
const FIXES_WANTED = 90;
/** How many sources a fix changes. */
const SMALL_FIX = { least: 1, most: 3 };
const FIX = /\b(?:fix\w*|bugs?|crash\w*|wrong|incorrect\w*|regression)\b/i;
const NO_FAULT = /\b(?:typos?|comments?|lint\w*|tests?|docs?|warnings?|format\w*|build|compil\w+|ci|revert)\b/i;

const ticketSchema = z.object({
  id: z.string(),
  package: z.string(),
  release: z.string(),
  ticket: z.string(),
  gold_files: z.array(z.string()),
});

type Release = Pick<z.infer<typeof ticketSchema>, "package" | "release">;

/** The benchmark's own rule, so that the product's idea of a test decides nothing about its score. */
export function isCounted(path: string): boolean {
  const isTest = /(?:^|\/)(?:tests?\/|test_[^/]*$|conftest\.py$)|^testing\/|(?:[._]test|Test)\.\w+$/.test(path);
  return /\.(?:py|c|cc|cpp|cxx|h|hpp|cs|go|java|js|ts|tsx|rs)$/.test(path) && !isTest;
}

async function readTickets(): Promise<z.infer<typeof ticketSchema>[]> {
  const lines = existsSync(TICKETS) ? (await readFile(TICKETS, "utf8")).trim().split("\n") : [];
  return lines.map((line) => ticketSchema.parse(JSON.parse(line)));
}

/** The issues whose fix changed several files, each asked of its release's tag, if this clone is of their project. */
export async function severalFileIssues(repo: string): Promise<Batch[]> {
  const git = (...args: string[]) => execa("git", ["-C", repo, ...args], { reject: false });
  const tags = (await git("tag")).stdout.split("\n");
  const batches: Batch[] = [];
  for (const { id, package: name, release, ticket, gold_files: gold } of await readTickets()) {
    const revision = tags.find((tag) => tag.replace(/^\D+/, "").replace(/\.0(?=\d)/, ".") === release);
    if (gold.length < 2 || !revision || !repo.includes(name)) continue;
    batches.push({ repo, revision, cases: [caseOf(id, ticket, gold)] });
  }
  return batches;
}

/** Undefined if the tickets, which are no part of this repository, are not beside it. */
export async function issueBatches(cache: string, only?: Release): Promise<Batch[] | undefined> {
  if (!existsSync(TICKETS)) return undefined;
  const tickets = (await readTickets()).filter(
    (ticket) => !only || (ticket.package === only.package && ticket.release === only.release),
  );
  const batches: Batch[] = [];
  for (const name of new Set(tickets.map((ticket) => ticket.package))) {
    const own = tickets.filter((ticket) => ticket.package === name);
    const releases = [...new Set(own.map(({ release }) => release))];
    const repo = await releasesOf(name, releases, cache);
    for (const revision of releases) {
      const asked = own.filter(({ release }) => release === revision);
      batches.push({
        repo,
        revision,
        cases: asked.map(({ id, ticket, gold_files }) => caseOf(id, ticket, gold_files)),
      });
    }
  }
  return batches;
}

/** A clone's last fixes, each with its commit message for a ticket, asked of the commit before the first of them. */
export async function historyBatch(repo: string, goldFiles = SMALL_FIX): Promise<Batch> {
  const git = async (...args: string[]): Promise<string> => (await execa("git", ["-C", repo, ...args])).stdout;
  const log = await git(
    "log",
    "-4000",
    "--first-parent",
    "--no-merges",
    "--no-renames",
    "--name-only",
    "--format=%x00%H%x01%B%x01",
  );
  const commits = log
    .split("\0")
    .slice(1)
    .map((entry) => {
      const [id = "", message = "", paths = ""] = entry.split("\x01");
      return caseOf(id, withoutAftermath(message), paths.split("\n").filter(isCounted));
    });
  const fixes = commits.filter((commit) => isFix(commit, goldFiles)).slice(0, FIXES_WANTED);
  const revision = `${fixes.at(-1)?.id ?? "HEAD"}^`;
  const existing = new Set((await git("ls-tree", "-r", "--name-only", revision)).split("\n"));
  return { repo, revision, cases: fixes.filter(({ gold }) => gold.every((path) => existing.has(path))) };
}

function isFix({ query, gold }: Case, { least, most }: typeof SMALL_FIX): boolean {
  return FIX.test(query.title) && !NO_FAULT.test(query.title) && gold.length >= least && gold.length <= most;
}

/** No ticket has a test plan or a sign-off. */
function withoutAftermath(message: string): string {
  return message.split(/^(?:Test Plan|Reviewed By|Pull Request resolved|Signed-off-by|Co-authored-by):/im)[0] ?? "";
}

function caseOf(id: string, ticket: string, gold: readonly string[]): Case {
  const [title = "", ...rest] = ticket.trim().split("\n");
  const heldOut = Number.parseInt(digest(id).slice(0, 8), 16) % 3 === 0;
  return { id, query: { title, text: rest.join("\n") }, gold, heldOut };
}
