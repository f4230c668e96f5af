import { digest } from "../../domain/digest.ts";
import type { Verdict } from "../../domain/expert.ts";
import { blocks, bullets, type Markdown } from "../../domain/markdown.ts";
import { runGate } from "../../workspace/gate/gate.ts";
import { checksTable } from "../../workspace/gate/report.ts";
import { type Made, verify } from "../ask-expert.ts";
import { gateSchema, type Work } from "../job.ts";
import { servedFor } from "../site.ts";
import type { Turn } from "../turn.ts";
import type { Branch } from "./branch.ts";

export interface Candidate {
  readonly tree: string;
  readonly made: Made;
  /** The commit that the gate compares the tree with: what it holds already is not ours to answer for. */
  readonly from: string;
  /** The newest commit of the base that the tree holds. */
  readonly fork: string;
  /** Who is named if a value comes to differ from the ticket. */
  readonly askedBy: (deviation: Verdict["deviations"][number]) => readonly string[];
}

export type Findings = Pick<Work, "gate" | "made" | "problems" | "deviations">;

export type Judgement =
  { readonly passed: true; readonly findings: Findings } | { readonly passed: false; readonly why: Markdown };

/** Every tree passes here before it is pushed, whoever wrote it: the gate, then the expert's own invariants. */
export async function judge(turn: Turn, { mirror, baseHead }: Branch, candidate: Candidate): Promise<Judgement> {
  const { site, job } = turn;
  const { tree, made, from, fork, askedBy } = candidate;
  const input = { base: from, tree, settingsFrom: baseHead };
  const policy = { protectedPaths: servedFor(site, job).protectedPaths };
  const gate = await site.store.steps.once(job.id, `gate:${digest([input, job.retry.count])}`, gateSchema, () =>
    runGate({ ...input, repository: mirror, policy, commands: site.commands, secrets: site.secrets }),
  );
  if (!gate.passed) return { passed: false, why: blocks("The change did not pass its checks.", checksTable(gate)) };

  const verdict = await verify(turn, made, await mirror.changeBetween(fork, tree));
  const broken = verdict.problems.filter((problem) => !job.work?.problems.includes(problem));
  if (broken.length > 0) {
    return { passed: false, why: blocks("The change would leave the code inconsistent.", bullets(broken)) };
  }
  return { passed: true, findings: { gate, made: made.step, ...attributed(verdict, job.work, askedBy) } };
}

/** A deviation that was there before keeps the names that it had. */
export function attributed(
  { problems, deviations }: Verdict,
  before: Work | undefined,
  askedBy: Candidate["askedBy"],
): Pick<Work, "problems" | "deviations"> {
  return {
    problems,
    deviations: deviations.map((now) => {
      const earlier = before?.deviations.find(
        ({ subject, inCode }) => subject === now.subject && inCode === now.inCode,
      );
      return { ...now, askedBy: earlier?.askedBy ?? askedBy(now) };
    }),
  };
}
