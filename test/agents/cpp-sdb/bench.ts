import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { generateLegacyRepo } from "../../../examples/legacy/generate.ts";
import { cppSdb } from "../../../src/agents/cpp-sdb/expert.ts";
import { readMemo } from "../../../src/agents/cpp-sdb/memo.ts";
import { planRecipe } from "../../../src/agents/cpp-sdb/plan.ts";
import { folderOnDisk, loadRecipe } from "../../../src/agents/cpp-sdb/recipe/load.ts";
import { Refusal } from "../../../src/domain/errors.ts";
import type { Changed, Outcome } from "../../../src/domain/expert.ts";
import type { Model } from "../../../src/domain/model.ts";
import type { Ticket } from "../../../src/domain/ticket.ts";
import type { Snapshot } from "../../../src/domain/workspace.ts";
import { renderPrompt } from "../../../src/model/prompts.ts";
import { withLocalRepository } from "../../../src/workspace/git/local.ts";
import { scratch } from "../../support/scratch.ts";

export const GUIDES = fileURLToPath(new URL("../../../guides", import.meta.url));
export const expert = cppSdb({ guides: GUIDES });

export const DEFS = "src/wg_db/DBCodeDef.h";
export const DB = "src/wg_db/MatlDB.cpp";
export const LIB = "src/wg_db/DBLib.cpp";
export const DESIGN = "src/wg_dgn/DgnDataCtrl.cpp";
export const IDS = "src/wg_res/resource.h";
export const RC = "src/wg_res/wg_res.rc";

/** By path; `*` is every file. */
export type Edits = Record<string, (text: string) => string>;

export function ticketOf(markdown: string): Ticket {
  const [first = "", ...rest] = markdown.split("\n");
  const summary = first.replace(/^# (\S+: )?/, "");
  const empty = { earlierDescriptions: [], labels: [], comments: [], attachments: [] };
  return { key: "MAT-1", project: "MAT", summary, description: rest.join("\n"), ...empty };
}

export function exampleTicket(name: string) {
  return readFileSync(new URL(`../../../examples/tickets/${name}.md`, import.meta.url), "utf8");
}

export async function smallLegacyRepo() {
  const dir = scratch();
  await generateLegacyRepo(dir, { scale: 0.2 });
  return dir;
}

/** A copy of the shipped guides with some files changed, or removed where the edit is null. */
export function guidesWith(edits: Record<string, ((text: string) => string) | null>) {
  const dir = scratch();
  cpSync(GUIDES, dir, { recursive: true });
  for (const [file, edit] of Object.entries(edits)) {
    const path = join(dir, "steel", file);
    if (edit) writeFileSync(path, edit(readFileSync(path, "utf8")));
    else rmSync(path);
  }
  return dir;
}

export function steelTemplates() {
  return readdirSync(join(GUIDES, "steel")).filter((file) => file.endsWith(".liquid"));
}

export function edited(files: Snapshot, edits: Edits): Snapshot {
  return {
    list: () => files.list(),
    bytes: (path) => files.bytes(path),
    async read(path) {
      const read = await files.read(path);
      const text = read && (edits[path] ?? edits["*"])?.(read.text);
      if (edits[path] && text === read?.text) throw new Error(`The edit of ${path} changes nothing.`);
      return read && { ...read, text: text ?? read.text };
    },
  };
}

/** Commits edits on top of `main`, without moving it. They see each byte of a CP949 file as one character. */
export function commitEdits(dir: string, edits: Edits) {
  return withLocalRepository(dir, async (repository) => {
    const parent = (await repository.resolve("main")) ?? "";
    const files = Object.entries(edits).map(async ([path, edit]) => {
      const encoding = path.endsWith(".rc") ? "utf16le" : "latin1";
      const before = Buffer.from((await repository.snapshot(parent).bytes(path)) ?? []).toString(encoding);
      if (edit(before) === before) throw new Error(`The edit of ${path} changes nothing.`);
      return { path, content: { mode: "100644", blob: Buffer.from(edit(before), encoding) } };
    });
    const tree = await repository.editTree(parent, await Promise.all(files));
    return repository.commit({
      tree,
      parents: [parent],
      message: "Edit",
      author: { name: "M", email: "m@example.com" },
    });
  });
}

export async function work(
  dir: string,
  ticket: string,
  options: { edits?: Edits; model?: Model; guides?: string } = {},
) {
  const revision = options.edits ? await commitEdits(dir, options.edits) : "main";
  const task = { ticket: ticketOf(ticket), model: options.model, download: () => Promise.reject(new Error("None")) };
  const worker = options.guides ? cppSdb({ guides: options.guides }) : expert;
  return withLocalRepository(dir, async (repository) =>
    repository.withWorkspace((await repository.resolve(revision)) ?? "", (workspace) =>
      worker.work({ ...task, workspace }),
    ),
  );
}

export function changed(outcome: Outcome): Changed {
  if (outcome.status !== "changed") throw new Error(`${outcome.status}: ${outcome.report}`);
  return outcome;
}

export function textAfter(dir: string, outcome: Outcome, path: string) {
  return withLocalRepository(dir, async (repository) => {
    const read = await repository.snapshot(await repository.treeOf(changed(outcome).change)).read(path);
    return read?.text.replaceAll("\r\n", "\n") ?? "";
  });
}

export function replaceLast(text: string, old: string, fresh: string) {
  const at = text.lastIndexOf(old);
  return at < 0 ? text : text.slice(0, at) + fresh + text.slice(at + old.length);
}

export interface Asked {
  readonly prompt: string;
  readonly variables: Record<string, string>;
  /** What the check said of the earlier answers. */
  readonly complaints: string[];
}

/** Repairs as the real client does: at most twice. */
export function scriptedModel(answer: (asked: Asked) => object[]) {
  const calls: (Asked & { size: number })[] = [];
  const model: Model = {
    async ask({ prompt, variables, schema, check }) {
      const { instructions, material } = await renderPrompt(GUIDES, prompt, variables);
      const asked = { prompt, variables: variables as Record<string, string>, complaints: [] as string[] };
      calls.push({ ...asked, size: instructions.length + material.length });
      while (asked.complaints.length < 3) {
        const given = schema.parse({ modifications: answer(asked) });
        const complaint = await check?.(given);
        if (!complaint) return given;
        asked.complaints.push(complaint);
      }
      throw new Refusal(`The model gave no usable answer: ${asked.complaints.at(-1)}`);
    },
  };
  return { model, calls };
}

/** An insertion after the line that the task names, quoted from the excerpt. */
export function insertion({ variables }: Asked, content: string, shift = 0) {
  const asked = Number(/line (\d+)/.exec(variables.task ?? "")?.[1]) + shift;
  const lines = [...(variables.excerpt ?? "").matchAll(/^(\d+)\| (.*\S.*)$/gm)];
  const [, line, quoted] = lines.findLast((each) => Number(each[1]) <= asked) ?? [];
  return {
    path: variables.path,
    action: "insert",
    old_content: quoted,
    line_start: Number(line),
    new_content: content,
  };
}

/** What a good model would write for each guide: the same as the site's template. */
export async function draftsByGuide(dir: string, { change, memo }: Changed) {
  const recipe = await loadRecipe("steel", folderOnDisk(join(GUIDES, "steel")));
  const { sites } = await withLocalRepository(dir, (repository) =>
    planRecipe(recipe, repository.snapshot(change.base), readMemo(memo).specification),
  );
  const drafts = new Map(sites.map((each) => [each.site.guide.trim(), each.found ? each.draft?.text : undefined]));
  return ({ variables }: Asked) => drafts.get(variables.guide ?? "") ?? "";
}
