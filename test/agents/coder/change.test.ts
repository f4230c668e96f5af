import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { PermanentError } from "../../../src/base/errors.ts";
import type { ModelRequest } from "../../../src/model/provider.ts";
import {
  as,
  call,
  create,
  edit,
  expectAppendOnly,
  FILES,
  FIX,
  finish,
  NO_SANDBOX,
  plan,
  REPRODUCE,
  SOURCE,
  stop,
  TEST,
  testOf,
  ticket,
  together,
  work,
} from "./bench.ts";

const QUICK = { workshop: { commands: NO_SANDBOX } };
const changing = (from: string, to: string) => together(edit(SOURCE, from, to), finish());

test("a long file is shown where the ticket's words are found", async () => {
  const filler = Array.from({ length: 400 }, (_, index) => `function other${index}() {\n  return ${index};\n}\n`);
  const files = { ...FILES, [SOURCE]: filler.join("") + FILES[SOURCE] };
  const { material } = await work([stop("stuck")], { ...QUICK, files });
  expect(material).toMatch(/1201\| ?function pageCount/);
  expect(material).not.toContain("other7(");
});

describe("the tools", () => {
  test("the change holds what tools and commands did after the plan, and nothing from before it", async () => {
    const { changes, heard } = await work([
      call("run", { command: "echo trial >> test/full.js" }),
      together(plan(), create("docs/pages.md", "Pages round up.\n"), call("delete", { path: "src/list.js" })),
      together(call("run", { command: "echo more >> README.md" }), FIX[0], finish({ changes: ["Adds pages.md."] })),
    ]);
    expect(heard[0]).toContain("cannot change before your plan");
    expect(changes).toEqual(["M\tREADME.md", "A\tdocs/pages.md", "D\tsrc/list.js", `M\t${SOURCE}`]);
  });

  test("protected paths and paths outside are refused, with the reason", async () => {
    const steps = [
      create(".github/workflows/ci.yml", "on: push\n"),
      edit("src/../.aea.yaml", "checks", "none"),
      call("delete", { path: "README.md" }),
      create("../outside.js", ""),
    ];
    const workshop = { commands: NO_SANDBOX, protectedPaths: ["*.md"] };
    const { changes, heard } = await work([plan(), ...steps, ...FIX], { workshop });
    expect(heard.slice(1, 5)).toEqual([
      ".github/workflows/ci.yml configures CI, so only a person may change it.",
      ".aea.yaml configures AEA, so only a person may change it.",
      'README.md is protected by "*.md", so only a person may change it.',
      expect.stringContaining("outside the repository"),
    ]);
    expect(changes).toEqual([`M\t${SOURCE}`]);
  });

  test("a legacy file keeps its encoding and line ends", async () => {
    const source = (count: number) => iconv.encode(`// 페이지 수를 계산합니다\r\nint count = ${count};\r\n`, "cp949");
    const files = { ...FILES, ".aea.yaml": 'encodings: {"*.cpp": cp949}\n', "old.cpp": source(2) };
    const { outcome } = await work([plan(), edit("old.cpp", "= 2", "= 3"), finish()], { files });
    const patch = iconv.decode(Buffer.from(as("changed", outcome).change.patch, "base64"), "cp949");
    expect(patch).toContain(" // 페이지 수를 계산합니다\r\n-int count = 2;\r\n+int count = 3;\r\n");
  });

  test("a model that only talks, or finishes without a plan or a change, is told so", async () => {
    const { heard } = await work([{ done: true }, finish(), together(plan(), finish()), ...FIX], QUICK);
    expect(heard.join("\n")).toMatch(/It calls no tool.*Call plan first.*You have changed no file/s);
  });
});

