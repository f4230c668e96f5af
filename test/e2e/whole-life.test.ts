import { afterAll, beforeAll, describe, it } from "vitest";
import { everyForge, gitea, PROJECTS } from "./forges.ts";
import { type Installation, install } from "./installation.ts";
import { scenarioModel, wholeLife } from "./scenario.ts";

const SET_UPS = [
  // Bitbucket Data Center has no webhook for builds, so it needs the poller either way.
  { title: "Jira Cloud, by webhooks", jira: "cloud", auth: "app", webhooks: true, echo: false, pollSeconds: 3 },
  {
    title: "Jira Data Center, by polling alone, beside another bot",
    jira: "data-center",
    auth: "token",
    webhooks: false,
    echo: true,
    pollSeconds: 0.7,
  },
] as const;

describe.each(SET_UPS)("a ticket's whole life on $title", ({ jira, auth, webhooks, echo, pollSeconds }) => {
  let site: Installation;
  beforeAll(async () => {
    site = await install({
      ...(await everyForge(auth)),
      jira,
      webhooks,
      settings: { pollSeconds, review: { quietSeconds: 2 } },
    });
    site.model.answerWith(scenarioModel);
  });
  afterAll(() => site?.close());

  for (const [kind, key] of Object.entries(PROJECTS)) {
    it.concurrent.skipIf(kind === "gitea" && !gitea)(
      `with ${kind}`,
      async () => wholeLife(site, await site.project(key), { echo }),
      240_000,
    );
  }
});
