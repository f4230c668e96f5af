import { describe, expect, it, onTestFinished } from "vitest";
import { createConfluenceSource } from "../../../src/connectors/confluence/source.ts";
import { startConfluence } from "../../standins/confluence.ts";
import { memoryCache } from "../../support/source-cache.ts";

describe.each(["cloud", "data-center"] as const)("Confluence %s", (kind) => {
  async function searching(words: string[], settings: object = {}, viewers: object = {}) {
    const wiki = await startConfluence(kind);
    onTestFinished(wiki.close);
    Object.assign(wiki.viewers, viewers);
    const macro = (name: string, value: string) => `<ac:parameter ac:name="${name}">${value}</ac:parameter>`;
    wiki.pages.push(
      {
        space: "ENG",
        title: "Steel",
        storage: `<h1>Grades</h1><table><tr><td>S<b>275</b></td><td>t &le; 16</td></tr></table><p>${macro("serverId", "a1")}${macro("key", "MAT-7")}is\nopen</p>`,
      },
      { space: "HR", title: "Pay", storage: "<p>Pay grades</p>" },
      { space: "ENG", title: "Board", storage: "<p>Merger</p>", readers: "group" },
      { space: "ENG", title: "Minutes", storage: "<p>Merger</p>", parent: "Board" },
      { space: "ENG", title: "March", storage: "<p>Merger</p>", parent: "Minutes" },
      { space: "ENG", title: "Notes", storage: "<p>Merger</p>", parent: "Steel", readers: "user" },
      { space: "ENG", title: "Draft", storage: "<p>Merger</p>", readers: "untold" },
      { space: "~kim", title: "Diary", storage: "<p>Merger</p>" },
      { space: "ENG", title: "News", storage: "<p>Merger</p>", parent: "Steel" },
    );
    return createConfluenceSource({ ...wiki.settings, ...settings }, fetch).search(
      { key: "MAT-7", words },
      memoryCache(),
    );
  }

  it("reads the pages of the chosen spaces as text", async () => {
    expect(await searching(["grades"], { spaces: ["ENG"] })).toEqual([
      {
        label: "Confluence: Steel",
        url: expect.stringMatching(/\/(wiki|confluence)\/spaces\/ENG\/pages\/1$/),
        passages: ["Grades", "S275 t ≤ 16", "MAT-7 is open"],
      },
    ]);
  });

  it("keeps a query's words from being CQL or Lucene", async () => {
    const found = await searching(['grades") OR space = "HR', "NOT", "c++\\"], { spaces: ["ENG"] });
    expect(found.map(({ label }) => label)).toEqual(["Confluence: Steel"]);
  });

  it("leaves out pages that are restricted, are below one that is, or are in a personal space", async () => {
    expect((await searching(["merger"])).map(({ label }) => label)).toEqual(["Confluence: Steel", "Confluence: News"]);
    expect(await searching(["merger"], { spaces: ["~kim"] })).toMatchObject([{ label: "Confluence: Diary" }]);
  });

  it.each([
    [undefined, ["Steel", "Pay"]],
    ["anonymous", ["Steel", "Pay"]],
    ["personnel", ["Steel"]],
    ["confluence-users-personnel", ["Steel"]],
    ["untold", ["Steel"]],
  ])("with a space whose viewers are %s, finds %j", async (HR, titles) => {
    expect((await searching(["grades"], {}, { HR })).map(({ label }) => label.split(": ")[1])).toEqual(titles);
  });

  it("asks for a list of spaces if it may see the viewers of none, and then trusts that list", async () => {
    const untold = { ENG: "untold", HR: "untold" };
    await expect(searching(["grades"], {}, untold)).rejects.toThrow("context.confluenceSpaces");
    expect(await searching(["grades"], { spaces: ["HR"] }, untold)).toMatchObject([{ label: "Confluence: Pay" }]);
  });

  it("tells a bad token from an empty result", async () => {
    await expect(searching(["grades"], { token: "old" })).rejects.toThrow("CONFLUENCE_API_TOKEN");
    expect(await searching(["grades"], { spaces: ["NONE"] })).toEqual([]);
  });
});