describe("the checks", () => {
  test("after four tries it reports the failure, with the attempt", async () => {
    const tries = [
      changing("items / size", "7"),
      changing("(7)", "(8)"),
      changing("(8)", "(9)"),
      changing("(9)", "(5)"),
    ];
    const { outcome, heard, requests } = await work([plan(), ...tries]);
    const { report, attempt } = as("failed", outcome);
    expect(heard.at(-1)).toMatch(/Try 3 of 4.*It passes on the base.*9 !== 2/s);
    expect(report).toMatch(/^No change was pushed\. After 4 tries.*5 !== 2/s);
    expect(attempt).toContain("+  return Math.floor(5);");
    expectAppendOnly(requests);
  });

  test("a failure on the base is shown first, and is not blamed on the change", async () => {
    const files = { ...FILES, "test/old.js": testOf(10, 99) };
    const { outcome, material } = await work([plan(), ...FIX], { files });
    expect(material).toContain("fails already");
    expect(outcome.status).toBe("changed");
  });

  test("what the gate finds in the files goes back to the model too", async () => {
    const { outcome, heard } = await work(
      [plan(), changing("size);", "size;"), changing("size;", "size + 0);")],
      QUICK,
    );
    expect(heard[1]).toContain("Syntax: ");
    expect(outcome.status).toBe("changed");
  });

  test.each([
    ["finishes again", {}],
    ["reaches a cap", { ticket: { calls: 4 } }],
  ])("a warning goes to the model once, and stands in the pull request if the model then %s", async (_, caps) => {
    const script = [plan(), call("delete", { path: "test/full.js" }), ...FIX, finish()];
    const { outcome, heard } = await work(script, { ...QUICK, caps });
    expect(as("changed", outcome).alerts).toEqual([expect.stringContaining("test/full.js is deleted.")]);
    expect(heard.slice(3)).toEqual("ticket" in caps ? [] : [expect.stringMatching(/with warnings.*is deleted/s)]);
  });

  test("a cap ends the work with its reason and the attempt", async () => {
    const { outcome } = await work([plan(), ...FIX], { ...QUICK, caps: { ticket: { calls: 2 } } });
    expect(outcome.report).toContain("cap on calls");
    expect(as("failed", outcome).attempt).toContain("Math.ceil");
  });
});

