import { z } from "zod";
import { PermanentError } from "../../base/errors.ts";
import type { ChangeValidation, CommandWorkspace, FileDiff, GateFault } from "../../domain/change-tester.ts";
import type { Change } from "../../domain/workspace.ts";
import { canRunCommands, type Implementation, implementationTools, implementationVariables } from "./implementation.ts";
import type { BugProof, Reproduction } from "./reproduce.ts";
import { addedPassages, findAlteredTests, isTestFile } from "./test-files.ts";

const MAX_TURNS = 40;
export const MAX_CANDIDATE_RETRIES = 3;
/**
 * The longest title that is accepted. The prompt asks for less, but a title that is a little long is not worth another
 * call.
 */
const LONGEST_TITLE = 100;

const accountSchema = z.object({
  result: z.enum(["done", "not-needed", "test-is-wrong", "stuck"]),
  title: z.string().trim().max(LONGEST_TITLE),
  summary: z.string().trim().min(1),
  changes: z.array(z.string()),
  unchecked: z.array(z.string()),
});
/** What the model says of its work. */
export type ChangeAccount = z.infer<typeof accountSchema>;

interface Tried {
  readonly change: Change;
  readonly files: readonly FileDiff[];
}

export type PassedCandidate = Tried & {
  readonly end: "passed";
  readonly account: ChangeAccount;
  readonly weakenedTests: readonly string[];
};

/**
 * A candidate that did not pass. `why` is the model's reason, or for `refused` ours. `faults` are those of the last
 * change that was checked.
 */
export type DroppedCandidate = Tried & {
  readonly end: Exclude<ChangeAccount["result"], "done"> | "failing" | "refused";
  readonly why: string;
  readonly faults: readonly GateFault[];
};

export type PatchCandidate = PassedCandidate | DroppedCandidate;

interface Round {
  readonly variant: number;
  readonly reproduction: Reproduction | undefined;
  readonly retry: number;
  readonly faults: readonly GateFault[];
  /** What the model said of the try that failed. */
  readonly said: string;
}

/**
 * Has the model write one patch, in a workspace of its own. Failed checks go back to the model, at most three times.
 */
export function makeCandidate(
  implementation: Implementation,
  reproduction: Reproduction | undefined,
  variant: number,
): Promise<PatchCandidate> {
  const { proof, change: start } =
    reproduction && "proof" in reproduction ? reproduction : { proof: undefined, change: implementation.start };
  return implementation.workshop.withWorkspace(start, async (workspace): Promise<PatchCandidate> => {
    const tried = async (): Promise<Tried> => {
      const change = await workspace.change();
      return { change, files: await implementation.workshop.diff(change) };
    };
    let round: Round = { variant, reproduction, retry: 0, faults: [], said: "" };
    try {
      while (round.retry <= MAX_CANDIDATE_RETRIES) {
        const account = await askForChange(implementation, workspace, round, { proof, start });
        const made = await tried();
        if (account.result !== "done")
          return { ...made, end: account.result, why: account.summary, faults: round.faults };
        const { faults, weakenedTests } = await checkCandidate(implementation, made, proof);
        if (faults.length === 0) return { ...made, end: "passed", account, weakenedTests };
        round = { ...round, retry: round.retry + 1, faults, said: account.summary };
      }
      return { ...(await tried()), end: "failing", why: round.said, faults: round.faults };
    } catch (error) {
      if (error instanceof PermanentError)
        return { ...(await tried()), end: "refused", why: error.message, faults: round.faults };
      throw error;
    }
  });
}

async function askForChange(
  implementation: Implementation,
  workspace: CommandWorkspace,
  { variant, reproduction, ...failure }: Round,
  { proof, start }: { proof: BugProof | undefined; start: Change | undefined },
): Promise<ChangeAccount> {
  const locked = proof?.files.map(({ path }) => path).filter(isTestFile) ?? [];
  const variables = {
    ...(await implementationVariables(implementation, workspace)),
    ...failure,
    mostRetries: MAX_CANDIDATE_RETRIES,
    canRun: canRunCommands(implementation),
    isFollowUp: implementation.start !== undefined,
    proof: proof ?? false,
    notReproduced: reproduction && "notReproduced" in reproduction ? reproduction.notReproduced : "",
  };
  const tools = implementationTools(implementation, workspace, (path) =>
    locked.includes(path) ? `${path} holds the test that shows the bug, so the fix may not alter it.` : undefined,
  );

  async function check({ result, title, summary, changes, unchecked }: ChangeAccount): Promise<string | undefined> {
    if (result === "test-is-wrong" && !proof) return 'No test was written for you, so "test-is-wrong" does not apply.';
    if (result === "not-needed" && proof)
      return "The test shows the bug, so a fix is needed, unless the test is wrong.";
    if (result === "done" && (title === "" || changes.length === 0)) return "Give a title, and say what you changed.";
    if (result === "done" && ["", start?.patch].includes((await workspace.change()).patch)) {
      return "You have changed no file. Make the change with the tools, then answer.";
    }
    return implementation.privacy.complaint([title, summary, ...changes, ...unchecked]);
  }
  return implementation.model.ask({
    prompt: "coder-change",
    variables,
    schema: accountSchema,
    check,
    tools,
    variant,
    maxTurns: MAX_TURNS,
  });
}

/**
 * Checks a candidate, the cheap checks first: private wording, the bug's test, and then the gate and the repository's
 * checks.
 */
async function checkCandidate(
  { workshop: tester, privacy }: Implementation,
  { change, files }: Tried,
  proof: BugProof | undefined,
): Promise<ChangeValidation> {
  const failed = (fault: GateFault): ChangeValidation => ({ faults: [fault], weakenedTests: [] });
  // The tools see one edit at a time, and a passage can be put together from several.
  const copied = privacy.complaint(files.flatMap(({ diff }) => addedPassages(diff)));
  if (copied) return failed({ name: "Private background", detail: copied });
  if (proof) {
    const name = "The bug's test";
    const altered = findAlteredTests(files, proof.files);
    if (altered.length > 0) return failed({ name, detail: `The fix alters it, in ${altered.join(", ")}.` });
    const { ok, output, problem } = await tester.run(change, proof.command);
    if (!ok) return failed({ name, detail: `"${proof.command}" still fails. ${problem ?? ""}`.trim(), output });
  }
  return tester.validate(change);
}
