import { z } from "zod";
import { bulletList, escapeMarkdown, type Markdown } from "../../base/markdown/markdown.ts";
import type { TicketDetails } from "../../domain/ticket.ts";
import type { Tracker } from "../../domain/tracker.ts";
import { urlPath } from "../http/client.ts";
import type { JiraApi } from "./api.ts";
import { stripInvisibleCharacters } from "./markup/hidden-text.ts";
import { jiraToMarkdown } from "./markup/jira-to-markdown.ts";

const FIELDS = ["security", "components", "issuelinks", "parent", "subtasks"];
const FIELD_LIST_MS = 60 * 60_000;

const fieldList = z.array(z.object({ id: z.string(), name: z.string() }));
const other = z.object({ key: z.string() });
const issueLink = z.object({
  type: z.object({ inward: z.string(), outward: z.string() }),
  inwardIssue: other.optional(),
  outwardIssue: other.optional(),
});
const issueSchema = z.object({
  fields: z.looseObject({
    security: z.object({}).nullish(),
    components: z.array(z.object({ name: z.string() })).nullish(),
    issuelinks: z.array(issueLink).nullish(),
    parent: other.nullish(),
    subtasks: z.array(other).nullish(),
  }),
});
type Fields = z.infer<typeof issueSchema>["fields"];

const richText = z.union([z.string(), z.looseObject({ type: z.literal("doc") })]);
/** Checklist apps name an item by `name`, and Jira's own check boxes by `value`. */
const checklist = z.array(z.object({ name: z.string().optional(), value: z.string().optional() }));

/**
 * Creates the function that reads a ticket's components, acceptance criteria and links. It costs one request for each
 * ticket; the fields' names are cached for an hour.
 */
export function createTicketDetailsReader(api: JiraApi): Tracker["details"] {
  let known: { fields: z.infer<typeof fieldList>; until: number } | undefined;

  /**
   * Finds the fields that have this name or id. Each team-managed project has a field of its own under the
   * same name.
   */
  async function fieldsNamed(field: string): Promise<z.infer<typeof fieldList>> {
    if (!known || known.until < Date.now()) {
      await api.self();
      known = { fields: await api.json(fieldList, "GET", "/field"), until: Date.now() + FIELD_LIST_MS };
    }
    return known.fields.filter(({ id, name }) => id === field || name.toLowerCase() === field.toLowerCase());
  }

  return async (key, criteriaField) => {
    const named = await fieldsNamed(criteriaField);
    const query = { fields: [...FIELDS, ...named.map(({ id }) => id)].join(",") };
    const issue = await api.unlessGone(api.json(issueSchema, "GET", urlPath`/issue/${key}`, { query }));
    if (!issue) return undefined;
    const { fields } = issue;
    const filled = named.find(({ id }) => textOf(fields[id]));
    return {
      restricted: Boolean(fields.security),
      components: (fields.components ?? []).map(({ name }) => stripInvisibleCharacters(name)),
      criteria: filled ? textOf(fields[filled.id]) : "",
      criteriaField: api.isCloud ? filled?.id : filled?.name,
      links: linksIn(fields),
    };
  };
}

function textOf(value: unknown): Markdown {
  if (richText.safeParse(value).success) return jiraToMarkdown(value);
  const items = checklist.safeParse(value).data ?? [];
  return bulletList(
    items.map((item) => escapeMarkdown(stripInvisibleCharacters(item.name ?? item.value ?? ""))).filter(Boolean),
  );
}

/**
 * Lists a ticket's parent, links and subtasks. A link names only its other end: `outwardIssue` goes with the `outward`
 * wording.
 */
function linksIn({ issuelinks, parent, subtasks }: Fields): TicketDetails["links"] {
  const linked = (issuelinks ?? []).flatMap(({ type, inwardIssue, outwardIssue }) => {
    const end = outwardIssue ?? inwardIssue;
    return end ? [{ relation: outwardIssue ? type.outward : type.inward, key: end.key }] : [];
  });
  return [
    ...(parent ? [{ relation: "is part of", key: parent.key }] : []),
    ...linked,
    ...(subtasks ?? []).map(({ key }) => ({ relation: "has the subtask", key })),
  ];
}
