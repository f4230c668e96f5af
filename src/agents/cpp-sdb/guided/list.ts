import { Refusal } from "../../../domain/errors.ts";
import { code, type Markdown } from "../../../domain/markdown.ts";
import type { Model } from "../../../domain/model.ts";
import type { Modification } from "../../../domain/workspace.ts";
import { endOfLine, startOfLine } from "../../../workspace/text/lines.ts";
import { guessedNumbers } from "../checks/guesses.ts";
import { matchesIn } from "../sites/source.ts";
import { squeeze, squeezedText } from "../sites/squeeze.ts";
import type { UncoveredList } from "../uncovered.ts";
import { askForEdit, quotedBy } from "./ask.ts";
import { excerptOf, valuesFor } from "./context.ts";
import type { Job } from "./site.ts";

export type Extension = "edited" | "declined" | "failed";

/** Lets the model add the new member to a list that has no guide. One that insists on a guessed number fails the job. */
export async function extendList(job: Job, list: UncoveredList, member: string, model: Model): Promise<Extension> {
  const variables = {
    member,
    path: list.source.path,
    description: job.recipe.description,
    values: valuesFor(job.recipe, undefined, job.variables),
    excerpt: excerptOf(list.source, list.surroundings),
  };
  let extension: Extension = "declined";
  let guessed: Markdown | undefined;
  try {
    await askForEdit(model, { prompt: "extend-list", variables }, async (modifications) => {
      guessed = undefined;
      if (modifications.length === 0) return;
      if (!modifications.some((each) => tokensOf(each.new_content).includes(member)))
        throw new Refusal(`Name ${member}.`);
      const confined = modifications.map((modification) => confinedTo(list, modification));
      guessed = confined.map((modification) => guessesIn(modification, list, job)).find(Boolean);
      if (guessed) throw new Refusal(guessed);
      await job.workspace.apply(confined);
      extension = "edited";
    });
    return extension;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (!guessed) return "failed";
    const where = code(`${list.source.path}:${list.line}`);
    const failure = job.t({
      en: `Nothing was changed: the model guessed a number for the list at ${where}. Give that list a site in the recipe.`,
      ko: `아무것도 변경하지 않았습니다. 모델이 ${where}의 목록에 근거 없는 숫자를 넣으려 했습니다. 이 목록을 레시피에 추가해 주세요.`,
    });
    throw new Refusal(`${failure} ${guessed}`);
  }
}

function guessesIn(modification: Modification, list: UncoveredList, job: Job): Markdown | undefined {
  const { path, action, old_content, new_content } = modification;
  const added = squeezedText(path, new_content ?? "");
  const replaced = action === "replace" ? squeezedText(path, old_content ?? "") : "";
  return guessedNumbers({ path, added, replaced, siblings: entriesOf(list, job.family) }, job.variables);
}

/** Each entry runs from its member to the next one, or from line to line where a member is the first on its line. */
function entriesOf({ source, surroundings }: UncoveredList, family: readonly string[]): string[] {
  const members = new Set(family);
  const mentions = [...matchesIn(source.masked, surroundings, /\w+/g)].filter(({ text }) => members.has(text));
  const starts = mentions.flatMap(({ text, start }, index) => {
    const [before, line] = [mentions[index - 1], startOfLine(source.text, start)];
    if (before?.text === text) return [];
    return before && before.start >= line ? start : line;
  });
  const entries = starts.map(
    (start, index) => squeeze(source, [{ start, end: starts[index + 1] ?? surroundings.end }]).text,
  );
  // Members that fall through to the next one, as `case` labels do, have no code of their own.
  return entries.filter((entry) => !entry.endsWith(":"));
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
