import { z } from "zod";
import { type Diagnosis, diagnose } from "../../domain/diagnosis.ts";
import { parseRepositoryName } from "../github-dialect/repository.ts";
import { patient } from "../http/patience.ts";
import type { Fetch } from "../http/transport.ts";
import { APP_EVENTS, APP_PERMISSIONS } from "./app.ts";
import type { GitHubSettings } from "./host.ts";
import { checked, connectOctokit } from "./octokit.ts";

const Installation = z.object({ permissions: z.record(z.string(), z.string()), events: z.array(z.string()) });

/** Only an App can ask what it has been granted, so a token gets no diagnosis. */
export async function diagnoseApp(settings: GitHubSettings, name: string, fetch: Fetch): Promise<Diagnosis[]> {
  const { url, app, webhookSecret } = settings;
  if (!app) return [];
  const mend = "Add that under the App's Permissions & events, then accept the change in its installation.";
  const found = await diagnose(`${name} App`, "Check APP_ID and PRIVATE_KEY, and install the App.", async () => {
    const octokit = await connectOctokit(url, { appId: app.id, privateKey: app.privateKey }, patient(fetch, "GitHub"));
    const { data } = await octokit.request("GET /repos/{owner}/{repo}/installation", { ...parseRepositoryName(name) });
    const { permissions, events } = checked(Installation, data, "the App's installation");
    const lacking = Object.entries(APP_PERMISSIONS)
      .filter(([key, level]) => permissions[key] !== level && permissions[key] !== "write")
      .map(([key, level]) => `${key} (${level})`);
    if (lacking.length > 0) return { result: "failed", detail: `The App lacks ${lacking.join(", ")}.`, mend };
    const unheard = webhookSecret ? APP_EVENTS.filter((event) => !events.includes(event)) : [];
    if (unheard.length > 0) return { result: "warning", detail: `The App is not sent ${unheard.join(", ")}.`, mend };
    return "The App has every permission that AEA needs.";
  });
  return [found];
}
