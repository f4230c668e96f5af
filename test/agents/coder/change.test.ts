import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { as, call, create, done, edit, FILES, FIX, NO_SANDBOX, plan, SOURCE, testOf, work } from "./bench.ts";

const PLAN = [[plan()]];
const QUICK = { workshop: { commands: NO_SANDBOX } };
const breaking = (from: string, to: string) => [edit(SOURCE, from, to), done()];

test("a long file of the plan is shown where the ticket's words are found", async () => {
  const filler = Array.from({ length: 400 }, (_, index) => `function other${index}() {\n  return ${index};\n}\n`);
  const files = { ...FILES, [SOURCE]: filler.join("") + FILES[SOURCE] };
  const script = { plan: [[plan({ summary: "It rounds down.", steps: ["Round up."] })]], change: [FIX] };
  const { conversations } = await work(script, { ...QUICK, files });
  expect(conversations[1]?.material).toContain("1201-1203 function pageCount");
});

describe("the tools", () => {
  test("the change holds the edits, creations and deletions, and what a command does", async () => {
    const steps = [
      create("docs/pages.md", "Pages round up.\n"),
      call("delete", { path: "src/list.js" }),
      call("run", { command: "echo left > left.txt; echo more >> README.md; cat docs/pages.md" }),
      call("definition", { symbol: "pageCount" }),
    ];
    const { changes, conversations } = await work({ plan: PLAN, change: [[...steps, ...FIX]] });
    expect(changes).toEqual(["M\tREADME.md", "A\tdocs/pages.md", "A\tleft.txt", "D\tsrc/list.js", `M\t${SOURCE}`]);
    expect(conversations[1]?.heard.slice(2)).toEqual([
      "The command succeeded.\nIt added left.txt.\nIt changed README.md.\nPages round up.",
      `${SOURCE}:1-3 pageCount`,
      expect.stringContaining("2|   return Math.ceil(items / size);"),
    ]);
  });

  test("protected paths and paths outside are refused, with the reason", async () => {
    const steps = [
      create(".github/workflows/ci.yml", "on: push\n"),
      edit("src/../.aea.yaml", "checks", "none"),
      call("delete", { path: "README.md" }),
      create("../outside.js", ""),
      call("delete", { path: "src" }),
    ];
    const workshop = { commands: NO_SANDBOX, protectedPaths: ["*.md"] };
    const { changes, conversations } = await work({ plan: PLAN, change: [[...steps, ...FIX]] }, { workshop });
    expect(conversations[1]?.heard.slice(0, 5)).toEqual([
      ".github/workflows/ci.yml configures CI, so only a person may change it.",
      ".aea.yaml configures AEA, so only a person may change it.",
      'README.md is protected by "*.md", so only a person may change it.',
      expect.stringContaining("outside the repository"),
      "src is not a regular file.",
    ]);
    expect(changes).toEqual([`M\t${SOURCE}`]);
  });

  test("a legacy file keeps its encoding and line ends", async () => {
    const source = (count: number) => iconv.encode(`// 페이지 수를 계산합니다\r\nint count = ${count};\r\n`, "cp949");
    const files = { ...FILES, ".aea.yaml": 'encodings: {"*.cpp": cp949}\n', "old.cpp": source(2) };
    const { outcome } = await work({ plan: PLAN, change: [[edit("old.cpp", "= 2", "= 3"), done()]] }, { files });
    const patch = iconv.decode(Buffer.from(as("changed", outcome).change.patch, "base64"), "cp949");
    expect(patch).toContain(" // 페이지 수를 계산합니다\r\n-int count = 2;\r\n+int count = 3;\r\n");
    expect(outcome.report).toContain("No test suite was run");
  });

  test("a model that says it is done without a change is told so", async () => {
    const { conversations } = await work({ plan: PLAN, change: [[done(), ...FIX]] }, QUICK);
    expect(conversations[1]?.heard[0]).toContain("You have changed no file");
  });
});

describe("the checks", () => {
  test("after three retries it reports the failure, with the attempt", async () => {
    const change = [
      breaking("items / size", "7"),
      breaking("(7)", "(8)"),
      breaking("(8)", "(9)"),
      breaking("(9)", "(5)"),
    ];
    const { outcome, prompts, conversations } = await work({ plan: PLAN, change });
    const { report, attempt } = as("failed", outcome);
    expect(prompts).toEqual(["plan", "change", "change", "change", "change"]);
    expect(conversations[4]?.material).toMatch(/retry 3 of 3.*It passes on the base.*9 !== 2/s);
    expect(report).toMatch(/^No change was pushed\. After 4 tries.*5 !== 2/s);
    expect(attempt).toContain("+  return Math.floor(5);");
  });

  test("a failure on the base is shown first, and is not blamed on the change", async () => {
    const files = { ...FILES, "test/old.js": testOf(10, 99) };
    const { outcome, conversations } = await work({ plan: PLAN, change: [FIX] }, { files });
    expect(conversations[1]?.material).toMatch(/The command failed.*1 !== 99/s);
    expect(as("changed", outcome).report).toContain("fails without this change too");
  });

  test("what the gate finds in the files goes back to the model too", async () => {
    const change = [breaking("size);", "size;"), breaking("size;", "size + 0);")];
    const { outcome, conversations } = await work({ plan: PLAN, change }, QUICK);
    expect(conversations[2]?.material).toContain("## Syntax");
    expect(outcome.status).toBe("changed");
  });

  test("deleting a test raises an alert", async () => {
    const { outcome } = await work({ plan: PLAN, change: [[call("delete", { path: "test/full.js" }), ...FIX]] }, QUICK);
    expect(as("changed", outcome).alerts).toEqual([expect.stringContaining("test/full.js is deleted.")]);
  });

  test("a cap ends the work with its reason and the attempt", async () => {
    const { outcome } = await work({ plan: PLAN, change: [FIX] }, { ...QUICK, caps: { ticket: { calls: 2 } } });
    expect(outcome.report).toContain("cap on calls");
    expect(as("failed", outcome).attempt).toContain("Math.ceil");
  });

  test.each([
    ["stuck", "failed", "No change was pushed. The model gave up: Why."],
    ["not-needed", "unchanged", "No change is needed. Why."],
  ])("a model that answers %s is believed", async (result, status, report) => {
    const { outcome } = await work({ plan: PLAN, change: [[done({ result, summary: "Why." })]] }, QUICK);
    expect(outcome).toEqual({ status, report });
  });
});

