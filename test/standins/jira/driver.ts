import { addComment, issueEvent, moveTo, recordChanges, setLabels } from "./events.ts";
import { isPublic } from "./json.ts";
import { issueOf } from "./request.ts";
import { type Actor, type Change, CRITERIA_FIELD, type Site, STATUSES, type StoredIssue } from "./site.ts";
import { plainText, typed } from "./text.ts";

/** What people do in Jira's own pages. Texts are Markdown. */
export function driver(site: Site) {
  const issue = (key: string) => issueOf(site, { key });

  function comment(
    key: string,
    text: string,
    author: Actor,
    restricted: boolean,
    properties = new Map<string, unknown>(),
  ) {
    const { adf, wiki } = typed(text);
    return addComment(site, issue(key), { author, body: site.isCloud ? adf : wiki, properties, restricted }).id;
  }

  return {
    createTicket(ticket: {
      key: string;
      summary: string;
      description?: string;
      labels?: readonly string[];
      by?: Actor;
      daysAgo?: number;
      securityLevel?: string;
    }) {
      const { key, summary, description, labels = [], by = "reporter", daysAgo = 0, securityLevel } = ticket;
      const created: StoredIssue = {
        id: site.nextId(),
        key,
        summary,
        description: description ? typed(description) : null,
        labels: labels.toSorted(),
        status: STATUSES[0],
        creator: by,
        created: site.now() - daysAgo * 86_400_000,
        securityLevel,
        updated: site.now(),
        comments: [],
        histories: [],
        attachments: [],
        links: [],
      };
      site.issues.set(key, created);
      issueEvent(site, "created", created, by);
    },
    edit(
      key: string,
      { summary, description, by = "reporter" }: { summary?: string; description?: string; by?: Actor },
    ) {
      const edited = issue(key);
      const changes: Change[] = [];
      if (summary !== undefined) {
        changes.push({ field: "summary", fromString: edited.summary, toString: summary });
        edited.summary = summary;
      }
      if (description !== undefined) {
        const fromString = edited.description?.wiki ?? null;
        edited.description = typed(description);
        changes.push({ field: "description", fromString, toString: edited.description.wiki });
      }
      recordChanges(site, edited, by, changes);
    },
    setDetails(
      key: string,
      {
        criteria,
        by = "reporter",
        ...rest
      }: Pick<StoredIssue, "components" | "securityLevel" | "blocks" | "parent"> & { criteria?: string; by?: Actor },
    ) {
      const fields = { ...rest, ...(criteria && { criteria: typed(criteria) }) };
      Object.assign(issue(key), fields);
      const inHistory = (field: string) =>
        field === "criteria" ? CRITERIA_FIELD[site.isCloud ? "id" : "name"] : field;
      const changes = Object.keys(fields).map((field) => ({ field: inHistory(field), fromString: null, toString: "" }));
      recordChanges(site, issue(key), by, changes);
    },
    addLabel(key: string, label: string, by: Actor = "reporter") {
      setLabels(site, issue(key), by, [...issue(key).labels, label]);
    },
    removeLabel(key: string, label: string) {
      const kept = issue(key).labels.filter((other) => other !== label);
      setLabels(site, issue(key), "reporter", kept);
    },
    comment: (key: string, text: string, by: Actor = "reporter") => comment(key, text, by, false),
    restrictedComment: (key: string, text: string) => comment(key, text, "reporter", true),
    internalComment: (key: string, text: string) =>
      comment(key, text, "reporter", false, new Map([["sd.public.comment", { internal: true }]])),
    /** The authors of the comments that a customer would see. */
    portal: (key: string) =>
      issue(key)
        .comments.filter(isPublic)
        .map(({ author }) => author),
    assignable: site.assignable,
    serviceProjects: site.serviceProjects,
    attach(key: string, name: string, bytes: Uint8Array, author: Actor = "reporter") {
      issue(key).attachments.push({ id: site.nextId(), name, bytes, created: site.now(), author });
      recordChanges(site, issue(key), "reporter", [{ field: "Attachment", fromString: null, toString: name }]);
    },
    assignToAea(key: string, by: Actor = "reporter") {
      issue(key).assignee = "aea";
      recordChanges(site, issue(key), by, [{ field: "assignee", fromString: null, toString: "AEA" }]);
    },
    assign(key: string, to: Actor | undefined) {
      issue(key).assignee = to;
      recordChanges(site, issue(key), "reporter", [{ field: "assignee", fromString: null, toString: to ?? null }]);
    },
    move(key: string, newKey: string) {
      const moved = issue(key);
      site.issues.delete(moved.key);
      Object.assign(moved, { key: newKey, formerKeys: [...(moved.formerKeys ?? []), moved.key] });
      site.issues.set(newKey, moved);
      recordChanges(site, moved, "reporter", [{ field: "Key", fromString: key, toString: newKey }]);
    },
    attachments: (key: string) => issue(key).attachments,
    setStatus(key: string, name: string) {
      const status = STATUSES.find((candidate) => candidate.name === name);
      if (!status) throw new Error(`The workflow has no status ${name}.`);
      moveTo(site, issue(key), "reporter", status);
    },
    deleteTicket(key: string) {
      const deleted = issue(key);
      site.issues.delete(key);
      issueEvent(site, "deleted", deleted, "reporter");
    },
    view(key: string) {
      const { status, labels, comments, links } = issue(key);
      return {
        status: status.name,
        labels: [...labels],
        comments: comments.map(({ id, author, body }) => ({ id, author, text: plainText(body) })),
        links: links.map(({ url, title }) => ({ url, title })),
      };
    },
  };
}
