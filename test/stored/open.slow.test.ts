import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import iconv from "iconv-lite";
import { expect, it, onTestFinished } from "vitest";
import { DATABASE, suggestion } from "../e2e/installation.ts";
import { git, gitBytes } from "../support/git.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { unpack } from "./archive.ts";
import { type Left, NOTE, REPO, startSurroundings } from "./surroundings.ts";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const formats = readdirSync(HERE).filter((name) => name.startsWith("format-"));

/** Puts Jira and the forge back as the release left them, and starts this version on its data folder. */
async function reopen(format: string) {
  const left: Left = JSON.parse(readFileSync(join(HERE, format, "left.json"), "utf8"));
  const dir = scratch();
  unpack(readFileSync(join(HERE, format, "data-folder.zip.br")), join(dir, ".aea-data"));
  const { jira, github, serve, close } = await startSurroundings(join(HERE, format, "repository.bundle"));
  onTestFinished(async () => void (await close()));
  for (const ticket of left.tickets) jira.createTicket(ticket);
  // The first was merged, and no forge opens a pull request for that. Its number is used up with another branch.
  await github.push(REPO, "spare", { "spare.txt": "\n" });
  const forge = github.connect().repository(REPO);
  for (const branch of ["spare", left.pulls[1].branch]) {
    await forge.openPull({ branch, base: "main", title: branch, body: "", draft: false });
  }
  const running = await serve(dir);
  onTestFinished(async () => void (await running.service.stop()));
  return { left, jira, github, ...running };
}

it("has the data of every released format", () => {
  expect(formats).toContain("format-1");
});

it.each(formats)("opens %s whole, and goes on with its jobs and its queued messages", async (format) => {
  const { left, jira, github, service, get, reaches } = await reopen(format);
  const show = (revision: string, path: string) => gitBytes(github.gitDir(REPO), "show", `${revision}:${path}`);

  for (const queued of ["MAT-5", "MAT-6"]) await reaches(queued, "in-review");
  await until("the queues to be empty", async () => (await service.metric("aea_queue_depth")) === 0);
  for (const [path, answer] of Object.entries(left.answers)) expect(await get(path), path).toMatchObject(answer);

  jira.comment("MAT-3", "Default grade: OR420");
  jira.comment("MAT-4", "approve");
  for (const waiting of ["MAT-3", "MAT-4"]) await reaches(waiting, "in-review");
  expect(show("aea/MAT-4", NOTE).toString()).toBe("Final\n");

  // To tell that a value now differs from the ticket, the expert must read what the release's expert noted.
  const lines = iconv.decode(show("aea/MAT-2", DATABASE), "cp949").split(/\r?\n/);
  const at = lines.findLastIndex((line) => line.includes("OR420), 560.0"));
  const inline = [{ path: DATABASE, line: at + 1, text: suggestion(lines[at].replace("560.0", "561.0")) }];
  await github.review(REPO, 2, { by: "reviewer", verdict: "changes-requested", inline });
  await until("the revision", async () => (await github.pulls(REPO))[1].body.includes("Differs from the ticket"));
  expect(git(github.gitDir(REPO), "rev-list", "--count", "main..aea/MAT-2")).toBe("2");
  await github.merge(REPO, 2);
  await until("the ticket to be done", () => jira.view("MAT-2").status === "Done");
});
