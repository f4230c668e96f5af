import { z } from "zod";
import { escapeMarkdown, inlineCode, joinBlocks, type Markdown } from "../../../base/markdown/markdown.ts";
import type { ExpertMemo, ExpertVerdict, Outcome, Task } from "../../../domain/expert.ts";
import { translatorFor } from "../../../domain/language.ts";
import type { Ticket } from "../../../domain/ticket.ts";
import type { Snapshot, Workspace } from "../../../domain/workspace.ts";
import { type Site, writeDraft } from "../../../family/draft.ts";
import { findName, replaceSpans } from "../../../family/names.ts";
import { describeOpenSites, renderDraft } from "../../../family/report.ts";
import { draftByRecipe } from "./draft-by-recipe.ts";
import { learnedRecipeSchema } from "./learned-recipe.ts";
import type { KindRequest } from "./read-ticket.ts";

/** What is stored with the change, to verify it later or to make it again on a newer base. */
const memoSchema = z.object({
  learned: learnedRecipeSchema.extend({ name: z.string() }),
  name: z.string(),
  sibling: z.string(),
  alerts: z.array(z.string()),
  /** The protected files that have a site, which no change may touch. */
  guarded: z.array(z.string()).optional(),
  /** The sites that were left open. */
  open: z.array(z.string()),
});
type Order = Omit<z.infer<typeof memoSchema>, "open">;

const MOST_NUMBERS = 10;

/** Works a ticket that asks for one more of a learned kind. */
export async function workOnKind(
  { recipe, name, sibling }: KindRequest,
  { ticket, workspace, tester }: Task,
): Promise<Outcome> {
  if (name !== undefined)
    return writeKind(
      { learned: recipe, name, sibling, alerts: unusedValues(ticket, [name, sibling]) },
      workspace,
      tester,
    );
  const [kind, example] = [escapeMarkdown(recipe.kind[0] ?? ""), inlineCode(`Name: ${recipe.example}`)];
  const report = translatorFor(ticket)({
    en: `What is the new ${kind} to be called in the code? Answer with a line such as ${example}.`,
    ko: `새 ${kind}의 코드상 이름은 무엇입니까? ${example} 형식으로 알려 주세요.`,
  });
  return { status: "needs-answer", report };
}

export function redoKind(memo: ExpertMemo, workspace: Workspace): Promise<Outcome> {
  return writeKind(memoSchema.parse(memo), workspace);
}

/** Lists the sites that are still open, by drafting again. What a person took out of the draft stays out. */
export async function verifyKind(memo: ExpertMemo, base: Snapshot, revised: Snapshot): Promise<ExpertVerdict> {
  const { learned, name, sibling, open } = memoSchema.parse(memo);
  const draft = await draftByRecipe(learned, revised, { name, sibling }, base);
  const sites = draft.sites.filter((site) => open.includes(identityOf(site)));
  return { problems: [], deviations: [], open: describeOpenSites({ ...draft, sites }) };
}

async function writeKind(order: Order, workspace: Workspace, tester?: Task["tester"]): Promise<Outcome> {
  const { learned, name, sibling, alerts } = order;
  const whole = await draftByRecipe(learned, workspace.original, { name, sibling });
  const guarded = new Set(order.guarded);
  for (const { path } of whole.sites) if (await tester?.protection(path)) guarded.add(path);
  const isFree = ({ path }: { path: string }): boolean => !guarded.has(path);
  const draft = { ...whole, sites: whole.sites.filter(isFree), splices: whole.splices.filter(isFree) };
  const report = renderDraft(draft, learned.name);
  if (draft.sites.length === 0) return { status: "unchanged", report };
  if (draft.splices.length === 0)
    return {
      status: "declined",
      report: joinBlocks("No site follows from the name alone, so nothing was written.", report),
    };
  await writeDraft(workspace, draft);
  return {
    status: "changed",
    change: await workspace.change(),
    title: `Add the ${name} ${learned.kind[0]}`,
    alerts: [...alerts, ...[...guarded].map((path) => `${inlineCode(path)} may need an entry too, and is protected.`)],
    report,
    open: describeOpenSites(draft),
    memo: {
      ...order,
      guarded: [...guarded],
      open: draft.sites.filter(({ state }) => state === "open").map(identityOf),
    },
  };
}

/** Tells a site from others whatever line it has moved to. */
function identityOf({ path, line, code }: Site): string {
  return line === null
    ? path
    : `${path} ${code
        .trim()
        .split(/[\r\n]/, 1)[0]
        ?.slice(0, 200)}`;
}

/** A learned recipe enters only the name, so it says which of the ticket's numbers and files it did not use. */
function unusedValues(ticket: Ticket, names: readonly string[]): Markdown[] {
  const written = [ticket.summary, ticket.description, ...ticket.comments.map(({ body }) => body)].join("\n");
  const text = names.reduce((rest, name) => replaceSpans(rest, findName(rest, name), () => " "), written);
  const numbers = [...new Set(text.replace(/\bhttps?:\S+|^\s*\d+\. /gm, " ").match(/(?<![\w#.-])-?\d\w*(?:\.\d+)*/g))];
  const values = [...numbers.slice(0, MOST_NUMBERS), ...ticket.attachments.map(({ name }) => name)];
  if (values.length === 0) return [];
  const listed = values.map(inlineCode).join(", ") + (numbers.length > MOST_NUMBERS ? ", …" : "");
  return [
    translatorFor(ticket)({
      en: `The recipe writes only what follows from the name. It did not use these from the ticket: ${listed}.`,
      ko: `레시피는 이름에서 정해지는 내용만 작성합니다. 티켓의 다음 내용은 사용하지 않았습니다: ${listed}.`,
    }),
  ];
}
