import { runGit } from "../../standins/hosted-repositories.ts";
import { gitActs, rowOf, TABLE } from "../../support/papers.ts";
import type { RunRecord } from "../record.ts";
import type { Lane, Surroundings } from "./surroundings.ts";

/** What the stories share. */
export interface Scene {
  world: Surroundings;
  record: RunRecord;
  /** What happens just before the next push of a ticket's branch reaches the forge, by the ticket's key. */
  beforePush: Map<string, () => Promise<unknown>>;
  /** Until when each origin refuses AEA's token, in epoch milliseconds. */
  expired: Map<string, number>;
  post(path: string, body: object): Promise<number | undefined>;
  /** The operator's acts take turns, since a restore would undo a cancel or a retry that it came in the middle of. */
  asOperator<T>(act: () => Promise<T>): Promise<T>;
  restart(): Promise<void>;
}

export type Story = ReturnType<typeof startStory>;

/** One ticket as its people know it, with their ways of looking at Jira and the forge. */
export function startStory(scene: Scene, lane: Lane, number: number) {
  const { forge, listed } = lane;
  const { jira } = scene.world;
  const key = `CHAOS-${number}`;
  const git = (...args: string[]) => runGit(forge.gitDir(listed.name), ...args);
  const until = <T>(what: string, look: () => T | Promise<T>) =>
    scene.record.until(`${what} (${key} in ${listed.name})`, look);
  const patterns = [`refs/heads/aea/*-${number}`, `refs/heads/aea/*-${number}-*`];
  const branches = async () =>
    (await git("for-each-ref", "--format=%(refname:strip=2)", ...patterns))
      .split("\n")
      .filter((branch) => branch.split("-")[1] === String(number));
  let serial = 0;

  const story = {
    ...scene,
    ...gitActs(forge, listed.name),
    lane,
    forge,
    get repo() {
      return listed.name;
    },
    number,
    jira,
    key,
    git,
    until,
    size: `S${number}`,
    /** Each width that the ticket has given, the present one last. */
    widths: [100],
    /** The files that reviewers asked for or people pushed, all of which the base must get. */
    wanted: [] as string[],
    /** The pull request that people are looking at. */
    pull: { number: 0, branch: "", base: "" },
    /** The key of its job, which is the moved ticket's if a restore came before AEA's first comment. */
    jobKey: (): string => story.pull.branch.match(/\w+-\d+/)?.[0] ?? key,
    /** How many pull requests the story calls for. */
    pulls: 0,
    /** The path of a file that belongs to this ticket. */
    newFile: (kind: string) => `${key}/${kind}${++serial}.txt`,
    nextSerial: () => ++serial,
    said: (words: string) => jira.view(key).comments.some(({ text }) => text.includes(words)),
    /** An act that loses a race with AEA's push is made again, as a person would. */
    atLast: (what: string, act: () => Promise<unknown>) =>
      until(what, () =>
        act().then(
          () => true,
          (error) => scene.record.note(`${key}: ${what}: ${error.message}`),
        ),
      ),
    seen: async () =>
      forge.pull ? forge.pull(listed.name, story.pull.number) : (await forge.pulls(listed.name))[story.pull.number - 1],

    /** The ticket's pull requests, oldest first, as AEA's connector finds them. A real Gitea is slow to list them all. */
    async allPulls() {
      const connector = forge.connect().repository(listed.name);
      const found = await Promise.all((await branches()).map((branch) => connector.findPull(branch)));
      return found.filter((pull) => pull !== undefined).toSorted((one, other) => one.number - other.number);
    },

    async nextPull() {
      await until("a link to a new pull request", () => jira.view(key).links.length > story.pulls);
      const { number, branch, base } = (await story.allPulls()).at(-1) ?? story.pull;
      story.pull = { number, branch, base };
      story.pulls++;
    },

    /** Comments, and waits for one more comment of AEA's with these words. */
    async ask(text: string, words: string) {
      const answers = async () =>
        (await story.seen()).comments.filter((each) => each.author === "aea" && each.text.includes(words)).length;
      const before = await answers();
      await forge.comment(listed.name, story.pull.number, { by: "reviewer", text });
      await until(`an answer to "${text}"`, async () => (await answers()) > before);
    },

    followsTicket: () =>
      until("the branch to follow the ticket", async () =>
        (await git("show", `${story.pull.branch}:${TABLE}`)).includes(rowOf(story.size, story.widths.at(-1))),
      ),
  };
  return story;
}
