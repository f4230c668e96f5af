import { PermanentError } from "../../../base/errors.ts";
import { inlineCode } from "../../../base/markdown/markdown.ts";
import { translatorIn } from "../../../domain/language.ts";
import type { Splice } from "../../../domain/workspace.ts";
import { endOfLine, lineNumber } from "../../../workspace/text/lines.ts";
import type { AdditionContext } from "../add/addition.ts";
import type { FoundSite } from "../add/plan-sites.ts";
import { describeSiteDeviation, findMissingNames } from "../checks/audit.ts";
import { tokensNotInVariables, unexplainedTokens } from "../checks/constants.ts";
import { readValuesBack } from "../checks/read-back.ts";
import { findSiteEntry } from "../checks/site-entries.ts";
import { callsLackingIn } from "../checks/unrun-calls.ts";
import { requireReachable } from "../derive/derive-statement.ts";
import { createSiblingSet, type SiblingSet, sharedConstants } from "../derive/siblings.ts";
import { type CppSnippet, tokenizeCpp } from "../interpreter/tokens.ts";
import { withNewNames } from "../names/lexicon.ts";
import { renderCode } from "../recipe/render-template.ts";
import { type RecipeVariables, toTemplateContext } from "../recipe/variables.ts";
import { indentLikeSiblings, insertionSplices } from "../sites/insertion.ts";
import type { SitePlace } from "../sites/place.ts";
import { findTemplateMismatch } from "../sites/template-shape.ts";
import { type MaskedSource, maskedSourceOf, wholeRange } from "../source/masked-source.ts";
import { squeezeCode } from "../source/squeeze.ts";

/** What a template writes, once it has passed validation. */
export interface ValidatedTemplate {
  readonly text: string;
  /** The lines with a value that every sibling has and the ticket does not give. */
  readonly constants: readonly string[];
  /** Whether the values were proved by running the code. */
  readonly wasRun: boolean;
}

const MOST_FAULTS = 8;
const MOST_COMPARED = 20;

/**
 * Renders a template and reads the result back. It must name what the site names, give the variables' values, and hold
 * no other value than those that all siblings have. Faults are thrown as a `PermanentError`, in the language of the
 * prompts.
 */
export async function validateTemplate(
  template: string,
  found: FoundSite,
  variables: RecipeVariables,
  addition: AdditionContext,
): Promise<ValidatedTemplate> {
  const { site, place, path } = found;
  const t = translatorIn("en");
  const lexicon = withNewNames(addition.lexicon, variables);
  const rendered = renderCode(`${site.name}.liquid`, template, toTemplateContext(variables), path);
  const text = place ? indentLikeSiblings(place, rendered) : rendered;
  const after = place
    ? applySplices(place.source, insertionSplices(place, text, site.separator))
    : maskedSourceOf(path, text);
  const entry = await findSiteEntry(site, place?.source, after, addition);
  const { deviations, reading } = readValuesBack(entry, variables, lexicon, t);
  const faults = [
    ...findMissingNames(entry, variables, t),
    ...deviations.map((each) => describeSiteDeviation(each, t)),
  ];
  const more = faults.length > MOST_FAULTS ? [`There are ${faults.length - MOST_FAULTS} more such faults.`] : [];
  if (faults.length > 0) throw new PermanentError([...faults.slice(0, MOST_FAULTS), ...more].join("\n"));

  const siblings = place ? createSiblingSet(place.source, await place.siblings()) : await exampleFor(found, addition);
  if (place && site.run && reading) requireSameCalls(reading.snippet, siblings);
  else if (place && site.run) await requireSiblingShape(template, found, place);
  else if (place) requireReachable(place, text, { site, lexicon, variables });

  const snippet = reading?.snippet ?? tokenizeCpp(text);
  const tokens = reading
    ? unexplainedTokens(reading, "from")
    : tokensNotInVariables(snippet, variables, { ...addition, lexicon }, path);
  return {
    text,
    constants: sharedConstants({ snippet, tokens, stored: reading?.stored }, siblings),
    wasRun: Boolean(reading),
  };
}

/**
 * Finds the nearest sibling that the template could have written, and returns its position, from 1. If there is none,
 * it throws a `PermanentError`.
 */
export async function requireSiblingShape(
  template: string,
  { site, path }: FoundSite,
  place: SitePlace,
): Promise<number> {
  const nearest = (await place.siblings()).slice(0, MOST_COMPARED);
  const departures = nearest.map((range) =>
    findTemplateMismatch({ ...site, template }, path, squeezeCode(place.source, [range])),
  );
  if (departures.includes(undefined)) return departures.indexOf(undefined) + 1;
  const [at = 0] = departures;
  const { text } = place.source;
  const rest = inlineCode(text.slice(at, endOfLine(text, at)).trim().slice(0, 80));
  throw new PermanentError(
    `With a sibling's values, the template must give that sibling's code, comments and spacing aside. It cannot write ${rest} on line ${lineNumber(text, at)}.`,
  );
}

/** Throws unless a function calls all that every sibling calls, which running it would not show. */
function requireSameCalls(snippet: CppSnippet, { nearest, textOf }: SiblingSet): void {
  const lacking = callsLackingIn(snippet.text, nearest.map(textOf));
  if (lacking.length > 0)
    throw new PermanentError(`Every sibling calls ${lacking.map(inlineCode).join(", ")}, and the new code does not.`);
}

/** Returns a new file's only sibling: the file that the site's `like` names. */
async function exampleFor({ site }: FoundSite, { base }: AdditionContext): Promise<SiblingSet> {
  const example = site.like === undefined ? undefined : await base(site.like);
  return example ? createSiblingSet(example, [wholeRange(example)]) : createSiblingSet(maskedSourceOf("", ""), []);
}

function applySplices(source: MaskedSource, splices: readonly Splice[]): MaskedSource {
  const text = splices.reduceRight(
    (all, { start, end, text }) => all.slice(0, start) + text + all.slice(end),
    source.text,
  );
  return maskedSourceOf(source.path, text);
}
