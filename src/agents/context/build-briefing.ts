import { joinBlocks } from "../../base/markdown/markdown.ts";
import type { Briefing } from "../../domain/briefing.ts";
import { codeQueryOf } from "../../domain/code-index.ts";
import { translatorFor } from "../../domain/language.ts";
import { resolveFolder, resolveTarget } from "../../jobs/target.ts";
import { extractAcceptanceCriteria } from "./acceptance-criteria.ts";
import { type BriefingTicket, briefingTicketDigest } from "./briefing-ticket.ts";
import { type BriefingSource, buildSections, type ContextServices, gatherStatements } from "./gather.ts";
import { extractTopic } from "./relevance.ts";
import { scoreBriefing } from "./score.ts";
import { externalSources } from "./sources/external.ts";
import { attachmentSource, linkSource, ticketSource } from "./sources/jira.ts";
import { repositorySources } from "./sources/repository.ts";
import { summarizeBriefing } from "./summary.ts";

/** Builds a ticket's briefing: reads every source, summarizes what they say, and scores how complete that is. */
export async function buildBriefing(services: ContextServices, subject: BriefingTicket): Promise<Briefing> {
  const t = translatorFor(subject);
  const topic = extractTopic(subject.summary, subject.key);
  const hasRepository = services.repositories.some(({ projects }) => projects.includes(subject.project));
  const target = hasRepository ? resolveTarget(subject, services.repositories) : undefined;
  const place = target && !("ask" in target) ? target : undefined;
  const query = codeQueryOf({ ...subject, description: joinBlocks(subject.description, subject.criteria) });

  const sources: BriefingSource[] = [
    ticketSource(subject),
    attachmentSource(services, subject),
    linkSource(services, subject),
    ...(place
      ? repositorySources(services, place, { topic, query, under: resolveFolder(subject, place.configured.path), t })
      : []),
    ...externalSources(services, topic),
  ];
  const gathered = await gatherStatements(sources, services.scrub);
  const summary = await summarizeBriefing(services, subject, gathered.statements);
  const failures = [...gathered.failures, ...summary.failures];

  return {
    ticket: subject.key,
    summary: subject.summary,
    url: subject.url,
    ...scoreBriefing(subject, sources, gathered, target && "ask" in target ? target.ask : undefined),
    failedSources: failures.map(({ source }) => source),
    builtAt: new Date().toISOString(),
    digest: briefingTicketDigest(subject),
    repository: place?.configured.name,
    criteriaField:
      extractAcceptanceCriteria({ ...subject, description: "" }).length > 0 ? subject.criteriaField : undefined,
    sections: buildSections({ ...gathered.statements, summary: summary.statements }, t),
    failures,
  };
}
