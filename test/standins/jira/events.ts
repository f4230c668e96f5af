import { randomUUID } from "node:crypto";
import { commentJson, historyJson, issueJson, userJson } from "./json.ts";
import type { Account, Change, Site, Status, StoredComment, StoredIssue } from "./site.ts";
import { plainText } from "./text.ts";

// Every write fires a webhook, the bot's own too.

export function issueEvent(site: Site, event: string, issue: StoredIssue, by: Account, more: object = {}) {
  const json = issueJson(site, issue);
  const fields = { ...json.fields, description: issue.description?.wiki ?? null };
  send(site, { webhookEvent: `jira:issue_${event}`, user: userJson(site, by), issue: { ...json, fields }, ...more });
}

export function recordChanges(site: Site, issue: StoredIssue, by: Account, items: Change[]) {
  if (items.length === 0) return;
  issue.updated = site.now();
  const history = { id: site.nextId(), author: by, created: issue.updated, items };
  issue.histories.push(history);
  issueEvent(site, "updated", issue, by, { changelog: { id: history.id, items: historyJson(site, history).items } });
}

export function setLabels(site: Site, issue: StoredIssue, by: Account, labels: readonly string[]) {
  const fromString = issue.labels.join(" ");
  issue.labels = [...new Set(labels)].sort();
  const change = { field: "labels", fromString, toString: issue.labels.join(" ") };
  if (change.toString !== fromString) recordChanges(site, issue, by, [change]);
}

export function moveTo(site: Site, issue: StoredIssue, by: Account, status: Status) {
  const fromString = issue.status.name;
  issue.status = status;
  recordChanges(site, issue, by, [{ field: "status", fromString, toString: status.name }]);
}

export function addComment(
  site: Site,
  issue: StoredIssue,
  written: Pick<StoredComment, "author" | "body" | "properties" | "restricted">,
) {
  const created = site.now();
  const comment = { ...written, id: site.nextId(), created, updated: created };
  issue.comments.push(comment);
  commentEvent(site, "created", issue, comment);
  return comment;
}

/** Cloud's event has an issue with no labels. Data Center's has no issue, and a second event follows it. */
export function commentEvent(site: Site, event: string, issue: StoredIssue, stored: StoredComment) {
  issue.updated = site.now();
  const comment = { ...commentJson(site, issue, stored), body: plainText(stored.body) };
  const slimIssue = site.isCloud ? issueJson(site, issue, ["summary", "project", "status"]) : undefined;
  send(site, { webhookEvent: `comment_${event}`, comment, issue: slimIssue });
  if (!site.isCloud) issueEvent(site, "updated", issue, stored.author, { comment });
}

function send(site: Site, payload: object) {
  const headers: Record<string, string> = site.isCloud ? { "x-atlassian-webhook-identifier": randomUUID() } : {};
  site.webhooks.send({ timestamp: Date.now(), ...payload }, headers);
}
