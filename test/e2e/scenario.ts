import { expect } from "vitest";
import type { ModelRequest } from "../standins/model.ts";
import { git } from "../support/git.ts";
import { DATABASE, exampleTicket, type Installation, type Project, suggestion } from "./installation.ts";

const ELAST = "Steel.Elast = 207000.0;";
const THERMAL = "Steel.Thermal = 1.1500E-05;";

/** What happens while the model thinks, by ticket. */
const meanwhile = new Map<string, () => Promise<unknown>>();

/** Plays the model for every scenario of an installation. It knows only what it is sent. */
export async function scenarioModel({ instructions, material }: ModelRequest) {
  const replace = (code: string, comment: string) => [
    { path: DATABASE, action: "replace", old_content: code, new_content: `${code} // ${comment}` },
  ];
  if (instructions.includes("CI has failed")) {
    const modifications = material.includes("C4189") ? replace(THERMAL, "per degree") : [];
    return { cause: "The unit was not stated.", modifications };
  }
  for (const [ticket, act] of meanwhile) {
    if (material.includes(`${ticket}:`) && meanwhile.delete(ticket)) await act();
  }
  const answers = material.split("## Thread ").flatMap((text, thread) => {
    if (thread === 0) return [];
    if (text.includes("Say which unit"))
      return { thread, action: "changed", reply: "Stated the unit.", modifications: replace(ELAST, "MPa") };
    if (text.includes("Why ten"))
      return { thread, action: "answered", reply: "The array has ten slots. Ask @reviewer, closes #1." };
    if (text.includes("Rewrite all")) return { thread, action: "declined", reply: "That is outside the ticket." };
    return { thread, action: "changed", reply: "All of it is in this round." };
  });
  return { answers };
}

/** A ticket's whole life. With `echo`, another bot answers every comment of ours. */
export async function wholeLife(site: Installation, project: Project, { echo = false } = {}) {
  const { forge, repo } = project;
  const ticket = await project.open(1);
  const { name, number, branch } = ticket;
  const echoed = new Set<string>();
  async function echoAll() {
    for (const { id, replyTo } of echo ? await ticket.ours() : []) {
      if (!echoed.has(id))
        await forge.comment(repo, number, { by: "other-bot", text: "Please change this again.", replyTo });
      echoed.add(id);
    }
  }
  expect(await ticket.seen()).toMatchObject({
    title: expect.stringContaining(`${name}: Add steel standard ORION 2026`),
    base: "main",
    draft: true,
  });

  // A review with a body and five inline comments, and a person's push during the revision.
  let pushed = "";
  meanwhile.set(name, async () => {
    pushed = await forge.push(repo, branch, { "NOTES.md": "Checked against the printed standard.\n" });
  });
  const at = (text: string) => project.lineWith(branch, text);
  const [strengths, units] = [at("OR240), 385.0"), at("T_UNIT_INDEX SrcUnit;")];
  const inline = await forge.review(repo, number, {
    by: "reviewer",
    verdict: "changes-requested",
    body: "A few things before this goes in.",
    inline: [
      { ...strengths, text: suggestion(strengths.code.replace("385.0", "380.0")) },
      { ...units, text: suggestion(`${units.code} // 위 값들의 단위계`) },
      { ...at(ELAST), text: "Say which unit this is in." },
      { ...at("OR420), 560.0"), text: "Why ten values?" },
      { ...at("Steel.Density = 7.7200E-05"), text: "Rewrite all the other standards too." },
    ],
  });
  await ticket.said("All of it is in this round");
  await site.eventually("the description", async () => (await ticket.seen()).body.includes("Differs from the ticket"));
  expect(project.subjects(branch)).toHaveLength(3);
  expect(project.head(`${branch}^`)).toBe(pushed);
  expect((await ticket.seen()).body.split("\n")[0]).toMatch(
    /Fu of OR240 is 380.*385.* in the ticket\. Asked for by reviewer/i,
  );
  await echoAll();

  // CI fails, on the forge's own runners or on Jenkins.
  const log = "MatlDB.cpp(412): warning C4189 treated as error\nBuild FAILED.";
  const hasOwnCi = forge.kind === "github" || forge.kind === "bitbucket-cloud";
  const where = hasOwnCi ? { log } : { url: site.jenkins.addBuild(name, log) };
  await forge.reportCi(repo, project.head(branch), { name: "windows build", state: "failed", ...where });
  await ticket.said("The unit was not stated");
  await echoAll();

  // A second material ticket is merged first.
  const other = await project.open(2, exampleTicket("steel-korean"));
  async function passAndMerge({ branch, number, seen }: typeof ticket) {
    await forge.reportCi(repo, project.head(branch), { name: "windows build", state: "passed" });
    await site.eventually(`${branch} to be ready`, async () => !(await seen()).draft);
    await forge.merge(repo, number);
  }
  await passAndMerge(other);
  await site.eventually("the base to be merged in", async () => (await ticket.seen()).body.includes("Merged `main`"));
  await passAndMerge(ticket);
  await site.eventually("both tickets to be done", () =>
    [name, other.name].every((key) => site.jira.view(key).status === "Done"),
  );

  const merged = project.read("main");
  const [hanul, orion] = ["HANUL_2027", "ORION_2026"].map(
    (key) => merged.split(`::GetSteelList_${key}(`)[1].split("\r\n}")[0],
  );
  for (const revised of [
    "OR240), 380.0",
    "SrcUnit; // 위 값들의 단위계\r\n",
    `${ELAST} // MPa\r\n`,
    `${THERMAL} // per degree\r\n`,
  ]) {
    expect(orion).toContain(revised);
    expect(hanul).not.toContain(revised);
  }
  const ids = project.read("main", "src/wg_res/resource.h").match(/(?<=IDS_\w+\s+)\d+/g) ?? [];
  expect(new Set(ids).size).toBe(ids.length);
  expect(project.read("main", "src/wg_res/wg_res.rc")).toMatch(/"HN345"\r\n.*"OR240"\r\n/);
  expect(git(forge.gitDir(repo), "merge-base", pushed, "main")).toBe(pushed);

  expect((await forge.pulls(repo)).map(({ state }) => state)).toEqual(["merged", "merged"]);
  const replies = (await ticket.ours()).filter(({ text }) => !text.includes("review-again"));
  expect(inline.map((id) => replies.filter(({ replyTo }) => replyTo === id).length)).toEqual([1, 1, 1, 1, 1]);
  // Besides those, the answer to the review's body and the word on CI.
  expect(replies, replies.map(({ text }) => text).join("\n")).toHaveLength(7);
  expect(replies.map(({ text }) => text).join()).not.toMatch(/Ask @reviewer|closes #1/);
  expect(site.jira.view(name)).toMatchObject({
    comments: [{ author: "aea", text: expect.stringContaining("was merged") }],
    links: [{ title: `${repo} pull request ${number}` }],
  });
}
