import {
  bulletList,
  escapeMarkdown,
  inlineCode,
  joinBlocks,
  type Markdown,
  markdownTable,
} from "../../../base/markdown/markdown.ts";
import type { Language, Translate } from "../../../domain/language.ts";
import type { AddedMember } from "../add/add-member.ts";
import type { WrittenSite } from "../add/draft-sites.ts";
import type { OtherList } from "../add/other-lists.ts";
import type { EditedMember } from "../change/edit-member.ts";
import type { AdditionAudit } from "../checks/audit.ts";
import { unheldValuesIn } from "../checks/dropped-values.ts";
import { entryLocationOf } from "../checks/site-entries.ts";
import type { SdbMemo } from "../memo.ts";
import type { Recipe } from "../recipe/load.ts";
import { renderChangesTable } from "../ticket/request/changes/changes-table.ts";
import { renderValuesTable } from "../ticket/values/values-table.ts";

/** What the pull request says of one request. */
export interface RequestReport {
  readonly alerts: readonly Markdown[];
  readonly report: Markdown;
  readonly notes: readonly Markdown[];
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

export function additionReport(added: AddedMember, checked: AdditionAudit | undefined, t: Translate): RequestReport {
  const { addition, drafts, survey: rest } = added;
  const { recipe, specification } = addition;
  const written = drafts.filter((draft) => !draft.isOpen);
  const lists = added.lists.slice(0, MAX_LISTS_NAMED).map(({ source, line, named, fate }) => {
    const what = t({
      en: `names ${named} of the ${addition.family.length} siblings of ${inlineCode(rest.member)}`,
      ko: `목록에는 ${inlineCode(rest.member)}의 동종 항목 ${addition.family.length}개 중 ${named}개가 있습니다`,
    });
    return `${inlineCode(`${source.path}:${line}`)} ${what}. ${t(FATES[fate])}.`;
  });
  const count = added.lists.length === 1 ? "a list" : `${added.lists.length} lists`;
  const uncovered = t({
    en: `The recipe does not cover ${count} of this family: see "Lists outside the recipe".`,
    ko: `레시피가 다루지 않는 목록이 ${added.lists.length}개 있습니다. "레시피 밖의 목록"을 확인해 주세요.`,
  });
  const unread = t({
    en: `${rest.unreadFiles} source files were not searched for other lists or for names in use.`,
    ko: `소스 파일 ${rest.unreadFiles}개에서는 다른 목록이나 사용 중인 이름을 찾아보지 않았습니다.`,
  });
  const places = new Map(checked?.entries.map((entry) => [entry.site.name, entryLocationOf(entry).line]));
  const rows = written.map((draft) => [
    inlineCode(draft.site.name),
    inlineCode(`${draft.path}:${places.get(draft.site.name)}`),
    authorOf(draft, t),
  ]);
  return {
    alerts: [
      ...(checked ? unplacedAlerts(added, checked, t) : []),
      ...written.flatMap((draft) => [
        ...constantsAlert(draft, t),
        ...callsAlert(draft.site.name, draft.unusualCalls ?? checked?.unusualCalls.get(draft.site.name), t),
      ]),
      ...(lists.length > 0 ? [uncovered] : []),
    ],
    report: joinBlocks(
      t({ en: "## Values", ko: "## 값" }),
      renderValuesTable(recipe.shape, specification, t),
      t({ en: "## Sites", ko: "## 수정 위치" }),
      t({ en: `By the recipe ${inlineCode(recipe.name)}.`, ko: `${inlineCode(recipe.name)} 레시피를 따랐습니다.` }),
      markdownTable(
        [t({ en: "Site", ko: "위치" }), t({ en: "Where", ko: "파일" }), t({ en: "Written from", ko: "작성 근거" })],
        rows,
      ),
      lists.length > 0 &&
        joinBlocks(t({ en: "## Lists outside the recipe", ko: "## 레시피 밖의 목록" }), bulletList(lists)),
    ),
    notes: rest.unreadFiles > 0 ? [unread] : [],
  };
}

export function editReport(edited: EditedMember, recipe: Recipe, t: Translate): RequestReport {
  const { label, before, after, sites, unusualCalls } = edited;
  const places = sites
    .filter(({ reason }) => reason === undefined)
    .map(({ path, line }) => inlineCode(`${path}:${line}`));
  const report = joinBlocks(
    t({ en: `## Changes to ${escapeMarkdown(label)}`, ko: `## ${escapeMarkdown(label)} 변경 내용` }),
    renderChangesTable(recipe.shape, before, after, t),
    places.length > 0 &&
      t({
        en: `Edited at ${places.join(", ")}, and read back: no other value of it has changed.`,
        ko: `${places.join(", ")}을(를) 수정한 뒤 다시 읽어, 다른 값은 그대로임을 확인했습니다.`,
      }),
  );
  return { alerts: callsAlert(label, unusualCalls, t), report, notes: [] };
}

/** Writes the end of the report: where the values stood in the ticket, and the notes. */
export function closingReport(memo: SdbMemo, more: readonly Markdown[], t: Translate): Markdown {
  const isOpen = memo.requests.some(({ kind, open }) => kind === "add" && open.length > 0);
  const usedModel = Object.keys(memo.adjustments.sites).length > 0;
  const command = inlineCode(`aea recipe fit --repo DIR ${memo.recipe}`);
  const advice = t({
    en: `${command}, run once with a model, stores what this repository's sites need, so that the next ticket needs ${usedModel ? "no model" : "no one to finish it"}.`,
    ko: `모델을 설정하고 ${command}를 한 번 실행하면 이 저장소에 맞는 레시피가 저장되어, 다음 티켓부터는 모델 없이 처리됩니다.`,
  });
  const notes = [...new Set([...memo.notes, ...more, ...(isOpen || usedModel ? [advice] : [])])];
  return joinBlocks(
    memo.origins && joinBlocks(t({ en: "## Where the values stood", ko: "## 값의 출처" }), memo.origins),
    notes.length > 0 && joinBlocks(t({ en: "## Notes", ko: "## 참고" }), bulletList(notes)),
  );
}

function authorOf({ author, like }: WrittenSite, t: Translate): Markdown {
  if (author === "template") return t({ en: "its template", ko: "템플릿" });
  if (author === "model") return t({ en: "a model's template", ko: "모델이 작성한 템플릿" });
  return like[0] ? inlineCode(like[0]) : t({ en: "the line before", ko: "바로 앞 항목" });
}

function callsAlert(caller: string, calls: readonly string[] | undefined, t: Translate): Markdown[] {
  if (!calls?.length) return [];
  const listed = [...new Set(calls)].map(inlineCode).join(", ");
  return [
    t({
      en: `${inlineCode(caller)} calls ${listed}, which AEA cannot run and not all its siblings call. Check that this standard should, and that its values stay as they are.`,
      ko: `${inlineCode(caller)}은(는) 모든 기존 항목이 호출하지는 않는 함수를 호출합니다: ${listed}. AEA가 실행할 수 없으니, 이번에도 맞는지와 값이 바뀌지 않는지 확인해 주세요.`,
    }),
  ];
}

function constantsAlert({ site, constants }: WrittenSite, t: Translate): Markdown[] {
  if (constants.length === 0) return [];
  const listed = constants.map(inlineCode).join(", ");
  return [
    t({
      en: `${inlineCode(site.name)} keeps what all its siblings have and the ticket does not give: ${listed}. Check that it holds here too.`,
      ko: `${inlineCode(site.name)}에는 티켓에 없지만 기존 항목 모두에 있는 값을 그대로 넣었습니다: ${listed}. 이번에도 맞는지 확인해 주세요.`,
    }),
  ];
}

function unplacedAlerts(
  { drafts, addition }: AddedMember,
  { entries, unplaced }: AdditionAudit,
  t: Translate,
): Markdown[] {
  return entries.flatMap((entry) => {
    const isByModel = drafts.some(
      (draft) => !draft.isOpen && draft.author === "model" && draft.site.name === entry.site.name,
    );
    const subjects = [...(unplaced.get(entry.site.name) ?? []), ...(isByModel ? unheldValuesIn(entry, addition) : [])];
    if (subjects.length === 0) return [];
    const { path, line } = entryLocationOf(entry);
    const [where, listed] = [inlineCode(`${path}:${line}`), subjects.map(escapeMarkdown).join(", ")];
    return t({
      en: `Check by eye that these are in their right places in ${where}: ${listed}. The recipe cannot read them back from code of this form.`,
      ko: `${where}에서 다음 값이 제자리에 있는지 직접 확인해 주세요: ${listed}. 이런 형태의 코드는 레시피가 다시 읽어 검사할 수 없습니다.`,
    });
  });
}
