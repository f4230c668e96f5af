import { JiraError, type Site } from "./site.ts";

export interface Call {
  Params: { key: string; id: string };
  Querystring: Record<string, string | undefined>;
}

export function noSuchIssue() {
  return new JiraError(404, "Issue does not exist or you do not have permission to see it.");
}

export function issueOf(site: Site, { key }: { key: string }) {
  const issue = site.find(key);
  if (!issue) throw noSuchIssue();
  return issue;
}

export function attachmentOf(site: Site, id: string) {
  const found = [...site.issues.values()].flatMap(({ attachments }) => attachments).find((file) => file.id === id);
  if (!found) throw new JiraError(404, `The attachment with id '${id}' does not exist`);
  return Buffer.from(found.bytes);
}
