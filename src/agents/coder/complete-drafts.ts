import { z } from "zod";
import { joinBlocks } from "../../base/markdown/markdown.ts";
import type { ChangedOutcome, Expert, ExpertVerdict, Task } from "../../domain/expert.ts";
import { translatorFor } from "../../domain/language.ts";
import type { Snapshot } from "../../domain/workspace.ts";

const completedMemo = z.object({ completedByCoder: z.literal(true) });

/**
 * Lets an expert share its tickets with the coder. Where the expert leaves sites open and there is a model, the coder
 * writes them, and the expert's `verify` judges the result. The expert's memo must be an object.
 */
export function withDraftsCompleted(expert: Expert, coder: Expert): Expert {
  const { verify } = expert;
  if (!verify) return expert;
  return {
    ...expert,
    // Making the change again on a newer base would lose the coder's part.
    offers: (service, { memo }) => service === "verify" || !completedMemo.safeParse(memo).success,
    async work(task) {
      const made = await expert.work(task);
      if (made.status !== "changed" || !made.open?.length || !task.model || !task.tester) return made;
      const judge = (revised: Snapshot): Promise<ExpertVerdict> =>
        verify(made.memo, { base: task.workspace.original, revised });
      const draft = { change: made.change, open: made.open, verify: judge };
      const completed = await coder.work({ ...task, draft, earlier: undefined, triage: undefined });
      if (completed.status === "needs-approval") return completed;
      if (completed.status !== "changed") return withoutCoder(task, made, completed.report);
      return {
        ...made,
        change: completed.change,
        numbersTraced: false,
        open: (await task.tester.withWorkspace(completed.change, judge)).open,
        alerts: [...made.alerts, ...completed.alerts],
        report: joinBlocks(made.report, completed.report),
        memo: { ...(made.memo as object), completedByCoder: true },
        // Where this role has no sandbox, delivery is the first to build the coder's part.
        fallback: withoutCoder(task, made),
      };
    },
  };
}

/** The draft as it goes to a person. Its report ends with the reason. */
function withoutCoder({ ticket }: Task, draft: ChangedOutcome, reason?: string): ChangedOutcome {
  const heading = translatorFor(ticket)({
    en: "Why the model left these sites open",
    ko: "모델이 남은 곳을 작성하지 못한 이유",
  });
  return { ...draft, report: joinBlocks(draft.report, `## ${heading}`, reason) };
}
