import { createHash } from "node:crypto";
import { truncateToLine } from "../../base/truncate.ts";
import type { Tracker } from "../../domain/tracker.ts";
import { urlPath } from "../http/client.ts";
import type { Fetch } from "../http/transport.ts";
import { createJiraApi, type JiraSettings } from "./api.ts";
import { downloadJiraAttachment, uploadJiraAttachment } from "./attachments.ts";
import { saveJiraComment } from "./comments.ts";
import { createTicketDetailsReader } from "./details.ts";
import { isAssignableUser, isInJiraGroup } from "./permissions.ts";
import { searchByStatus, searchRecentlyChanged } from "./search.ts";
import { createStatusCatalog, isSameJiraName } from "./statuses.ts";
import { findFieldEditor, findLabelAuthor, readJiraTicket } from "./tickets.ts";
import { transitionJiraIssue } from "./transition.ts";
import { parseJiraWebhook } from "./webhook.ts";

export type { JiraSettings };

/** Creates the connector for Jira Cloud or Data Center. */
export function createJiraTracker(settings: JiraSettings, fetch: Fetch): Tracker {
  const api = createJiraApi(settings, fetch);
  const statuses = createStatusCatalog(api);
  return {
    receive: (request) => parseJiraWebhook(request, settings.webhookSecret),
    checkAccess: api.confirmToken,
    ticket: (keyOrId) => api.unlessGone(readJiraTicket(api, keyOrId)),
    recentlyChanged: (projects, minutes) => searchRecentlyChanged(api, projects, minutes),
    inStatus: (projects, status, minutes) => searchByStatus(api, statuses, projects, status, minutes),
    async hasStatus({ project, status }, name) {
      if (!status) return false;
      return (
        isSameJiraName(status.name, name) ||
        (await statuses.named(project, name)).some((each) => each.name === status.name)
      );
    },
    details: createTicketDetailsReader(api),
    download: (attachment) => downloadJiraAttachment(api, attachment),
    attach: (key, file) => uploadJiraAttachment(api, key, file),
    async deleteAttachment(id) {
      await api.unlessGone(api.send("DELETE", urlPath`/attachment/${id}`));
    },
    addComment: (key, draft) => saveJiraComment(api, key, draft),
    async editComment(key, id, draft) {
      await saveJiraComment(api, key, draft, id);
    },
    async deleteComment(key, id) {
      await api.unlessGone(api.send("DELETE", urlPath`/issue/${key}/comment/${id}`));
    },
    async link(key, { url, title }) {
      // Jira updates the link that has this id. It and the title may have 255 characters.
      const globalId = `aea:${createHash("sha256").update(url).digest("hex")}`;
      const object = { url, title: truncateToLine(title, 255) };
      await api.send("POST", urlPath`/issue/${key}/remotelink`, { body: { globalId, object } });
    },
    transition: (key, names) => transitionJiraIssue(api, statuses, key, names),
    async removeLabel(key, label) {
      await api.send("PUT", urlPath`/issue/${key}`, { body: { update: { labels: [{ remove: label }] } } });
    },
    labelledBy: (key, label) => api.unlessGone(findLabelAuthor(api, key, label)),
    changedBy: (key, field) => api.unlessGone(findFieldEditor(api, key, field)),
    mayWorkOn: (person, project) => isAssignableUser(api, person, project),
    inGroup: (person, group) => isInJiraGroup(api, person, group),
  };
}
