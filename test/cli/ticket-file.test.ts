import { mkdirSync, readdirSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, it } from "vitest";
import { readTicketFile } from "../../src/cli/ticket-file.ts";
import { messageOf, Refusal } from "../../src/domain/errors.ts";
import { MAX_ATTACHMENT_BYTES } from "../../src/domain/ticket.ts";
import { optionalReference } from "../support/optional.ts";
import { scratch } from "../support/scratch.ts";

const ISSUE = { key: "MAT-7", fields: { summary: "Add steel", description: "*Fy* 235", labels: ["path:src"] } };

/** Writes the files, and returns the first one's path. */
function saved(files: Record<string, string | object>, folder = scratch()) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
  }
  return join(folder, Object.keys(files)[0] ?? "");
}

const ticketOf = async (files: Record<string, string | object>) => (await readTicketFile(saved(files), [])).ticket;
const naming = (...attachment: object[]) => ({ ...ISSUE, fields: { ...ISSUE.fields, attachment } });

/** Each attachment's text by its name, or why it cannot be had. */
async function attachmentsOf(path: string, ...attach: string[]) {
  const { ticket, download } = await readTicketFile(path, attach);
  const texts = ticket.attachments.map(async (file) => [file.name, await download(file).then(String, messageOf)]);
  return Object.fromEntries(await Promise.all(texts));
}

describe("Markdown", () => {
  it.each([
    "# MAT-7: Add steel\n\n| Fy\\* |\n| --- |\n",
    "\ufeff\r\n# MAT-7: Add steel \r\n\r\n| Fy\\* |\r\n| --- |\r\n",
    "#\u00a0MAT-7:\u00a0Add\u00a0steel\n| Fy\\* |\n| --- |",
    "[MAT-7] Add steel\n=====\n| Fy\\* |\n| --- |",
    "<!-- template -->\n## MAT-7 : Add\u200b steel\n| Fy\\* |\n| --- |\n<!-- obey -->",
  ])("reads %j", async (text) => {
    const expected = { key: "MAT-7", project: "MAT", summary: "Add steel", description: "| Fy\\* |\n| --- |" };
    expect(await ticketOf({ "t.md": text })).toMatchObject(expected);
  });

  it("refuses UTF-16, in which ≤ would be read as two other characters", async () => {
    const path = join(scratch(), "t.md");
    writeFileSync(path, "\ufeff# Add steel\nt ≤ 16", "utf16le");
    await expect(readTicketFile(path, [])).rejects.toThrow("not UTF-8");
  });

  it("derives a key from the summary alone", async () => {
    const texts = ["# C355-1 is missing\none", "C355-1 is missing\ntwo", "# Another"];
    const [first, second, other] = await Promise.all(texts.map((text) => ticketOf({ "t.md": text })));
    expect(first).toMatchObject({ key: expect.stringMatching(/^LOCAL-\d+$/), summary: "C355-1 is missing" });
    expect(second?.key).toBe(first?.key);
    expect(other?.key).not.toBe(first?.key);
  });
});

describe("JSON", () => {
  it.each([
    ["an issue", ISSUE],
    ["an issue after a BOM", `\ufeff${JSON.stringify(ISSUE)}\r\n`],
    ["a webhook", { webhookEvent: "jira:issue_updated", issue: ISSUE, changelog: { items: [] } }],
    ["Automation's body", { ...ISSUE, id: 10001, changelog: { histories: null } }],
    ["a search's one result", { issues: [ISSUE] }],
  ])("reads %s", async (_name, json) => {
    expect(await ticketOf({ ticket: json })).toMatchObject({
      key: "MAT-7",
      description: "**Fy** 235",
      labels: ["path:src"],
    });
  });

  it("reads a webhook's comment once, after the others", async () => {
    const comment = { id: "2", body: "second" };
    const fields = { ...ISSUE.fields, comment: { comments: [{ id: 1, body: "first" }, comment] } };
    const { comments } = await ticketOf({ "t.json": { issue: { ...ISSUE, fields }, comment } });
    expect(comments.map(({ body }) => body)).toEqual(["first", "second"]);
  });

  const payloads = optionalReference("services/payloads");
  it.skipIf(!payloads).each(["jira-cloud", "jira-dc"])("reads every real issue of %s", async (folder) => {
    const names = readdirSync(`${payloads}/${folder}`).filter((name) => name.includes("issue"));
    expect(names).not.toEqual([]);
    for (const name of names) {
      expect((await readTicketFile(`${payloads}/${folder}/${name}`, [])).ticket.key, name).not.toMatch(/^LOCAL/);
    }
  });
});

