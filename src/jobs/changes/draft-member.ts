import type { ChangeTester, MemberDraft, MemberNames } from "../../domain/change-tester.ts";
import type { Change } from "../../domain/workspace.ts";
import { draftMember, writeDraft } from "../../family/draft.ts";
import { describeOpenSites, renderDraft } from "../../family/report.ts";
import { historyOf } from "../../family/witnesses.ts";
import type { Repository } from "../../workspace/git/repository.ts";

/** Drafts one more member of a family on top of `start`. Protected files are left alone, as no change may touch them. */
export function draftOnChange(
  tester: ChangeTester,
  { repository, base }: { readonly repository: Repository; readonly base: string },
  start: Change | undefined,
  names: MemberNames,
): Promise<MemberDraft> {
  return tester.withWorkspace(start, async (workspace) => {
    const whole = await draftMember({ files: workspace, history: historyOf(repository, base), ...names });
    const allowed = new Set<string>();
    for (const { path } of [...whole.sites, ...whole.splices]) if (!(await tester.protection(path))) allowed.add(path);
    const sites = whole.sites.filter(({ path }) => allowed.has(path));
    const draft = { ...whole, sites, splices: whole.splices.filter(({ path }) => allowed.has(path)) };
    await writeDraft(workspace, draft);

    const lines = describeOpenSites(draft);
    const open = sites
      .filter(({ state }) => state === "open")
      .map(({ path }, at) => ({ path, line: lines[at] ?? path }));
    return { change: await workspace.change(), report: renderDraft(draft), open };
  });
}
