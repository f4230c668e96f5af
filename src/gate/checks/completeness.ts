import type { Snapshot } from "../../domain/workspace.ts";
import { findOmissions, type Omission } from "../../family/completeness.ts";
import { type History, historyOf } from "../../family/witnesses.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import type { FileDifference } from "../difference.ts";
import { checkFromAlerts, type GateCheck } from "../result.ts";
import { isInTests } from "./test-statements.ts";

/** Points out the lists that lack a member which the change adds to their family. It never fails. */
export async function noteOmissions(
  files: readonly FileDifference[],
  after: Snapshot,
  repository: Repository,
  base: string,
): Promise<GateCheck | undefined> {
  const omissions = await findOmissionsOutsideTests(files, after, historyOf(repository, base));
  return checkFromAlerts("Completeness", omissions.map(describeOmission));
}

/** Tests list the members that they happen to need, so they are left out. */
export function findOmissionsOutsideTests(
  files: readonly FileDifference[],
  after: Snapshot,
  history: History,
): Promise<Omission[]> {
  const edited = files.filter(({ path, oldText, newText }) => oldText && newText && !isInTests(path));
  const list = async (): Promise<string[]> => (await after.list()).filter((path) => !isInTests(path));
  return findOmissions(edited, { ...after, list }, history);
}

function describeOmission({ name, list, held, others }: Omission): string {
  const [first = list.own] = list.entries;
  const share = held === others ? `all ${others}` : `${held} of the ${others}`;
  return `${name} may be missing from the list at ${list.source.path}:${first.line + 1}, which has ${share} others of its kind, such as ${list.own.name}.`;
}
