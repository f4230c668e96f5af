import { Refusal } from "../../../domain/errors.ts";
import type { Model } from "../../../domain/model.ts";
import type { Modification } from "../../../domain/workspace.ts";
import { endOfLine } from "../../../workspace/text/lines.ts";
import type { UncoveredList } from "../uncovered.ts";
import { askForEdit, quotedBy } from "./ask.ts";
import { excerptOf, valuesFor } from "./context.ts";
import type { Job } from "./site.ts";

/** Lets the model add the new member to a list that has no guide. False if it leaves the list as it is. */
export async function extendList(job: Job, list: UncoveredList, member: string, model: Model): Promise<boolean> {
  const variables = {
    member,
    path: list.source.path,
    description: job.recipe.description,
    values: valuesFor(job.recipe, undefined, job.variables),
    excerpt: excerptOf(list.source, list.surroundings),
  };
  let isEdited = false;
  await askForEdit(model, { prompt: "extend-list", variables }, async (modifications) => {
    if (modifications.length === 0) return;
    if (!modifications.some((each) => tokensOf(each.new_content).includes(member)))
      throw new Refusal(`Name ${member}.`);
    await job.workspace.apply(modifications.map((modification) => confinedTo(list, modification)));
    isEdited = true;
  });
  return isEdited;
}

function confinedTo({ source, surroundings }: UncoveredList, modification: Modification): Modification {
  const match = quotedBy(modification, source);
  if (match.start < surroundings.start || endOfLine(source.text, match.end - 1) > surroundings.end) {
    throw new Refusal("That is outside the lines shown.");
  }
  const { action, old_content, new_content } = modification;
  if (action !== "insert" && !(action === "replace" && keepsAll(old_content, new_content))) {
    throw new Refusal("Only add to the list. Keep everything that is there.");
  }
  return { ...modification, line_start: match.line, line_end: null };
}

function keepsAll(before: Modification["old_content"], after: Modification["new_content"]): boolean {
  const old = tokensOf(before);
  return tokensOf(after).reduce((kept, token) => kept + Number(token === old[kept]), 0) === old.length;
}

function tokensOf(text: Modification["new_content"]): string[] {
  return text?.match(/\w+|\S/g) ?? [];
}
