import { Refusal } from "../../domain/errors.ts";
import type { Model } from "../../domain/model.ts";
import { extendList } from "./guided/list.ts";
import type { Job } from "./guided/site.ts";
import type { Source } from "./sites/source.ts";
import { findUncovered } from "./uncovered.ts";
import { textsOf } from "./variables.ts";

export interface OtherLists {
  readonly member: string;
  readonly lists: readonly OtherList[];
  readonly skipped: number;
}

export interface OtherList {
  readonly path: string;
  readonly line: number;
  readonly named: number;
  readonly fate: "edited" | "declined" | "failed" | "untouched";
}

const MAX_EDITED = 10;

/** Finds the lists of the family that the recipe does not cover and, given a model, lets it add to them. */
export async function handleOtherLists(
  job: Job,
  edited: readonly Source[],
  model: Model | undefined,
): Promise<OtherLists> {
  const { recipe, workspace, family } = job;
  const [member] = recipe.family ? textsOf(job.variables, recipe.family.name) : [];
  if (member === undefined) return { member: "", lists: [], skipped: 0 };
  const search = await findUncovered(workspace, await workspace.original.list(), { family, member, edited });

  const lists: OtherList[] = [];
  // From the bottom up, so that an edit does not move the lists still to come.
  for (const [index, list] of [...search.lists.entries()].reverse()) {
    let fate: OtherList["fate"] = "untouched";
    try {
      if (model && index < MAX_EDITED) fate = (await extendList(job, list, member, model)) ? "edited" : "declined";
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      fate = "failed";
    }
    lists.unshift({ path: list.source.path, line: list.line, named: list.named, fate });
  }
  return { member, lists, skipped: search.skipped };
}
