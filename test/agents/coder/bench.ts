import { expect } from "vitest";
import type { z } from "zod";
import { createCoderExpert } from "../../../src/agents/coder/expert.ts";
import { coderSettingsSchema } from "../../../src/agents/coder/settings.ts";
import { GUIDES_DIR } from "../../../src/config/package-files.ts";
import { type Expert, type Outcome, outcomeSchema, type Task } from "../../../src/domain/expert.ts";
import type { Model } from "../../../src/domain/model.ts";
import type { Ticket } from "../../../src/domain/ticket.ts";
import { type ChangeTesterOptions, withChangeTester } from "../../../src/jobs/changes/change-tester.ts";
import { recordInMemory } from "../../../src/jobs/changes/step-recorder.ts";
import { capsSchema } from "../../../src/model/caps.ts";
import { type ModelRequest, modelReplySchema } from "../../../src/model/provider.ts";
import { createPlainRunner } from "../../../src/sandbox/plain.ts";
import { openSearch } from "../../../src/search/search.ts";
import { withLocalRepository } from "../../../src/workspace/git/local.ts";
import { ledgerIn, modelWith } from "../../model/bench.ts";
import { type Files, git, initRepo } from "../../support/git.ts";
import { scratch } from "../../support/scratch.ts";

// Never closed, since the next test file of this process uses it too. Its threads end when they are idle.
const search = openSearch({ cacheDir: scratch() });

export const SOURCE = "src/pages.js";
export const TEST = "test/partial.js";
export const COMMAND = `node ${TEST}`;
export const testOf = (items: number, pages: number) =>
  `const assert = require("node:assert");\nconst { pageCount } = require("../src/pages.js");\nassert.strictEqual(pageCount(${items}, 10), ${pages});\n`;

export const FILES = {
  ".aea.yaml": "checks:\n  test: for test in test/*.js; do node $test || exit 1; done\n",
  [SOURCE]:
    "function pageCount(items, size) {\n  return Math.floor(items / size);\n}\nmodule.exports = { pageCount };\n",
  "src/list.js":
    'const { pageCount } = require("./pages.js");\nfunction footer(rows) {\n  return pageCount(rows, 10);\n}\n',
  "test/full.js": testOf(20, 2),
  "README.md": "# Pages\n",
};

export const NO_SANDBOX = { skipped: "This installation has no sandbox to run them in." };

export function ticket(fields: Partial<Ticket> & { said?: string[] } = {}): Ticket {
  const { said = [], ...rest } = fields;
  const author = { id: "7", name: "Reporter", kind: "person" as const };
  return {
    key: "WEB-1",
    project: "WEB",
    summary: "The last page is missing",
    description: "The page count of 21 items is 2, and should be 3.",
    earlierDescriptions: [],
    labels: [],
    attachments: [],
    comments: said.map((body, index) => ({ id: `${index}`, author, body, at: "2026-01-01T00:00:00Z" })),
    ...rest,
  };
}

/** One turn of the model: calls of tools, or an answer. */
export type Step = { calls: [name: string, input: object][] } | object;
/** The model's turns in the coder's conversation, or for each prompt. A turn that is not listed fails the test. */
export type Script = Step[] | Record<string, Step[]>;

export const call = (name: string, input: object = {}) => ({ calls: [[name, input]] as [string, object][] });
export const together = (...turns: ReturnType<typeof call>[]) => ({ calls: turns.flatMap(({ calls }) => calls) });
export const create = (path: string, content: string) => call("create", { path, content });
export const edit = (path: string, old_content: string, new_content: string) =>
  call("edit", { path, old_content, new_content });

export const plan = (fields: object = {}) =>
  call("plan", {
    summary: "`pageCount` rounds down.",
    kind: "feature",
    files: [{ path: SOURCE, action: "edit" }],
    steps: ["Round up in `pageCount`."],
    lines: 4,
    risk: "low",
    ...fields,
  });
export const finish = (fields: object = {}) =>
  call("finish", {
    title: "Count the last page",
    summary: "`pageCount` rounded down.",
    changes: ["`pageCount` rounds up."],
    ...fields,
  });
export const stop = (reason: string, fields: object = {}) => call("stop", { reason, why: "Why.", ...fields });
export const reproduce = (fields: object = {}) => call("reproduce", { command: COMMAND, expect: "2 !== 3", ...fields });
export const FIX = [edit(SOURCE, "Math.floor", "Math.ceil"), finish()];
export const REPRODUCE = [plan({ kind: "bug" }), create(TEST, testOf(21, 3)), reproduce()];