describe("candidates", () => {
  const longer = breaking(
    "  return Math.floor(items / size);",
    "  const pages = items / size;\n  return Math.ceil(pages);",
  );
  const two = { ...QUICK, settings: { candidates: 2 } };

  test("those that fail are dropped, and the model picks among the rest", async () => {
    const { outcome, conversations, text } = await work(
      {
        plan: PLAN,
        change: [breaking("items / size", "7"), [done({ result: "stuck" })], longer, FIX],
        pick: [[{ choice: 2, reason: "It names the quotient." }]],
      },
      { settings: { candidates: 3 } },
    );
    expect(conversations.at(-1)?.material.match(/^# Patch/gm)).toHaveLength(2);
    expect(text(SOURCE)).toContain("const pages");
    expect(outcome.report).toContain("Of 3 candidate patches, 2 passed. It names the quotient.");
  });

  test("each gets its own conversation, and equal patches need no model to pick one", async () => {
    const { prompts, conversations } = await work({ plan: PLAN, change: [FIX, FIX] }, two);
    expect(prompts).toEqual(["plan", "change", "change"]);
    expect(conversations[2]?.requests).toHaveLength(2);
  });

  test("one that weakens a test loses to one that does not", async () => {
    const { changes } = await work(
      { plan: PLAN, change: [[call("delete", { path: "test/full.js" }), ...FIX], longer] },
      two,
    );
    expect(changes).toEqual([`M\t${SOURCE}`]);
  });

  test("the smallest is picked if a cap is reached before the model can choose", async () => {
    const { text } = await work({ plan: PLAN, change: [longer, FIX] }, { ...two, caps: { ticket: { calls: 5 } } });
    expect(text(SOURCE)).toContain("Math.ceil(items / size)");
  });
});

describe("a private briefing", () => {
  const briefing = "Northwind threatened to cancel their contract over the missing invoices last March. Round up.";
  const copied = "northwind THREATENED to cancel their contract, over the missing";

  test("is shown only to the planning step, and no passage of it gets into the plan, the change or the report", async () => {
    const inTwoEdits = [
      edit(SOURCE, "function", "// Northwind threatened to cancel\nfunction"),
      edit(SOURCE, "function", "// their contract over the missing\nfunction"),
    ];
    const { outcome, conversations, text } = await work(
      {
        plan: [[plan({ concerns: [copied] }), plan()]],
        change: [
          [create("NOTES.md", copied), ...inTwoEdits, done({ title: copied }), done()],
          [edit(SOURCE, "// Northwind threatened to cancel\n// their contract over the missing\n", ""), ...FIX],
        ],
      },
      { ...QUICK, briefing },
    );
    const [planning, first, second] = conversations;
    expect(planning?.material).toContain(briefing);
    expect(first?.material).not.toContain("Northwind");
    for (const told of [planning?.heard[0], first?.heard[0], first?.heard[3], second?.material]) {
      expect(told).toContain("is copied from private background");
    }
    expect(JSON.stringify(as("changed", outcome)) + text(SOURCE)).not.toMatch(/northwind/i);
  });

  test("does not leak through a failed attempt", async () => {
    const steps = [
      edit(SOURCE, "function", "// Northwind threatened to cancel\nfunction"),
      edit(SOURCE, "function", "// their contract over the\nfunction"),
    ];
    const { outcome } = await work(
      { plan: PLAN, change: [[...steps, done({ result: "stuck" })]] },
      { ...QUICK, briefing },
    );
    expect(as("failed", outcome).attempt).toContain("+// … … … …\n");
  });

  test("does not hide a passage that the ticket or the edited file has too", async () => {
    const shared = { ...QUICK, briefing: `The page count of 21 items is 2, and should be 3.\n${FILES[SOURCE]}` };
    const summary =
      "The page count of 21 items is 2, and should be 3, because of function pageCount(items, size) return Math.floor(items / size)";
    const { outcome } = await work({ plan: PLAN, change: [FIX.with(1, done({ summary }))] }, shared);
    expect(outcome.report).toContain(summary);
  });
});
