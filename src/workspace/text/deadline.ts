import { type Context, createContext, runInContext } from "node:vm";
import { Refusal } from "../../domain/errors.ts";

const DEADLINE_SECONDS = 2;

/** Unlike other refusals, this one is not collected with the rest: each further one would cost as long again. */
export class Overrun extends Refusal {}

let context: Context | undefined;

/**
 * For work on a repository's own patterns and templates, which must not stall the service. Only `vm` can stop a
 * regular expression. Each call starts a thread, so put a loop inside it and not around it.
 */
export function withinDeadline<T>(work: () => T, culprit: () => string): T {
  context ??= createContext();
  context.work = work;
  try {
    return runInContext("work()", context, { timeout: DEADLINE_SECONDS * 1000 });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new Overrun(`${culprit()} takes more than ${DEADLINE_SECONDS} seconds. Simplify it.`);
  } finally {
    context.work = undefined;
  }
}