/** All that was sent under one prompt. */
export interface Conversation {
  requests: ModelRequest[];
  material: string;
  /** The last thing that the model was told before each turn but the first. */
  heard: string[];
  tools: string[];
}

export interface Setting extends Partial<Omit<Task, "workspace" | "workshop">> {
  dir?: string;
  files?: Files;
  settings?: z.input<typeof coderSettingsSchema>;
  caps?: z.input<typeof capsSchema>;
  /** Gives the expert that is to work, if that is not the coder alone. */
  expert?: (coder: Expert) => Expert;
  /** Sees each request first, and may throw as a service would. */
  service?: (request: ModelRequest) => void;
  workshop?: Partial<ChangeTesterOptions>;
}

/** The real coder, prompts, loop, index, git and gate. Only what the model says is scripted. */
export async function work(script: Script, setting: Setting = {}) {
  const {
    files,
    dir = initRepo(scratch(), files ?? FILES),
    settings = {},
    caps,
    service,
    expert = (coder) => coder,
    workshop: options,
    ...task
  } = setting;
  const { model, conversations } = scriptedModel(Array.isArray(script) ? { coder: script } : script, { caps, service });
  const base = git(dir, "rev-parse", "HEAD");
  return withLocalRepository(dir, async (repository) => {
    const commands = createPlainRunner({ env: { PATH: process.env.PATH } });
    const usual = { repository, base, commands, search: async () => search, secrets: [], protectedPaths: [] };
    const download = () => Promise.reject(new Error("There are no attachments."));
    const given = await withChangeTester({ ...usual, once: recordInMemory(), ...options }, (workshop) =>
      repository.withWorkspace(base, (workspace) =>
        expert(createCoderExpert(coderSettingsSchema.parse(settings))).work({
          ticket: ticket(),
          model,
          workspace,
          tester: workshop,
          download,
          ...task,
        }),
      ),
    );
    // As the store keeps it.
    const outcome = outcomeSchema.parse(JSON.parse(JSON.stringify(given)));
    const tree = outcome.status === "changed" ? await repository.treeOf(outcome.change) : base;
    return {
      dir,
      outcome,
      conversations,
      ...(conversations.coder ?? { requests: [], material: "", heard: [], tools: [] }),
      changes: git(dir, "diff", "--name-status", base, tree).split("\n").filter(Boolean),
      text: (path: string) => git(dir, "show", `${tree}:${path}`),
    };
  });
}

export function as<Status extends Outcome["status"]>(status: Status, outcome: Outcome) {
  if (outcome.status !== status) throw new Error(`Expected ${status}, but it is ${outcome.status}:\n${outcome.report}`);
  return outcome as Outcome & { status: Status };
}

function scriptedModel(script: Exclude<Script, Step[]>, { caps, service }: Setting) {
  const conversations: Partial<Record<keyof typeof script, Conversation>> = {};
  const options = { guides: GUIDES_DIR, ledger: ledgerIn(), caps: capsSchema.parse(caps) };

  function modelFor(name: string) {
    const prompt = name.replace("coder-", "") as keyof typeof script;
    async function provider(request: ModelRequest) {
      service?.(request);
      const tools = request.tools.map((tool) => tool.name);
      conversations[prompt] ??= { requests: [], material: request.messages[1].text, heard: [], tools };
      const turn = conversations[prompt].requests.push(structuredClone(request)) - 1;
      const last = request.messages.at(-1)?.text ?? "";
      if (turn > 0) conversations[prompt].heard.push(last);
      const step = script[prompt]?.[turn];
      if (!step) throw new Error(`The script has no turn ${turn} for ${prompt}, after:\n${last}`);
      const toolCalls = ("calls" in step ? step.calls : []).map(([name, input], index) => ({
        id: `${turn}-${index}`,
        name,
        arguments: JSON.stringify(input),
      }));
      const reply = modelReplySchema.parse({ text: "calls" in step ? "" : JSON.stringify(step), toolCalls });
      return { reply, usage: { inputTokens: 100, outputTokens: 10 } };
    }
    return modelWith({ ...options, provider });
  }
  const model: Model = {
    ask: (question) => modelFor(question.prompt).ask(question),
    converse: (task) => modelFor(task.prompt).converse(task),
  };
  return { model, conversations };
}

/** Checks that each request has the same tools as the one before it, and begins with all of its messages. */
export function expectAppendOnly(requests: readonly ModelRequest[]) {
  expect(requests.length).toBeGreaterThan(1);
  for (const [at, { tools, messages }] of requests.slice(1).entries()) {
    const before = requests[at];
    expect(JSON.stringify([tools, messages.slice(0, before.messages.length)])).toBe(
      JSON.stringify([before.tools, before.messages]),
    );
  }
}
