import type { ChangedOutcome, Outcome } from "../../domain/expert.ts";
import { answerQuestion } from "./answer.ts";
import { footprintBeyondDraft, reasonsToApproveChange } from "./approval.ts";
import type { ConversationSetup } from "./conversation.ts";
import { type ChangeMemo, planMemo, readChangeMemo, ticketPartDigests } from "./memo.ts";
import { pickCandidate } from "./pick-candidate.ts";
import { type Candidate, hasPassed } from "./progress.ts";
import { joinDiffs } from "./prompt-material.ts";
import { outgrownReport, planApprovalReport } from "./reports/approval.ts";
import { coderAlerts, coderChangeReport } from "./reports/change.ts";
import { coderFailureReport, coderQuestionsReport, declinedReport, unneededReport } from "./reports/no-change.ts";
import type { BugProof } from "./reproduce.ts";
import { findAlteredTests } from "./test-files.ts";

/** Turns the ends of the conversation into one outcome: the best change that passed, or else why there is none. */
export async function outcomeOf(setup: ConversationSetup, candidates: readonly Candidate[]): Promise<Outcome> {
  const { task, t, settings, approved } = setup;
  const passed = candidates.filter(hasPassed);
  const choice = await pickCandidate(setup, passed);
  if (!choice) return outcomeWithoutChange(setup, candidates);

  const { chosen } = choice;
  const { account, planned } = chosen.ending;
  const proof = chosen.reproduction?.proof ?? (await earlierProof(setup, chosen));
  const story = { ...choice, proof, made: candidates.length, passed: passed.length };
  const made: ChangedOutcome = {
    status: "changed",
    change: chosen.change,
    title: account.title.replace(/\s+/g, " ").replace(`${task.ticket.key}: `, ""),
    alerts: coderAlerts(setup, story),
    report: coderChangeReport(setup, story),
    memo: { seen: ticketPartDigests(task.ticket), proof } satisfies ChangeMemo,
  };

  const { plan, footprint } = planned;
  const actual = await footprintBeyondDraft(setup, chosen.change);
  const reasons = await reasonsToApproveChange(settings.approval, { planned: footprint, actual, approved });
  if (reasons.length === 0) return made;
  return {
    status: "needs-approval",
    report: outgrownReport(t, { plan, reasons, files: chosen.files, made }),
    memo: { ...planMemo(setup, chosen, { plan, footprint: actual }), held: made },
  };
}

/** Returns the open pull request's proof, if its test is untouched and still passes. */
async function earlierProof(
  { task, tester, canRun }: ConversationSetup,
  { change, files }: Candidate,
): Promise<BugProof | undefined> {
  const { proof } = readChangeMemo(task.earlier?.memo);
  if (!proof || !canRun || findAlteredTests(files, proof.files).length > 0) return undefined;
  return (await tester.run(change, proof.command)).ok ? proof : undefined;
}

async function outcomeWithoutChange(setup: ConversationSetup, candidates: readonly Candidate[]): Promise<Outcome> {
  const { task, t } = setup;
  // A candidate that tried tells more than one that found nothing to do.
  const shown =
    candidates.find(({ failures }) => failures.length > 0) ??
    candidates.find(({ ending }) => ending.kind !== "stopped" || ending.reason !== "already-done") ??
    candidates[0];
  if (!shown) throw new Error("The conversation ended with no candidate.");
  const { ending } = shown;
  if (ending.kind === "needs-approval") {
    const report = planApprovalReport(t, ending.planned, ending.reasons);
    return { status: "needs-approval", report, memo: planMemo(setup, shown, ending.planned) };
  }
  if (ending.kind !== "stopped" || ending.reason === "stuck") {
    const attempt = joinDiffs(shown.files) || undefined;
    return { status: "failed", report: coderFailureReport(setup, shown, candidates.length), attempt };
  }
  const { reason, why, questions } = ending;
  if (reason === "unclear") return { status: "needs-answer", report: coderQuestionsReport(t, why, questions) };
  if (reason === "needs-a-person") return { status: "declined", report: declinedReport(t, why) };
  if (task.earlier) return task.earlier;
  return reason === "already-done" ? { status: "unchanged", report: unneededReport(t, why) } : answerQuestion(setup);
}
