import { z } from "zod";
import { PermanentError } from "../../base/errors.ts";
import type { Comment } from "../../domain/comment.ts";
import { type Attachment, MAX_ATTACHMENT_BYTES, type Ticket } from "../../domain/ticket.ts";
import { timestampSchema } from "../http/validate-response.ts";
import { createMentionResolver, jiraAccountIdOf, jiraPersonOf, jiraUserSchema } from "./accounts.ts";
import { changelogEntrySchema, findEarlierDescriptions, findFieldChanges, sortByCreated } from "./changelog.ts";
import { stripInvisibleCharacters } from "./markup/hidden-text.ts";
import type { MentionResolver } from "./markup/inline-to-markdown.ts";
import { jiraToMarkdown } from "./markup/jira-to-markdown.ts";

export const JIRA_ISSUE_KEY = /^[A-Z][A-Z0-9_]{0,254}-\d{1,18}$/i;

/** Automation sends numbers where the REST API and webhooks send strings. */
export const jiraIdSchema = z.union([z.string(), z.number()]).transform(String);

export const jiraCommentSchema = z.object({
  id: jiraIdSchema.optional(),
  author: jiraUserSchema.nullish(),
  body: z.unknown().optional(),
  created: timestampSchema.nullish(),
  updated: timestampSchema.nullish(),
  visibility: z.object({}).nullish(),
  jsdPublic: z.boolean().nullish(),
  properties: z.array(z.object({ key: z.string(), value: z.unknown() })).nullish(),
});

const attachmentSchema = z.object({
  id: jiraIdSchema.optional(),
  filename: z.string(),
  size: z.number().default(0),
  content: z.string().optional(),
  created: timestampSchema.nullish(),
  author: jiraUserSchema.nullish(),
});

/** A Jira issue. The schema is lenient, since it also reads files that people have cut down or written by hand. */
export const jiraIssueSchema = z.object({
  id: jiraIdSchema.nullish(),
  key: z.string().regex(JIRA_ISSUE_KEY, "Expected a key such as MAT-101"),
  fields: z.object({
    summary: z.string(),
    description: z.unknown().optional(),
    labels: z.array(z.string()).nullish(),
    status: z.object({ name: z.string(), statusCategory: z.object({ key: z.string() }).nullish() }).nullish(),
    reporter: jiraUserSchema.nullish(),
    creator: jiraUserSchema.nullish(),
    created: timestampSchema.nullish(),
    security: z.object({ name: z.string().default("unnamed") }).nullish(),
    project: z.object({ projectTypeKey: z.string().nullish() }).nullish(),
    assignee: jiraUserSchema.nullish(),
    attachment: z.array(attachmentSchema).nullish(),
    comment: z.object({ comments: z.array(jiraCommentSchema) }).nullish(),
  }),
  changelog: z.object({ histories: z.array(changelogEntrySchema).nullish(), total: z.number().optional() }).nullish(),
});

export type JiraIssue = z.infer<typeof jiraIssueSchema>;
export type JiraComment = z.infer<typeof jiraCommentSchema>;

export const MARK_PROPERTY = "aea.mark";
export const INTERNAL_PROPERTY = "sd.public.comment";
const markValue = z.object({ mark: z.string() });
const internalValue = z.object({ internal: z.union([z.literal(true), z.literal("true")]) });

/**
 * Converts a Jira issue to a ticket. `selfId` is our own account, where there is one. The issue's comments and
 * changelog are taken as complete.
 */
