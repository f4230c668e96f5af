import { z } from "zod";
import { PermanentError } from "../../base/errors.ts";
import { escapeMarkdown, joinBlocks } from "../../base/markdown/markdown.ts";
import type { ChangeTester, MemberNames } from "../../domain/change-tester.ts";
import type { ExpertMemo, ExpertVerdict, Outcome, Task } from "../../domain/expert.ts";
import { translatorFor } from "../../domain/language.ts";
import type { Snapshot } from "../../domain/workspace.ts";
import { findName } from "../../family/names.ts";
import { readTextIfAny } from "../toolkit/reading-tools.ts";
import { namedMembers } from "./named-members.ts";

const MOST_SIBLINGS_TRIED = 3;

const draftMemoSchema = z.object({
  name: z.string(),
  /** A site is written once its file exists and names the member this often. */
  open: z.array(z.object({ path: z.string(), line: z.string(), mentions: z.int() })),
});
type DraftMemo = z.infer<typeof draftMemoSchema>;

/** Does what can be done with no model: it drafts the member that the ticket names, and leaves the rest open. */
export async function draftWithoutModel({ ticket }: Task, tester: ChangeTester): Promise<Outcome> {
  const t = translatorFor(ticket);
  const reasons: string[] = [];
  for (const names of namedMembers(ticket).slice(0, MOST_SIBLINGS_TRIED)) {
    try {
      return await draftOutcome(tester, names);
    } catch (error) {
      if (!(error instanceof PermanentError)) throw error;
      reasons.push(escapeMarkdown(error.message));
    }
  }
  const lead = t({
    en: "This ticket needs a language model, and none is set up.",
    ko: "이 티켓에는 언어 모델이 필요하지만 설정된 모델이 없습니다.",
  });
  return { status: "declined", report: joinBlocks(lead, ...reasons) };
}

/** Tells which of a draft's sites are still open after people have pushed to it. */
export async function verifyDraft(memo: ExpertMemo, revised: Snapshot): Promise<ExpertVerdict> {
  const { name, open } = draftMemoSchema.parse(memo);
  const left: string[] = [];
  for (const { path, line, mentions } of open) {
    if (((await countMentions(revised, path, name)) ?? -1) < mentions) left.push(line);
  }
  return { problems: [], deviations: [], open: left };
}

async function draftOutcome(tester: ChangeTester, names: MemberNames): Promise<Outcome> {
  const { name } = names;
  const { change, report, open } = await tester.draft(undefined, names);
  if (change.patch === "") return { status: open.length > 0 ? "declined" : "unchanged", report };

  const memo: DraftMemo = { name, open: [] };
  await tester.withWorkspace(change, async (drafted) => {
    for (const site of open) {
      const before = memo.open.findLast(({ path }) => path === site.path)?.mentions;
      const mentions = (before ?? (await countMentions(drafted, site.path, name)) ?? -1) + 1;
      memo.open.push({ ...site, mentions });
    }
  });
  return {
    status: "changed",
    change,
    title: `Add ${name}`,
    alerts: [],
    report,
    open: open.map(({ line }) => line),
    memo,
  };
}

/** Undefined if there is no such file. */
async function countMentions(files: Snapshot, path: string, name: string): Promise<number | undefined> {
  return (await files.bytes(path)) && findName((await readTextIfAny(files, path)) ?? "", name).length;
}
