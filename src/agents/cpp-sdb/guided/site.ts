import { Refusal } from "../../../domain/errors.ts";
import { type Words, wordsIn } from "../../../domain/language.ts";
import type { Model } from "../../../domain/model.ts";
import type { Modification, Splice, Workspace } from "../../../domain/workspace.ts";
import { endOfLine, lineNumber } from "../../../workspace/text/lines.ts";
import { describe, missingNames } from "../checks/audit.ts";
import { numberCollisions } from "../checks/collisions.ts";
import { findEntry } from "../checks/entries.ts";
import { guessedNumbers } from "../checks/guesses.ts";
import { readBack } from "../checks/holds.ts";
import type { FoundSite } from "../plan.ts";
import type { Recipe } from "../recipe/load.ts";
import { splicesAt } from "../sites/insertion.ts";
import type { Place } from "../sites/place.ts";
import { type Source, type Sources, sourceOf, whole } from "../sites/source.ts";
import { squeeze, squeezedText } from "../sites/squeeze.ts";
import type { Variables } from "../variables.ts";
import { askForEdit, quotedBy } from "./ask.ts";
import { excerptAt, excerptOf, valuesFor } from "./context.ts";

export interface Job {
  readonly recipe: Recipe;
  readonly variables: Variables;
  readonly family: readonly string[];
  readonly base: Sources;
  readonly workspace: Workspace;
  /** In the ticket's language. */
  readonly t: Words;
}

/** The model writes the lines. They go in at the place that the recipe found, and only once they hold the right values. */
export async function writeByGuide(job: Job, found: FoundSite, model: Model): Promise<void> {
  const { site, path, place } = found;
  const example = site.like === undefined ? undefined : await job.base(site.like);
  const variables = {
    guide: site.guide.trim(),
    path,
    task: taskAt(place),
    values: valuesFor(job.recipe, site, job.variables),
    excerpt: place ? excerptAt(place) : example ? excerptOf(example, whole(example)) : "",
  };
  await askForEdit(model, { prompt: "edit-site", variables }, async (modifications) => {
    const [modification, ...others] = modifications;
    if (!modification?.new_content || others.length > 0)
      throw new Refusal(`Give exactly one modification. ${variables.task}`);
    const content = modification.new_content.replaceAll("\r\n", "\n");
    if (!place) {
      if (modification.action !== "create" || modification.path !== path) throw new Refusal(variables.task);
      await requireSound(job, found, { added: content, after: sourceOf(path, content), example });
      return job.workspace.apply([{ path, action: "create", new_content: content }]);
    }
    const lines = linesFor(place, modification, content);
    const gap = site.siblings && "functions" in site.siblings && !/^\s*\n/.test(lines) ? "\n" : "";
    const splices = splicesAt(place, gap + lines, site.separator);
    await requireSound(job, found, { added: lines, after: spliced(place.source, splices) });
    return job.workspace.splice(splices);
  });
}

function taskAt(place: Place | undefined): string {
  if (!place) return 'Use the action "create".';
  const { source, at } = place;
  const line = lineNumber(source.text, at.start);
  if (at.start < at.end) return `Use the action "replace", on the code that starts on line ${line}.`;
  const previous = at.start === 0 || source.text[at.start - 1] === "\n" ? line - 1 : line;
  return `Use the action "insert", after line ${Math.max(1, previous)}.`;
}

/** The lines that a modification puts at the place. Any other effect is a `Refusal`. */
function linesFor(place: Place, modification: Modification, content: string): string {
  const { source, at } = place;
  const match = quotedBy(modification, source);
  if (modification.action === "replace" && match.start >= at.start && match.end <= at.end) {
    return (source.text.slice(at.start, match.start) + content + source.text.slice(match.end, at.end)).replaceAll(
      "\r",
      "",
    );
  }
  const offset = endOfLine(source.text, match.end - 1);
  const between = source.masked.slice(Math.min(offset, at.start), Math.max(offset, at.start));
  const isThere = between.trim() === "" || (at.start === 0 && match.line === 1);
  if (modification.action === "insert" && at.start === at.end && isThere) return content;
  throw new Refusal(`That changes the file somewhere else than at this site. ${taskAt(place)}`);
}

function spliced(source: Source, splices: readonly Splice[]): Source {
  const text = splices.reduceRight(
    (all, { start, end, text }) => all.slice(0, start) + text + all.slice(end),
    source.text,
  );
  return sourceOf(source.path, text);
}

async function requireSound(
  { recipe, variables, family }: Job,
  { site, place }: FoundSite,
  { added, after, example }: { added: string; after: Source; example?: Source },
): Promise<void> {
  const entry = await findEntry(site, place?.source, after, family);
  const numberings = Object.values(recipe.numbers).filter((numbering) => numbering.file === site.file);
  const siblings = place
    ? place.recent.map((range) => squeeze(place.source, [range]).text)
    : [example].flatMap((file) => (file ? squeeze(file, [whole(file)]).text : []));
  const replaced = place ? squeeze(place.source, [place.at]).text : "";
  const guessed = guessedNumbers(
    { path: after.path, added: squeezedText(after.path, added), replaced, siblings },
    variables,
  );
  // The model is spoken to in the language of its prompt.
  const t = wordsIn("en");
  const faults = [
    ...missingNames(entry, variables, t),
    ...readBack(entry, variables, recipe.shape, t).deviations.map((each) => describe(each, t)),
    ...numberings.flatMap((numbering) => (place ? numberCollisions(numbering, place.source, after, t) : [])),
    ...(guessed ? [guessed] : []),
  ];
  if (faults.length > 0) throw new Refusal(faults.join("\n"));
}
