import type { Statement } from "../../../domain/briefing.ts";
import { wordsFor } from "../../../domain/language.ts";
import { projectOf } from "../../../domain/ticket.ts";
import type { Source } from "../gather.ts";
import type { ContextSite } from "../site.ts";
import type { Subject } from "../subject.ts";
import { plainText } from "../text.ts";

const MOST = 10;

/** Anyone who can link an issue could otherwise have the bot's account read it out: so only those of projects in its care. */
export function linkSource({ tracker, policy, repositories, scrub }: ContextSite, subject: Subject): Source {
  const t = wordsFor(subject);
  const readable = new Set([...policy.context.projects, ...repositories.flatMap(({ projects }) => projects)]);

  async function describe({ relation, key }: Subject["links"][number]): Promise<Statement> {
    const lead = `${subject.key} ${relation} ${key}`;
    const isOurs = readable.has(projectOf(key) ?? "");
    const details = isOurs ? await tracker.details(key, policy.context.criteriaField) : undefined;
    const linked = details?.restricted === false ? await tracker.ticket(key) : undefined;
    if (!linked) {
      const unread = t({ en: "restricted, or in another project", ko: "접근이 제한되었거나 다른 프로젝트의 이슈" });
      return { text: `${lead} (${unread}).`, source: { label: subject.key, url: subject.url } };
    }
    const status = linked.status ? ` (${linked.status.name})` : "";
    const text = [`${lead}${status}: ${linked.summary}`, plainText(scrub(linked.description))]
      .filter(Boolean)
      .join(" – ");
    return { text, source: { label: key, url: linked.url } };
  }

  return {
    name: "Linked issues",
    fills: ["links"],
    read: async () => ({ links: await Promise.all(subject.links.slice(0, MOST).map(describe)) }),
  };
}
