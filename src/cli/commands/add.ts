import { PermanentError, TransientError } from "../../base/errors.ts";
import { escapeMarkdown } from "../../base/markdown/markdown.ts";
import { draftMember, type Site, writeDraft } from "../../family/draft.ts";
import { nameWords } from "../../family/names.ts";
import { renderDraft } from "../../family/report.ts";
import { historyOf } from "../../family/witnesses.ts";
import { jobBranchName } from "../../jobs/changes/naming.ts";
import { policySchema } from "../../jobs/policy.ts";
import { withLocalRepository } from "../../workspace/git/local.ts";
import type { LocalRepository } from "../../workspace/git/repository.ts";
import { printNotice, printResult } from "../terminal.ts";

interface AddOptions {
  readonly repo: string;
  readonly like: string;
  readonly json?: boolean;
}

interface AddResult {
  readonly status: "changed" | "partial" | "unchanged" | "failed";
  readonly branch: string | null;
  readonly report: string;
  readonly sites: readonly Pick<Site, "path" | "line" | "state">[];
}

/** `aea add` drafts one more of a kind, commits what it could write to a new branch, and prints the report. */
export async function addCommand(name: string, options: AddOptions): Promise<void> {
  const result = await withLocalRepository(options.repo, (repository) => add(repository, name, options.like)).catch(
    (error: unknown): AddResult => {
      if (!options.json || !(error instanceof PermanentError || error instanceof TransientError)) throw error;
      printNotice(error.message);
      return { status: "failed", branch: null, report: escapeMarkdown(error.message), sites: [] };
    },
  );
  printResult(options, result, result.report);
  if (result.status === "failed") process.exitCode = 1;
  if (options.json || !result.branch) return;
  const next = result.status === "partial" ? "It is partial: write the open sites" : "It has not been built";
  console.error(`\nThe draft is on the branch ${result.branch}. ${next}. Then run aea check.`);
}

async function add(repository: LocalRepository, name: string, sibling: string): Promise<AddResult> {
  const base = await repository.resolve("HEAD");
  if (!base) throw new PermanentError("The repository has no commit.");
  const draft = await draftMember({
    files: repository.snapshot(base),
    history: historyOf(repository, base),
    name,
    sibling,
  });
  const sites = draft.sites.map(({ path, line, state }) => ({ path, line, state }));
  const status = sites.some(({ state }) => state === "open") ? "partial" : sites.length > 0 ? "changed" : "unchanged";
  const report = renderDraft(draft);
  if (draft.splices.length === 0) return { status, branch: null, report, sites };

  const change = await repository.withWorkspace(base, async (workspace) => {
    await writeDraft(workspace, draft);
    return workspace.change();
  });
  const { git } = policySchema.parse({});
  const commit = await repository.commit({
    tree: await repository.treeOf(change),
    parents: [base],
    message: `Add ${name}`,
    author: (await repository.identity()) ?? git.author,
  });
  for (let number = 1; ; number++) {
    const branch = jobBranchName(git.branchPrefix, `add-${nameWords(name.toLowerCase()).join("-")}`, number);
    if (await repository.createBranch(branch, commit)) return { status, branch, report, sites };
  }
}
