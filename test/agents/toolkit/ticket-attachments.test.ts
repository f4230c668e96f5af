import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync, unzipSync, zipSync } from "fflate";
import iconv from "iconv-lite";
import { describe, expect, it, onTestFinished } from "vitest";
import { attachmentsForPrompt } from "../../../src/agents/toolkit/ticket-attachments.ts";
import { TransientError } from "../../../src/base/errors.ts";
import { readTicketFile } from "../../../src/cli/local/ticket-file.ts";
import type { Attachment } from "../../../src/domain/ticket.ts";
import { docx, drawn, pdfOf, workbook } from "../cpp-sdb/ticket/values/files.ts";

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);
const KOREAN = "단면 계산 중 오류가 발생했습니다. 두께를 확인해 주세요.";
const LONG_LOG = Array.from({ length: 9000 }, (_, at) =>
  at === 4000 ? "ERROR no such beam" : `step ${at + 1} done`,
).join("\n");

function taskWith(files: [name: string, content: string | Uint8Array][]) {
  const attachments = files.map(([name, content], at) => ({ id: String(at), name, bytes: content.length }));
  const empty = { description: "", earlierDescriptions: [], labels: [], comments: [] };
  return {
    ticket: { ...empty, key: "A-1", project: "A", summary: "It crashes", attachments },
    download: async ({ id }: Attachment) => Buffer.from(files[Number(id)]?.[1] ?? ""),
  };
}

const read = (...files: Parameters<typeof taskWith>[0]) =>
  attachmentsForPrompt(taskWith(files), { takesPictures: true });

describe("attachmentsForPrompt", () => {
  it.each<[string, string | Uint8Array, string]>([
    ["cp949.log", iconv.encode(KOREAN, "cp949"), KOREAN],
    ["utf-16.log", iconv.encode(`\ufeffa\r\n${KOREAN}`, "utf-16le"), `a\n${KOREAN}`],
    ["console", "\x1b[31mFAIL\x1b[0m a_b *c*", "FAIL a_b *c*"],
    ["crashed.log", `${"fine\n".repeat(40)}\0\0last`, `${"fine\n".repeat(40)}last`],
    ["app.log.gz", gzipSync(Buffer.from("packed")), "packed"],
    ["token.log", `auth ghp_${"aB3".repeat(12)}`, "auth [secret]"],
    ["spec.docx", docx("Limits", [["Fy", "355"]]), "Limits\nFy | 355"],
    ["spec.xlsx", workbook([{ name: "Steel", rows: [["Fy", 355]] }]), "# Steel\nFy | 355"],
    ["listing.pdf", pdfOf(drawn([[40, 700, "call(240);", true]])), "call(240);"],
  ])("reads %s", async (name, content, text) => {
    expect(await read([name, content])).toMatchObject({
      wholeText: text,
      text: expect.stringContaining(text),
      notRead: [],
      tools: [],
    });
  });

  it.each<[string, Uint8Array, string]>([
    ["core.dmp", Buffer.alloc(999, "\0\x01MZ"), "was not read: it is not text"],
    ["cut.png", PNG.subarray(0, 40), "was not read: it is damaged"],
    ["tall.png", Buffer.from(PNG).fill(1, 21, 22), "8000 pixels a side"],
    ["bomb.gz", gzipSync(new Uint8Array(21 * 2 ** 20), { level: 1 }), "unzips to more than 20 MB"],
    ["logs.zip", zipSync({ "a.log": Buffer.from("fine"), "b.png": PNG }), "without b.png"],
    ["steps.docx", zipSync({ ...unzipSync(docx("See")), "word/media/image1.png": PNG }), "without its pictures"],
    ["book.xlsx", workbook([{ name: "Old", rows: [[1]], hidden: true }]), "without the hidden sheet Old"],
  ])("tells the model and people what it did not read of %s", async (name, content, reason) => {
    const { text, notRead } = await read([name, content]);
    expect(text).toContain(reason);
    expect(notRead).toEqual([expect.stringContaining(reason)]);
  });

  it("gives the newest four pictures, by their bytes and not their names", async () => {
    const { text, pictures, notRead } = await read(
      ...[1, 2, 3, 4, 5].map((at): [string, Buffer] => [`${at}.jpg`, PNG]),
    );
    expect(pictures).toHaveLength(4);
    expect(text.match(/\d\.jpg(?=` is shown)/g)).toEqual(["2.jpg", "3.jpg", "4.jpg", "5.jpg"]);
    expect(pictures[0]).toMatchObject({ mediaType: "image/png", width: 1, height: 1, base64: PNG.toString("base64") });
    expect(notRead).toEqual([expect.stringContaining("1.jpg")]);
  });

  it("says that a model without pictures did not see one", async () => {
    expect(await attachmentsForPrompt(taskWith([["a.png", PNG]]), { takesPictures: false })).toMatchObject({
      pictures: [],
      notRead: ["`a.png` was not read: the model does not take pictures."],
    });
  });

  it("cuts a long log to its errors, and offers the rest through a tool", async () => {
    const {
      text,
      tools: [tool],
    } = await read(["a.log", "earlier"], ["a.log", LONG_LOG]);
    expect(text).toContain("step 4000 done\nERROR no such beam");
    expect(await tool?.run({ name: "a.log", containing: "STEP 2500 " })).toBe("2500: step 2500 done\n");
    expect(await tool?.run({ name: "a.log", line_start: 7, line_end: 8 })).toBe("7: step 7 done\n8: step 8 done\n");
    expect(await tool?.run({ name: "a.log" })).toMatch(/There is more from line \d+ on\.$/);
    await expect(tool?.run({ name: "b.log" })).rejects.toThrow("a.log (older, id 0), a.log");
  });

  it("stays within its size however much is attached", async () => {
    const files = Array.from({ length: 22 }, (_, at): [string, string] => [`${at}.txt`, "some words\n".repeat(2000)]);
    const { text, notRead } = await read(...files);
    expect(text.length).toBeLessThan(27_000);
    expect(notRead).toHaveLength(2);
  });

  it("lets an outage of the tracker be retried", async () => {
    const task = { ...taskWith([["a.log", "x"]]), download: () => Promise.reject(new TransientError("down")) };
    await expect(attachmentsForPrompt(task, { takesPictures: true })).rejects.toThrow("down");
  });

  it("gets the log and the picture that a ticket file names", async () => {
    const folder = await mkdtemp(join(tmpdir(), "aea-attachments-"));
    onTestFinished(() => rm(folder, { recursive: true }));
    await writeFile(join(folder, "ticket.md"), "# It crashes\n\nSee crash.log and screen.png.\n");
    await writeFile(join(folder, "crash.log"), "ERROR no such beam");
    await writeFile(join(folder, "screen.png"), PNG);
    const task = await readTicketFile(join(folder, "ticket.md"), []);
    expect(await attachmentsForPrompt(task, { takesPictures: true })).toMatchObject({
      wholeText: "ERROR no such beam",
      pictures: [{ mediaType: "image/png" }],
    });
  });
});
