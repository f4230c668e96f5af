import { describe, expect, test } from "vitest";
import { reasonsToApproveChange, reasonsToApprovePlan } from "../../../src/agents/coder/approval.ts";
import { coderSettingsSchema } from "../../../src/agents/coder/settings.ts";
import type { Outcome } from "../../../src/domain/expert.ts";
import { commitFiles } from "../../support/git.ts";
import {
  as,
  call,
  create,
  edit,
  expectAppendOnly,
  FIX,
  finish,
  NO_SANDBOX,
  plan,
  REPRODUCE,
  type Script,
  type Setting,
  SOURCE,
  TEST,
  ticket,
  together,
  work,
} from "./bench.ts";

const rules = (approval: object = {}) => coderSettingsSchema.parse({ approval }).approval;
const quickly = (script: Script, setting: Setting = {}) =>
  work(script, { workshop: { commands: NO_SANDBOX }, ...setting });
const decided = (outcome: Outcome, approved: boolean) => ({ memo: as("needs-approval", outcome).memo, approved });
const RISKY = [plan({ risk: "high", concerns: ["Stored links to pages will shift."] })];

const fixAdding = (path: string) => [create(path, "1;\n"), FIX[0], finish({ changes: [`Adds ${path}.`] })];

describe("the rules", () => {
  test.each([
    [{}, "medium", ["src/author.js", "src/oauthless/a.js"], 400, []],
    [{}, "high", ["a.js"], 1, ["risk"]],
    [{ risk: "low" }, "low", ["a.js"], 1, ["risk"]],
    [{ risk: "never" }, "high", ["a.js"], 1, []],
    [{}, "low", ["migrations/1.sql"], 1, ["path"]],
    [{}, "low", ["app/Auth/Login.cs", "lib/auth.py"], 1, ["path", "path"]],
    [{ paths: ["solver/", "src/db"] }, "low", ["x/solver/a.c", "src/db/b/c.c"], 1, ["path", "path"]],
    [{ maxFiles: 1 }, "low", ["a", "b"], 401, ["files", "lines"]],
  ] as const)("%j, %s risk, %j, %i lines: %j", async (approval, risk, paths, lines, expected) => {
    const reasons = await reasonsToApprovePlan(rules(approval), ["low", risk], { paths, lines });
    expect(reasons.map(({ rule }) => rule)).toEqual(expected);
  });

  test.each([
    [true, ["auth/a.js", "test/a.test.js"], 60, []],
    [true, ["auth/a.js"], 61, ["larger"]],
    [true, ["auth/a.js", "b.js"], 10, ["unplanned"]],
    [false, ["auth/a.js", "b.js"], 400, []],
    [false, ["auth/a.js", "migrations/1.sql"], 401, ["path", "lines"]],
  ])("approved %s, a change to %j of %i lines: %j", async (approved, paths, lines, expected) => {
    const planned = { paths: ["auth/a.js"], lines: 10 };
    const reasons = await reasonsToApproveChange(rules(), { planned, actual: { paths, lines }, approved });
    expect(reasons.map(({ rule }) => rule)).toEqual(expected);
  });
});