export function jiraIssueToTicket(issue: JiraIssue, selfId?: string): Ticket {
  const { fields } = issue;
  const key = issue.key.toUpperCase();
  const category = fields.status?.statusCategory?.key ?? "new";
  const comments = (fields.comment?.comments ?? []).filter((comment) => isReadable(comment, selfId));
  const nameOf = createMentionResolver(
    [fields.reporter, fields.creator, ...comments.map(({ author }) => author)],
    selfId,
  );
  const restrictedComments = sortByCreated(fields.comment?.comments ?? [])
    .filter((comment) => selfId && !isReadable(comment, selfId))
    .map((comment, index) => {
      const { id, author, at } = toComment({ ...comment, body: null }, index, nameOf, selfId);
      // It is not parsed, so that text which is never used cannot make the ticket too large.
      const raw = JSON.stringify(comment.body ?? "").toLowerCase();
      return { id, author, at, mentionsAea: /@aea\b/.test(raw) || raw.includes(String(selfId).toLowerCase()) };
    });
  const formerKeys = findFieldChanges("Key", issue.changelog?.histories ?? [])
    .map(({ from }) => from)
    .filter((former) => JIRA_ISSUE_KEY.test(former));
  return {
    key,
    project: key.slice(0, key.lastIndexOf("-")),
    summary: stripInvisibleCharacters(fields.summary).trim(),
    description: jiraToMarkdown(fields.description, nameOf),
    earlierDescriptions: findEarlierDescriptions(issue.changelog?.histories ?? [], nameOf),
    ...(formerKeys.length > 0 && { formerKeys }),
    labels: fields.labels ?? [],
    ...(fields.status && {
      status: { name: fields.status.name, started: category !== "new", done: category === "done" },
    }),
    ...(fields.assignee && { assignee: jiraPersonOf(fields.assignee, selfId) }),
    ...(fields.reporter && { reporter: jiraPersonOf(fields.reporter, selfId) }),
    ...(fields.creator && { creator: jiraPersonOf(fields.creator, selfId) }),
    ...(fields.created && { createdAt: fields.created }),
    ...(fields.security && { securityLevel: stripInvisibleCharacters(fields.security.name) || "unnamed" }),
    ...(isInServiceProject(issue) && { inServiceProject: true }),
    comments: sortByCreated(comments).map((comment, index) => toComment(comment, index, nameOf, selfId)),
    ...(restrictedComments.length > 0 && { restrictedComments }),
    attachments: (fields.attachment ?? []).map((attachment, index) => toAttachment(attachment, index, selfId)),
  };
}

export function isInServiceProject({ fields }: JiraIssue): boolean {
  return fields.project?.projectTypeKey === "service_desk";
}

export function jiraCommentMarkOf(comment: JiraComment): string | undefined {
  return markValue.safeParse(property(comment, MARK_PROPERTY)).data?.mark;
}

export function assertAttachmentSize(attachment: string, bytes: number): void {
  if (bytes <= MAX_ATTACHMENT_BYTES) return;
  throw new PermanentError(
    `${attachment} is over ${MAX_ATTACHMENT_BYTES / 2 ** 20} MB, the limit. Attach only the part that is needed.`,
  );
}

export function isInternalComment(comment: JiraComment): boolean {
  return comment.jsdPublic === false || internalValue.safeParse(property(comment, INTERNAL_PROPERTY)).success;
}

/**
 * Whether AEA may use a comment. What was written for a role or a group must not reach a pull request. An internal note
 * may be meant for our account, so it is left out only where there is none.
 */
function isReadable(comment: JiraComment, selfId: string | undefined): boolean {
  if (jiraAccountIdOf(comment.author) === selfId) return true;
  return !comment.visibility && (selfId !== undefined || !isInternalComment(comment));
}

function property(comment: JiraComment, key: string): unknown {
  return comment.properties?.find((candidate) => candidate.key === key)?.value;
}

function toComment(comment: JiraComment, index: number, nameOf: MentionResolver, selfId: string | undefined): Comment {
  const isOurs = jiraAccountIdOf(comment.author) === selfId;
  const mark = jiraCommentMarkOf(comment);
  const author = jiraPersonOf(comment.author, selfId);
  return {
    id: comment.id ?? String(index + 1),
    // Another account's mark proves nothing, but its comment is not obeyed: that account may once have been ours.
    author: mark !== undefined && !isOurs ? { ...author, kind: "bot" } : author,
    body: jiraToMarkdown(comment.body, nameOf),
    // A file may give no dates, and then only the order is known.
    at: comment.updated ?? comment.created ?? new Date(index).toISOString(),
    ...(mark !== undefined && isOurs && { mark }),
    ...(!isOurs && isInternalComment(comment) && { internal: true }),
  };
}

function toAttachment(file: z.infer<typeof attachmentSchema>, index: number, selfId: string | undefined): Attachment {
  return {
    id: file.id ?? String(index + 1),
    name: file.filename,
    bytes: file.size,
    ...(file.created && { at: file.created }),
    ...(file.author && { author: jiraPersonOf(file.author, selfId) }),
  };
}
