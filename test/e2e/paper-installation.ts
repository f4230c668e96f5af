import { startGitHub } from "../standins/github/index.ts";
import { git, initRepo } from "../support/git.ts";
import { gitActs, PAPER_FILES, paperModel, paperTicket, TABLE } from "../support/papers.ts";
import { scratch } from "../support/scratch.ts";
import { type InstallationOptions, install } from "./installation.ts";

/** The service with one repository of paper sizes on GitHub for each key, and what people do to it. */
export async function installPapers(keys: string, more: InstallationOptions["projects"] = {}, webhooks = true) {
  const forge = await startGitHub();
  const origin = initRepo(scratch(), PAPER_FILES);
  const site = await install({
    forges: { github: forge },
    webhooks,
    projects: { ...Object.fromEntries(keys.split(" ").map((key) => [key, { drafts: false }])), ...more },
    settings: { review: { quietSeconds: 0.1 }, sandbox: { kind: "unsandboxed" } },
  });
  site.model.answerWith(paperModel);

  async function repository(key: string, from = origin) {
    const project = await site.project(key, from);
    const { repo } = project;
    const text = (revision: string, path = TABLE) => project.bytes(revision, path).toString();
    return {
      ...project,
      ...gitActs(forge, repo),
      text,
      files: (revision: string) => git(forge.gitDir(repo), "ls-tree", "-r", "--name-only", revision).split("\n"),
      add: (number: number) => project.open(number, paperTicket(`S${number}`)),
      file: (number: number) =>
        site.jira.createTicket({ key: `${key}-${number}`, ...paperTicket(`S${number}`), labels: [`repo:${repo}`] }),
      has: (branch: string, row: string) => site.eventually(`${row} on ${branch}`, () => text(branch).includes(row)),
      opened: (branch: string) => site.eventually(`a pull request from ${branch}`, () => project.pull(branch)),
      /** Keeps the forge from opening a pull request until `resume` is called. */
      refusePulls() {
        const down = { method: "POST", path: new RegExp(`${repo}/pulls$`), times: 1000, effect: { status: 503 } };
        forge.standin.inject(down);
        return {
          isRefused: () => site.eventually(`a pull request in ${repo} to be refused`, () => down.times < 1000),
          resume: () => Object.assign(down, { times: 0 }),
        };
      },
      /** Runs `act` just before the forge takes the bot's next push. */
      beforePush: (act: () => Promise<unknown> | unknown) =>
        forge.standin.inject({
          method: "POST",
          path: new RegExp(`${repo}.git/git-receive-pack`),
          effect: async () => void (await act()),
        }),
      /** Runs `act` when the bot, with its change made, asks whether the ticket's branch is free. */
      beforeDelivery: (act: () => Promise<unknown> | unknown) =>
        forge.standin.inject({
          method: "GET",
          path: new RegExp(`${repo}/pulls\\?`),
          effect: async () => void (await act()),
        }),
    };
  }

  const done = (key: string) => site.eventually(`${key} to be done`, () => site.jira.view(key).status === "Done");
  const jobOf = async (key: string) => (await site.service.request(`/api/jobs/${key}`)).json();
  const reaches = (key: string, state: string) =>
    site.eventually(`${key} to be ${state}`, async () => (await jobOf(key)).state === state);
  /** Presses a button of the dashboard, and again if the answer is that a worker is busy and nothing was changed. */
  const post = (key: string, action: string, body = {}) =>
    site.eventually(`${key} to be free for a ${action}`, async () => {
      const response = await site.service.request(`/api/jobs/${key}/${action}`, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(body),
      });
      return response.status === 503 ? undefined : response;
    });

  return { site, forge, repository, done, jobOf, reaches, post };
}
