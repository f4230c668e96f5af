import type { Language, Words } from "../../../domain/language.ts";
import { blocks, bullets, code, literal, type Markdown, table } from "../../../domain/markdown.ts";
import type { Audit } from "../checks/audit.ts";
import { placeOf } from "../checks/entries.ts";
import type { OtherList, Survey } from "../other-lists.ts";
import type { FoundSite } from "../plan.ts";
import type { Recipe } from "../recipe/load.ts";
import type { Specification } from "../spec/specification.ts";
import { valuesTable } from "../spec/values-table.ts";
import { usableDraft } from "../write.ts";

export interface Made {
  readonly recipe: Recipe;
  readonly specification: Specification;
  readonly notes: readonly Markdown[];
  readonly sites: readonly FoundSite[];
  readonly checked: Audit;
  readonly rest: Survey;
  readonly lists: readonly OtherList[];
  readonly familySize: number;
}

const FATES: Record<OtherList["fate"], Record<Language, string>> = {
  edited: {
    en: "The model added it, with no guide; check that edit",
    ko: "모델이 가이드 없이 추가했으니 확인해 주세요",
  },
  declined: {
    en: "The model left it out; check that it does not belong",
    ko: "모델이 추가하지 않았습니다. 빠져도 되는지 확인해 주세요",
  },
  failed: {
    en: "The model could not add it; add it by hand if it belongs",
    ko: "모델이 추가하지 못했습니다. 필요하면 직접 추가해 주세요",
  },
  untouched: { en: "Add it by hand if it belongs", ko: "필요하면 직접 추가해 주세요" },
};
const MAX_LISTS_NAMED = 20;

export function changeReport(made: Made, t: Words): { alerts: Markdown[]; report: Markdown } {
  const { recipe, specification, rest } = made;
  const lists = made.lists.slice(0, MAX_LISTS_NAMED).map(({ source, line, named, fate }) => {
    const what = t({
      en: `names ${named} of the ${made.familySize} siblings of ${code(rest.member)}`,
      ko: `목록에는 ${code(rest.member)}의 동종 항목 ${made.familySize}개 중 ${named}개가 있습니다`,
    });
    return `${code(`${source.path}:${line}`)} ${what}. ${t(FATES[fate])}.`;
  });
  const count = made.lists.length === 1 ? "a list" : `${made.lists.length} lists`;
  const notes = [
    ...made.notes,
    ...(rest.unreadFiles > 0
      ? [
          t({
            en: `${rest.unreadFiles} source files were not searched for other lists or for names in use.`,
            ko: `소스 파일 ${rest.unreadFiles}개에서는 다른 목록이나 사용 중인 이름을 찾아보지 않았습니다.`,
          }),
        ]
      : []),
  ];
  return {
    alerts: [
      ...unplacedAlerts(made.checked, t),
      ...(lists.length > 0
        ? [
            t({
              en: `The recipe does not cover ${count} of this family: see "Lists outside the recipe".`,
              ko: `레시피가 다루지 않는 목록이 ${made.lists.length}개 있습니다. "레시피 밖의 목록"을 확인해 주세요.`,
            }),
          ]
        : []),
    ],
    report: blocks(
      t({ en: "## Values", ko: "## 값" }),
      valuesTable(recipe.shape, specification, t),
      t({ en: "## Sites", ko: "## 수정 위치" }),
      t({ en: `By the recipe ${code(recipe.name)}.`, ko: `${code(recipe.name)} 레시피를 따랐습니다.` }),
      table(
        [t({ en: "Site", ko: "위치" }), t({ en: "Where", ko: "파일" }), t({ en: "Written by", ko: "작성" })],
        siteRows(made, t),
      ),
      lists.length > 0 && blocks(t({ en: "## Lists outside the recipe", ko: "## 레시피 밖의 목록" }), bullets(lists)),
      notes.length > 0 && blocks(t({ en: "## Notes", ko: "## 참고" }), bullets(notes)),
    ),
  };
}

function siteRows({ sites, checked }: Made, t: Words): Markdown[][] {
  const places = new Map(checked.entries.map((entry) => [entry.site.name, placeOf(entry)]));
  return sites.map((found) => {
    const author = usableDraft(found)
      ? t({ en: "template", ko: "템플릿" })
      : found.draft
        ? t({ en: "model (the template no longer fits)", ko: "모델 (템플릿이 더 이상 맞지 않음)" })
        : t({ en: "model", ko: "모델" });
    return [code(found.site.name), code(`${found.path}:${places.get(found.site.name)?.line}`), author];
  });
}

function unplacedAlerts({ entries, unplaced }: Audit, t: Words): Markdown[] {
  return entries.flatMap((entry) => {
    const subjects = unplaced.get(entry.site.name) ?? [];
    if (subjects.length === 0) return [];
    const { path, line } = placeOf(entry);
    const [where, listed] = [code(`${path}:${line}`), subjects.map(literal).join(", ")];
    return t({
      en: `Check by eye that these are in their right places in ${where}: ${listed}. The recipe cannot read them back from code of this form.`,
      ko: `${where}에서 다음 값이 제자리에 있는지 직접 확인해 주세요: ${listed}. 이런 형태의 코드는 레시피가 다시 읽어 검사할 수 없습니다.`,
    });
  });
}
