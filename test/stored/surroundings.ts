import iconv from "iconv-lite";
import { DATABASE, suggestion } from "../e2e/installation.ts";
import { startGitHub } from "../standins/github/index.ts";
import { startJira } from "../standins/jira/index.ts";
import { coderTurn, type ModelRequest, startModel } from "../standins/model.ts";
import { gitBytes } from "../support/git.ts";
import { jiraEnv, startService } from "../support/service.ts";
import { until } from "../support/until.ts";

export const REPO = "acme/materials";
export const NOTE = "notes/status.txt";

/** What a release left behind, apart from its data folder and its repository. */
export interface Left {
  tickets: { key: string; summary: string; description: string; labels: string[] }[];
  /** In the order of their numbers. */
  pulls: { branch: string; title: string }[];
  /** The API's answers, by path. */
  answers: Record<string, Record<string, unknown>>;
  /** From format 2 on: a ticket whose job had a review round, and was then paused. */
  paused?: string;
  /** From format 2 on: a ticket whose commit reached the forge, but whose worker was killed before it heard so. */
  pushing?: string;
}

/** The stand-ins around an installation, the same when its data is written and when it is opened. */
export async function startSurroundings(repository: string) {
  const [jira, github, model] = await Promise.all([startJira("cloud"), startGitHub(), startModel(riskyNote)]);
  await github.createRepository(REPO, repository);
  return {
    jira,
    github,
    /** Asks, in a suggestion block, for a tensile strength that differs from the ticket's. */
    suggestAnotherValue(key: string, pull: number) {
      const lines = iconv
        .decode(gitBytes(github.gitDir(REPO), "show", `aea/${key}:${DATABASE}`), "cp949")
        .split(/\r?\n/);
      const at = lines.findLastIndex((line) => line.includes("OR420), 560.0"));
      const inline = [{ path: DATABASE, line: at + 1, text: suggestion(lines[at].replace("560.0", "561.0")) }];
      return github.review(REPO, pull, { by: "reviewer", verdict: "changes-requested", inline });
    },
    async serve(dir: string) {
      const settings = {
        forges: { github: github.settings },
        repositories: [{ name: REPO, projects: ["MAT"], drafts: false }],
        context: { projects: ["MAT"], pollSeconds: 0 },
        review: { quietSeconds: 0 },
        sandbox: { kind: "unsandboxed" },
        pollSeconds: 0,
        // However old the data has become.
        retentionDays: 0,
      };
      const service = await startService({ dir, settings, env: { ...jiraEnv(jira.settings), ...model.env } });
      jira.sendWebhooksTo(`${service.url}/webhook/jira`);
      await github.sendWebhooksTo(REPO, `${service.url}/webhook/github`);
      const get = async (path: string) => (await service.request(path)).json();
      return {
        service,
        get,
        reaches: (key: string, state: string) =>
          until(`${key} to be ${state}`, async () => (await get(`/api/jobs/${key}`)).state === state),
      };
    },
    close: () => Promise.all([jira, github, model].map((each) => each.close())),
  };
}

/** Plans a one-word edit, and rates it as risky so that it waits for approval. */
function riskyNote(request: ModelRequest) {
  const summary = "The status becomes final.";
  if (request.instructions.includes("You triage")) {
    return { verdict: "AUTOMATABLE", expert: "coder", kind: "feature", risk: "high", confidence: 0.9, reason: summary };
  }
  const plan = { title: "Mark the status as final", summary, risk: "high", concerns: ["It is published."] };
  return coderTurn(request, { path: NOTE, old_content: "Draft", new_content: "Final" }, plan);
}