describe("candidates", () => {
  const short = together(...FIX);
  const longer = changing(
    "  return Math.floor(items / size);",
    "  const pages = items / size;\n  return Math.ceil(pages);",
  );
  const two = { ...QUICK, settings: { candidates: 2 } };

  test("they share the plan and the test, those that fail are dropped, and the model picks among the rest", async () => {
    const { outcome, conversations, requests, text } = await work(
      {
        coder: [together(...REPRODUCE), changing("items / size", "7"), stop("stuck"), longer, short],
        pick: [{ choice: 2, reason: "It names the quotient." }],
      },
      { settings: { candidates: 3 } },
    );
    expectAppendOnly([requests[0], requests[1]]);
    expect([requests[3], requests[4]]).toEqual([requests[1], requests[1]]);
    expect(conversations.pick?.material.match(/^# Patch/gm)).toHaveLength(2);
    expect([text(SOURCE), text(TEST)]).toEqual([expect.stringContaining("const pages"), testOf(21, 3).trim()]);
    expect(outcome.report).toContain("Of 3 candidate patches, 2 passed. It names the quotient.");
  });

  test("equal patches need no model to pick one", async () => {
    expect((await work([plan(), short, short], two)).outcome.report).toContain("Of 2 candidate patches, 2 passed.");
  });

  test("one that weakens a test loses to one that does not", async () => {
    const { changes } = await work([plan(), call("delete", { path: "test/full.js" }), short, finish(), longer], two);
    expect(changes).toEqual([`M\t${SOURCE}`]);
  });

  test("the smallest is picked if a cap is reached before the model can choose", async () => {
    const { text } = await work([plan(), longer, short], { ...two, caps: { ticket: { calls: 3 } } });
    expect(text(SOURCE)).toContain("Math.ceil(items / size)");
  });
});

describe("attachments", () => {
  const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  const bytes = {
    "server.log": Buffer.from("ERROR page 3 of 2 was asked for\n"),
    "screen.png": Buffer.from(PNG, "base64"),
    "core.bin": Buffer.from([0, 1, 2, 0, 255]),
  };
  const attachments = Object.entries(bytes).map(([name, { length }]) => ({ id: name, name, bytes: length }));
  const attached = { ...QUICK, ticket: ticket({ attachments }), download: async ({ name }) => bytes[name] };
  const picturesOf = ({ messages }: ModelRequest) => ("pictures" in messages[1] ? messages[1].pictures : undefined);

  test("text and pictures go to the model, and the pull request names what was not read", async () => {
    const { outcome, material, requests } = await work([plan(), ...FIX], attached);
    expect(material).toContain("page 3 of 2");
    expect(requests.map(picturesOf)).toMatchObject(Array(3).fill([{ mediaType: "image/png", base64: PNG }]));
    expect(as("changed", outcome).alerts).toEqual([expect.stringContaining("core.bin")]);
  });

  test("a model that takes no pictures works without them, also across an approval, and that is said", async () => {
    function service(request: ModelRequest) {
      if (picturesOf(request)) throw new PermanentError("content must be a string");
    }
    const asked = await work([plan({ risk: "high" })], { ...attached, service });
    const { memo, report } = as("needs-approval", asked.outcome);
    const done = await work(FIX, { ...attached, service, dir: asked.dir, plan: { memo, approved: true } });
    expectAppendOnly([...asked.requests, ...done.requests]);
    for (const said of [report, as("changed", done.outcome).alerts.join()]) expect(said).toContain("screen.png");
  });
});

describe("a private briefing", () => {
  const briefing = "Northwind threatened to cancel their contract over the missing invoices last March. Round up.";
  const copied = "northwind THREATENED to cancel their contract, over the missing";
  const background = [{ notes: ["A partial page counts."] }];
  const inTwoEdits = together(
    edit(SOURCE, "function", "// Northwind threatened to cancel\nfunction"),
    edit(SOURCE, "function", "// their contract over the missing\nfunction"),
  );

  test("reaches the conversation only as notes, and no passage of it gets into them, the plan, the change or the report", async () => {
    const undo = edit(SOURCE, "// Northwind threatened to cancel\n// their contract over the missing\n", "");
    const { outcome, conversations, material, heard, text } = await work(
      {
        background: [{ notes: [copied] }, ...background],
        coder: [
          plan({ concerns: [copied] }),
          together(plan(), create("NOTES.md", copied)),
          together(inTwoEdits, finish({ title: copied })),
          finish(),
          together(undo, ...FIX),
        ],
      },
      { ...QUICK, briefing },
    );
    expect(conversations.background?.material).toContain(briefing);
    expect(material).toContain("A partial page counts.");
    expect(material).not.toContain("Northwind");
    expect([conversations.background?.heard[0], ...heard]).toEqual(
      Array(5).fill(expect.stringContaining("is copied from private background")),
    );
    expect(JSON.stringify(as("changed", outcome)) + text(SOURCE)).not.toMatch(/northwind/i);
  });

  test("does not leak through a failed attempt", async () => {
    const { outcome } = await work({ background, coder: [plan(), inTwoEdits, stop("stuck")] }, { ...QUICK, briefing });
    expect(as("failed", outcome).attempt).toContain("+// … … … …\n");
  });

  test("does not hide a passage that the ticket or the edited file has too", async () => {
    const shared = { ...QUICK, briefing: `The page count of 21 items is 2, and should be 3.\n${FILES[SOURCE]}` };
    const summary =
      "The page count of 21 items is 2, and should be 3, because of function pageCount(items, size) return Math.floor(items / size)";
    const { outcome } = await work({ background, coder: [plan(), FIX[0], finish({ summary })] }, shared);
    expect(outcome.report).toContain(summary);
  });
});
