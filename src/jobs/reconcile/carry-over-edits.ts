import { type Markdown, markdownLink } from "../../base/markdown/markdown.ts";
import { translatorIn } from "../../domain/language.ts";
import type { Mirror } from "../../workspace/git/repository.ts";
import { type RecordedChange, readRecordedChange } from "../changes/ask-expert.ts";
import { replaceChange } from "../changes/replace-change.ts";
import { requireJobField } from "../job.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";
import { findPredecessor } from "./predecessor.ts";
import { findStrayCommits } from "./stray-commits.ts";

/**
 * Builds the first tree of an attempt that replaces a branch with stray commits: the new change, with what reviews and
 * people did to the old one. Where that cannot be carried over, `lost` says so. Returns undefined for any other job.
 */
export async function carryOverEdits(
  leased: LeasedJob,
  mirror: Mirror,
  made: RecordedChange,
): Promise<{ tree: string } | { lost: Markdown } | undefined> {
  const { predecessor, language } = leased.job;
  const old = predecessor?.strays ? await findPredecessor(leased.services, leased.job) : undefined;
  if (!old?.pull) return undefined;
  const name = markdownLink(`#${old.pull.number}`, old.pull.url);
  const lost = translatorIn(language)({
    en: `**Later edits to ${name} are not in this.** They could not be carried over to the new base.`,
    ko: `**${name}의 이후 수정은 포함되지 않았습니다.** 새 베이스로 옮길 수 없었습니다.`,
  });
  if (!old.work) return { lost };
  const [pushed] = await mirror.fetch([requireJobField(old, "branch")]);
  const head = pushed ?? (await mirror.resolve(old.work.head));
  if (head === old.work.commits[0]) return undefined;
  if (!head) return { lost };

  const { base } = made.outcome.change;
  const strays = findStrayCommits(old, await mirror.log(base, head));
  // The newest commit that the old branch took from any base. All that it holds is left behind.
  const fork = strays.at(-1)?.id ?? (await mirror.mergeBase(head, base));
  if (!fork) return { lost };
  const rest = await mirror.log(fork, head);
  if (rest.some(({ id }) => strays.some((stray) => stray.id === id))) return { lost };
  const before = await readRecordedChange({ ...leased, job: old }, old.work.made);
  if (!(await mirror.resolve(before.outcome.change.base))) return { lost };
  const merged = await replaceChange(leased, { mirror, head, fork }, before, made);
  return "tree" in merged ? merged : { lost };
}
