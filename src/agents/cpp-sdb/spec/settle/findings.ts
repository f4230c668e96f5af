import { blocks, bullets, code, fenced, literal, type Markdown } from "../../../../domain/markdown.ts";

/** A `missing` value is a question that the ticket's prose might still answer. A `conversion` is the first alert. */
export type Weight = "missing" | "question" | "conversion" | "alert" | "note";

export interface Finding {
  readonly weight: Weight;
  readonly text: Markdown;
  /** Findings with the same text are said once, with all their items. */
  readonly item?: string;
  /** A line that answers the question once its … is filled in. */
  readonly answer?: string;
}

const MOST_SHOWN = 40;

export function said(findings: readonly Finding[], ...weights: Weight[]): Markdown[] {
  const items = new Map<Markdown, Set<string>>();
  for (const { text, item } of weights.flatMap((weight) => findings.filter((finding) => finding.weight === weight))) {
    const names = items.get(text) ?? new Set();
    items.set(text, item === undefined ? names : names.add(literal(item)));
  }
  return [...items].map(([text, names]) => (names.size > 0 ? `**${[...names].join(", ")}**: ${text}` : text));
}

/** Every question at once, with a form to answer in; undefined if there is none. */
export function questionsReport(findings: readonly Finding[], skipped: readonly Markdown[]): Markdown | undefined {
  const questions = said(findings, "question", "missing");
  if (questions.length === 0) return undefined;
  const answers = [...new Set(findings.flatMap((finding) => finding.answer ?? []))];
  const more = questions.length - MOST_SHOWN;
  const unread = [...skipped, ...said(findings, "alert").filter((text) => text.includes(NOT_UNDERSTOOD))];
  return blocks(
    `Nothing was changed: ${questions.length === 1 ? "one point needs" : `${questions.length} points need`} an answer first.`,
    bullets([...questions.slice(0, MOST_SHOWN), ...(more > 0 ? [`And ${more} more.`] : [])]),
    unread.length > 0 && blocks("This may be why:", bullets(unread.slice(0, MOST_SHOWN))),
    answers.length === 0
      ? "Edit the description, or answer in a comment."
      : `Edit the description, or answer in a comment with a table or with these lines, each ${code("…")} filled in:`,
    answers.length > 0 && fenced(answers.slice(0, MOST_SHOWN).join("\n")),
  );
}

export const NOT_UNDERSTOOD = "was not understood";

/** Someone's words in a report, cut to a readable length. */
export function quote(text: string): Markdown {
  return code(text.length > 160 ? `${text.slice(0, 160)}…` : text);
}
