import { bulletList, escapeMarkdown, inlineCode, joinBlocks } from "../../base/markdown/markdown.ts";
import { translatorIn } from "../../domain/language.ts";
import type { LoggedCommit } from "../../workspace/git/repository.ts";
import { type Job, requireJobField } from "../job.ts";
import { giveUpJob } from "../lifecycle/job-errors.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";
import { configuredRepoOf } from "../services.ts";
import { isJobCommit } from "./commit-trailer.ts";

const MOST_LISTED = 5;

/**
 * Returns the stray commits among `ahead`, which is what the branch has and its base lacks, oldest first. A stray came
 * to the branch from a base, and so is neither this ticket's change nor a person's work on it. A merge would put it
 * into a base that was purged of it, or that never had it.
 */
export function findStrayCommits(
  job: Pick<Job, "id" | "adopted" | "fork" | "base" | "earlierBases">,
  ahead: readonly LoggedCommit[],
): LoggedCommit[] {
  const bases = [job.base ?? "", ...(job.earlierBases ?? [])];
  const fromBase = new Set(job.fork === undefined ? [] : [job.fork]);
  const first = ahead.find((commit) => isJobCommit(job, commit));
  for (const parent of first?.parents.slice(0, 1) ?? []) fromBase.add(parent);
  for (const commit of ahead) {
    if (isJobCommit(job, commit) || bases.some((base) => mergesBranch(commit, base))) {
      for (const parent of commit.parents.slice(1)) fromBase.add(parent);
    }
  }
  // A base that has taken in some of the branch's own commits, and dropped them again, does not make strays of them.
  const own = new Set<string>();
  for (const commit of ahead)
    if (isJobCommit(job, commit) || commit.parents.some((id) => own.has(id))) own.add(commit.id);
  for (const { id, parents } of ahead.toReversed()) {
    if (fromBase.has(id)) for (const parent of parents) fromBase.add(parent);
  }
  return ahead.filter(({ id }) => fromBase.has(id) && !own.has(id));
}

/**
 * Whether a commit's message says that it merges this branch in. Git and every forge's "Update branch" name the branch
 * that they merge in, before the one that they merge into.
 */
function mergesBranch({ message }: LoggedCommit, branch: string): boolean {
  const [source = ""] = message.split(/\n| into /, 1);
  return source.split(/[\s'"]+/).some((word) => word === branch || word.endsWith(`/${branch}`));
}

/**
 * Makes the pull request a draft and stops the job, because its branch has stray commits. AEA never forces a push, so
 * it cannot take them off.
 */
export async function handOverStrays(leased: LeasedJob, strays: readonly LoggedCommit[]): Promise<void> {
  const { services, job } = leased;
  const t = translatorIn(job.language);
  const base = inlineCode(requireJobField(job, "base"));
  const listed = strays.slice(-MOST_LISTED).map(({ id }) => escapeMarkdown(id.slice(0, 12)));
  const why = joinBlocks(
    t({
      en: `**Do not merge this.** The branch holds ${strays.length === 1 ? "a commit" : `${strays.length} commits`} from its earlier base that ${base} does not have, and a merge would bring that in:`,
      ko: `**병합하지 마세요.** 이전 베이스에서 온 커밋 ${strays.length}개가 브랜치에 있지만 ${base}에는 없습니다. 병합하면 함께 들어갑니다.`,
    }),
    bulletList(listed),
    t({
      en: `For a clean branch on ${base} with only this ticket's change, close the pull request and comment \`@aea retry\`. Or rebase the branch yourself, and then retry.`,
      ko: `이 티켓의 변경만 담은 새 브랜치를 ${base}에서 만들려면 풀 리퀘스트를 닫고 \`@aea retry\`라고 댓글을 남기세요. 직접 리베이스한 뒤 다시 시도해도 됩니다.`,
    }),
  );
  if (job.state === "paused" && job.note === why) return;
  const { number } = requireJobField(job, "pull");
  await leased.update({ fork: strays.at(-1)?.id, shown: { ...job.shown, draft: true, blocked: true } });
  await leased.write(() => configuredRepoOf(services, job).forge.updatePull(number, { ready: false }));
  if (job.state === "paused") await leased.update({ note: why, withdrawn: false });
  else await giveUpJob(leased, why);
}