describe("a risky plan", () => {
  test("is posted with its concerns, and the same conversation goes on once it is approved", async () => {
    const { outcome, dir, requests } = await quickly([call("files"), together(...RISKY, ...FIX)]);
    expect(outcome.report).toBe(
      [
        "This plan needs approval before any code is written.",
        "- The risk is rated high.",
        "## Plan\n\n`pageCount` rounds down.\n\n1. Round up in `pageCount`.",
        "## Files\n\n- `src/pages.js` (edit)\n\nAbout 4 changed lines. Risk: high.",
        "## Concerns\n\n- Stored links to pages will shift.",
      ].join("\n\n"),
    );
    commitFiles(dir, { "pages.md": "The page count of the last page.\n" });
    const approved = await quickly(FIX, { dir, plan: decided(outcome, true) });
    expectAppendOnly([...requests, ...approved.requests]);
    expect(approved.requests[0].messages.at(-1)?.text).toMatch(/^Not run.*new commits.*The plan is approved/s);
    expect(approved.changes).toEqual([`M\t${SOURCE}`]);
  });

  test("is followed in a new conversation if the stored one is missing, or had other tools", async () => {
    const { outcome, dir } = await quickly(RISKY);
    const { memo } = decided(outcome, true);
    for (const run of [
      await quickly(FIX, { dir, plan: { memo: { ...(memo as object), paused: undefined }, approved: true } }),
      await work(FIX, { dir, plan: { memo, approved: true } }),
    ]) {
      expect(run.material).toMatch(/It is approved.*1\. Round up in `pageCount`/s);
      expect(run.outcome.status).toBe("changed");
    }
  });

  test("is made again in a new conversation after an edit of the ticket", async () => {
    const { outcome, dir } = await quickly(RISKY);
    const edited = { dir, plan: decided(outcome, false), ticket: ticket({ description: "Round to the nearest." }) };
    expect((await quickly(RISKY, edited)).material).toMatch(/Round to the nearest.*Call `plan` again.*Stored links/s);
  });

  test("needs approval when only triage rates the risk high", async () => {
    const { outcome } = await quickly([plan()], { triage: { kind: "feature", risk: "high" } });
    expect(outcome.status).toBe("needs-approval");
  });

  test("is revised after a reply, and still needs approval if the model lowers its risk", async () => {
    const { outcome, dir, requests } = await quickly(RISKY);
    const replied = { dir, plan: decided(outcome, false), ticket: ticket({ said: ["Keep the old function."] }) };
    const revised = await quickly([plan({ steps: ["Add a second function."] })], replied);
    expectAppendOnly([...requests, ...revised.requests]);
    expect(revised.requests[0].messages.at(-1)?.text).toMatch(/Keep the old function.*Call plan again/s);
    expect(as("needs-approval", revised.outcome).report).toMatch(/^The plan is revised.*Add a second function/s);
  });

  test("an approval of a plan that can no longer be read approves nothing", async () => {
    const { outcome } = await quickly([plan()], { plan: { memo: { old: true }, approved: true } });
    expect(outcome.status).toBe("needs-approval");
  });

  test("asks for approval again when the change outgrows it, then delivers that same change, even on a newer base", async () => {
    const { outcome, dir } = await quickly(RISKY);
    const grown = await quickly(fixAdding("src/extra.js"), { dir, plan: decided(outcome, true) });
    expect(grown.outcome.report).toContain("The plan did not name `src/extra.js`.");
    const base = commitFiles(dir, { "README.md": "# Newer\n" });
    const delivered = await quickly({}, { dir, plan: decided(grown.outcome, true) });
    expect(as("changed", delivered.outcome).change.base).toBe(base);
    expect(delivered.changes).toEqual(["A\tsrc/extra.js", `M\t${SOURCE}`]);
  });

  test("asks for approval again when the change breaks a rule that its plan kept", async () => {
    const { outcome } = await quickly([plan(), ...fixAdding("db/migrations/2.sql")]);
    expect(as("needs-approval", outcome).report).toMatch(/goes beyond its plan.*covers `db\/migrations\/2.sql`/s);
  });
});

describe("with a pull request open", () => {
  const opened = async (setting?: Setting) => {
    const { outcome, dir } = await quickly([plan(), ...FIX], setting);
    return { dir, earlier: as("changed", outcome) };
  };
  const verdict = (needsChange: boolean) => ({ "follow-up": [{ reason: "So.", needsChange }] });
  const DOCUMENT = [edit("README.md", "# Pages", "# Pages round up"), finish()];
  const documenting = plan({ kind: "documentation", files: [{ path: "README.md", action: "edit" }] });

  test("a remark costs one call and changes nothing", async () => {
    const open = await opened({ ticket: ticket({ said: ["Seen on staging."] }) });
    const { outcome, conversations } = await quickly(verdict(false), {
      ...open,
      ticket: ticket({ said: ["Seen on staging.", "Thanks!"] }),
    });
    expect(outcome).toEqual(open.earlier);
    expect(conversations).toEqual({ "follow-up": expect.objectContaining({ tools: [], heard: [] }) });
    expect(conversations["follow-up"]?.material.split("# New comments")[1]?.trim()).toBe(
      "```\nReporter:\nThanks!\n```",
    );
  });

  test("a real change starts from the earlier patch, and keeps its proof", async () => {
    const first = await work([...REPRODUCE, ...FIX]);
    commitFiles(first.dir, { "src/other.js": "2;\n" });
    const setting = {
      dir: first.dir,
      earlier: as("changed", first.outcome),
      ticket: ticket({ description: "Document it too." }),
    };
    const { outcome, changes, conversations } = await work(
      { ...verdict(true), coder: [documenting, ...DOCUMENT] },
      setting,
    );
    expect(conversations["follow-up"]?.material).toContain("has been edited");
    expect(conversations.coder?.material).toContain("+  return Math.ceil");
    expect(changes).toEqual(["M\tREADME.md", `M\t${SOURCE}`, `A\t${TEST}`]);
    expect(outcome.report).toContain("2 !== 3");
  });

  test("a new risky change needs its own approval, which is not mistaken for a remark", async () => {
    const { outcome, dir } = await quickly(RISKY);
    const spent = decided(outcome, true);
    const earlier = as("changed", (await quickly(FIX, { dir, plan: spent })).outcome);
    const asked = await quickly({ ...verdict(true), coder: [documenting] }, { dir, earlier, plan: spent });
    const { changes } = await quickly(DOCUMENT, { dir, earlier, plan: decided(asked.outcome, true) });
    expect(changes).toEqual(["M\tREADME.md", `M\t${SOURCE}`]);
  });
});
