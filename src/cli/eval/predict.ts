import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { messageOf, PermanentError } from "../../base/errors.ts";
import type { Expert, Outcome } from "../../domain/expert.ts";
import type { Charge, Ledger, Model } from "../../domain/model.ts";
import { type ChangeTesterOptions, withChangeTester } from "../../jobs/changes/change-tester.ts";
import { recordInMemory } from "../../jobs/changes/step-recorder.ts";
import { withRepositoryNotes } from "../../model/repository-notes.ts";
import { withLocalRepository } from "../../workspace/git/local.ts";
import type { Prediction } from "./predictions.ts";
import { type EvalTask, evalTaskToTicket } from "./tasks.ts";

/** What every task of one evaluation run shares. */
export interface EvalSetup extends Pick<ChangeTesterOptions, "commands" | "search" | "secrets"> {
  readonly repos: string;
  readonly expert: Expert;
  readonly modelName: string;
  ledgerFor(task: EvalTask): Ledger;
  modelOn(ledger: Ledger): Model | undefined;
}

/**
 * Runs the coder on one task, and returns its patch and usage. It never throws: an error becomes that task's result.
 */
export async function predictPatch(task: EvalTask, setup: EvalSetup): Promise<Prediction> {
  const started = Date.now();
  const charges: Charge[] = [];
  const result = await runTask(task, setup, recordingCharges(setup.ledgerFor(task), charges))
    .then((outcome) => resultOf(outcome, charges))
    .catch((error: unknown) => ({ model_patch: "", status: "error", report: messageOf(error) }));
  return {
    instance_id: task.instance_id,
    model_name_or_path: setup.modelName,
    ...result,
    calls: charges.length,
    input_tokens: charges.reduce((sum, { inputTokens }) => sum + inputTokens, 0),
    output_tokens: charges.reduce((sum, { outputTokens }) => sum + outputTokens, 0),
    seconds: Math.round((Date.now() - started) / 100) / 10,
  };
}

async function runTask(task: EvalTask, setup: EvalSetup, ledger: Ledger): Promise<Outcome> {
  const clone = findClone(task.repo, setup.repos);
  const model = setup.modelOn(ledger);
  return withLocalRepository(clone, async (repository) => {
    const base = await repository.resolve(task.base_commit);
    if (!base) throw new PermanentError(`${clone} has no commit ${task.base_commit}. Fetch it.`);
    const options = { ...setup, repository, base, protectedPaths: [], once: recordInMemory() };
    return withChangeTester(options, (tester) =>
      repository.withWorkspace(base, (workspace) =>
        setup.expert.work({
          ticket: evalTaskToTicket(task),
          workspace,
          tester,
          model: model && withRepositoryNotes(model, workspace.original),
          download: () => Promise.reject(new PermanentError("A task has no attachments.")),
        }),
      ),
    );
  });
}

function resultOf(outcome: Outcome, charges: readonly Charge[]): Pick<Prediction, "model_patch" | "status" | "report"> {
  const { status, report } = outcome;
  // A wrong key, or a day's cap that other tasks used up, says nothing of what the model can do.
  const wasKeptFromWork = charges.length === 0 || report.includes("caps.day.");
  if (status === "failed" && wasKeptFromWork) return { model_patch: "", status: "error", report };
  const patch = Buffer.from(outcome.status === "changed" ? outcome.change.patch : "", "base64");
  if (isUtf8(patch)) return { model_patch: patch.toString(), status, report };
  return { model_patch: "", status: "failed", report: "The patch is not UTF-8, which a prediction cannot hold." };
}

function findClone(repo: string, repos: string): string {
  const folders = [repo.replace("/", "__"), repo, basename(repo)].map((name) => join(repos, name));
  const clone = folders.find((folder) => [".git", "HEAD"].some((mark) => existsSync(join(folder, mark))));
  if (!clone) throw new PermanentError(`There is no clone of ${repo}. Put one at ${folders[0]}.`);
  return clone;
}

/** Wraps a ledger so that the charge for each finished call is also appended to `charges`. */
function recordingCharges(ledger: Ledger, charges: Charge[]): Ledger {
  return {
    ...ledger,
    async reserve(call, allow) {
      const reservation = await ledger.reserve(call, allow);
      if (!reservation) return undefined;
      return {
        ...reservation,
        settle(charge, reply) {
          charges.push(charge);
          return reservation.settle(charge, reply);
        },
      };
    },
  };
}
