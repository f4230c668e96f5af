import type { Verdict } from "../../../domain/expert.ts";
import type { Words } from "../../../domain/language.ts";
import { blocks, bullets, code, fenced, type Markdown } from "../../../domain/markdown.ts";
import { numbered } from "../../../workspace/syntax/focus.ts";
import { lineNumber } from "../../../workspace/text/lines.ts";
import { describe } from "../checks/audit.ts";
import type { FoundSite } from "../plan.ts";
import { REPOSITORY_GUIDES, type Recipe } from "../recipe/load.ts";
import type { Site } from "../recipe/schema.ts";
import { linesIn } from "../sites/source.ts";

const LINES_SHOWN = 2;

export function clashReport(clashes: readonly Markdown[], t: Words): Markdown {
  return blocks(
    ...clashes,
    t({
      en: "If this is another edition, answer with a name that tells the two apart. To change existing values, open a ticket that asks for that.",
      ko: "다른 판이라면 둘을 구별할 수 있는 이름을 댓글로 알려 주세요. 기존 값을 바꾸려면 별도의 티켓으로 요청해 주세요.",
    }),
  );
}

export function missingReport(
  recipe: Recipe,
  missing: readonly { site: Site; reason: Markdown }[],
  t: Words,
): Markdown {
  return blocks(
    t({
      en: `Nothing was changed: the recipe ${code(recipe.name)} cannot find ${missing.length} of its ${recipe.sites.length} sites.`,
      ko: `아무것도 변경하지 않았습니다. ${code(recipe.name)} 레시피의 수정 위치 ${recipe.sites.length}곳 중 ${missing.length}곳을 찾지 못했습니다.`,
    }),
    bullets(
      missing.map(({ site, reason }) =>
        t({
          en: `${code(site.name)} in ${code(site.file)}: ${reason}.`,
          ko: `${code(site.file)}의 ${code(site.name)}: ${reason}.`,
        }),
      ),
    ),
    t({
      en: `Put a recipe that fits the code in ${folderOf(recipe)}.`,
      ko: `코드에 맞는 레시피를 ${folderOf(recipe)}에 넣어 주세요.`,
    }),
  );
}

export function needsModelReport(recipe: Recipe, guided: readonly FoundSite[], t: Words): Markdown {
  const why = ({ draft }: FoundSite): string =>
    draft
      ? t({ en: "its template no longer has the shape of the code", ko: "템플릿이 현재 코드의 형태와 맞지 않습니다" })
      : t({ en: "it has no template", ko: "템플릿이 없습니다" });
  return blocks(
    t({
      en: `Nothing was changed: no model is configured, and the recipe ${code(recipe.name)} needs one for these sites.`,
      ko: `아무것도 변경하지 않았습니다. ${code(recipe.name)} 레시피의 다음 위치에는 모델이 필요한데, 설정된 모델이 없습니다.`,
    }),
    bullets(
      guided.map((found) =>
        t({
          en: `${code(found.site.name)} in ${code(found.path)}: ${why(found)}.`,
          ko: `${code(found.path)}의 ${code(found.site.name)}: ${why(found)}.`,
        }),
      ),
    ),
    ...guided.map((found) => difference(found, t)),
    t({
      en: `Configure a model, or put templates that fit the code in ${folderOf(recipe)}.`,
      ko: `모델을 설정하거나, 코드에 맞는 템플릿을 ${folderOf(recipe)}에 넣어 주세요.`,
    }),
  );
}

export function faultReport(recipe: Recipe, { problems, deviations }: Verdict, t: Words): Markdown {
  return blocks(
    t({
      en: `Nothing was changed: what the recipe ${code(recipe.name)} wrote did not pass its own checks.`,
      ko: `아무것도 변경하지 않았습니다. ${code(recipe.name)} 레시피로 작성한 코드가 자체 검사를 통과하지 못했습니다.`,
    }),
    bullets([...problems, ...deviations.map((each) => describe(each, t))]),
    t({ en: `Correct the recipe in ${folderOf(recipe)}.`, ko: `${folderOf(recipe)}의 레시피를 고쳐 주세요.` }),
  );
}

/** The sibling where it departs from the template, beside the same stretch of what the template would write. */
function difference({ site, path, place, draft }: FoundSite, t: Words): Markdown | undefined {
  if (!place || draft?.departsAt === undefined) return undefined;
  const { text } = place.source;
  const line = lineNumber(text, draft.departsAt);
  const lines = draft.text.trim().split("\n");
  const passed = linesIn(text, { start: place.nearest.start, end: draft.departsAt }).map((each) => each.text);
  const shapeOf = (each: string): string => each.replace(/\b\w*\d[\w.]*|\/\/.*|\s+/g, "");
  const lastAlike = passed.slice(0, -1).reduce((at, each) => {
    const next = lines.findIndex((own, index) => index >= at && /\w/.test(own) && shapeOf(own) === shapeOf(each));
    return Math.max(at, next);
  }, 0);
  return blocks(
    t({
      en: `The sibling of ${code(site.name)} departs from the template at ${code(`${path}:${line}`)}:`,
      ko: `${code(site.name)}의 기존 코드는 ${code(`${path}:${line}`)}부터 템플릿과 다릅니다.`,
    }),
    fenced(numbered(text, [{ startLine: Math.max(1, line - LINES_SHOWN), endLine: line + LINES_SHOWN }])),
    t({ en: "The template would write:", ko: "템플릿대로라면 다음과 같습니다." }),
    fenced(lines.slice(lastAlike, lastAlike + 2 * LINES_SHOWN + 1).join("\n")),
  );
}

function folderOf(recipe: Recipe): Markdown {
  return code(`${REPOSITORY_GUIDES}/${recipe.name}/`);
}