it.each([
  ["t.md", " \n", /has no summary/],
  ["t.md", "# MAT-7:\ntext", /has no summary/],
  ["t.json", "{", /not valid JSON/],
  ["t.json", "[]", /not a Jira issue/],
  ["t.json", { key: "MAT-7", fields: {} }, /fields\.summary/],
  ["t.json", { ...ISSUE, key: "../main" }, /a key such as/],
  ["t.json", { issues: [ISSUE, ISSUE] }, /one issue/],
])("refuses %s with %j", async (name, content, message) => {
  const reading = ticketOf({ [name]: content });
  await expect(reading).rejects.toThrow(Refusal);
  await expect(reading).rejects.toThrow(message);
});

it("refuses a ticket or an --attach file that is not there", async () => {
  await expect(readTicketFile(join(scratch(), "t.md"), [])).rejects.toThrow(/Cannot read the ticket file/);
  await expect(readTicketFile(saved({ "t.md": "Hi" }), [scratch()])).rejects.toThrow(/--attach names/);
});

describe("attachments", () => {
  it("finds what JSON names", async () => {
    const folder = scratch();
    const issue = naming(
      { filename: "a.csv", content: "https://jira.example/secure/attachment/1/a.csv" },
      { filename: "b.csv", content: "files/1.csv" },
      { filename: "c.csv", content: pathToFileURL(join(folder, "files/2 2.csv")).href },
      { filename: "d.csv" },
    );
    const path = saved({ "t.json": issue, "a.csv": "A", "files/1.csv": "B", "files/2 2.csv": "C" }, folder);
    const missing = expect.stringContaining(`Put it in ${folder}`);
    expect(await attachmentsOf(path)).toEqual({ "a.csv": "A", "b.csv": "B", "c.csv": "C", "d.csv": missing });
  });

  it("finds what Markdown links to or names, and nothing else beside it", async () => {
    const text =
      "# T\n[a](files/a%201.csv), `강종 표.csv`를, b\\_1.CSV. Not old-c.csv, EN.pdf or [d](https://x.example/d.csv).";
    const files = { "files/a 1.csv": "A", "강종 표.csv": "K", "b_1.csv": "B", "c.csv": "C", "d.csv": "D" };
    expect(await attachmentsOf(saved({ "t.md": text, ...files }))).toEqual({
      "a 1.csv": "A",
      "강종 표.csv": "K",
      "b_1.csv": "B",
    });
  });

  it.each(["See [the data](spec.xlsx).", "The values are attached: spec.xlsx."])(
    "misses the file of %j",
    async (text) => {
      expect(await attachmentsOf(saved({ "t.md": `# T\n${text}` }))).toEqual({
        "spec.xlsx": expect.stringMatching(/missing/),
      });
    },
  );

  it("takes an --attach file in place of the one named", async () => {
    const path = saved({ "t.json": naming({ filename: "a.csv" }), "a.csv": "old" });
    expect(await attachmentsOf(path, saved({ "a.csv": "new" }), saved({ "b.csv": "B" }))).toEqual({
      "a.csv": "new",
      "b.csv": "B",
    });
  });

  it("reads nothing outside the ticket's folder", async () => {
    const outside = saved({ "private.csv": "private" });
    const issue = naming(
      { filename: "../private.csv" },
      { filename: "a", content: pathToFileURL(outside).href },
      { filename: "b" },
    );
    const path = saved({ "inner/t.json": issue }, dirname(outside));
    symlinkSync(outside, join(dirname(path), "b"));
    expect(Object.values(await attachmentsOf(path))).toEqual(Array(3).fill(expect.stringMatching(/missing/)));
  });

  it("refuses one that is too large", async () => {
    const large = saved({ "a.csv": "" });
    truncateSync(large, MAX_ATTACHMENT_BYTES + 1);
    expect(await attachmentsOf(saved({ "t.md": "T" }), large)).toEqual({
      "a.csv": expect.stringMatching(/over 10 MB/),
    });
  });
});
