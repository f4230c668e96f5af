import { expect, test } from "vitest";
import { replaceChange } from "../../src/jobs/changes/replace-change.ts";
import { withLocalRepository } from "../../src/workspace/git/local.ts";
import { initRepo } from "../support/git.ts";
import { scratch } from "../support/scratch.ts";

const empty = initRepo(scratch(), {});

/** Each version of the file has one line for each letter. */
function replaced(fork: string, old: string, head: string, replacement: string) {
  return withLocalRepository(empty, async (repository) => {
    const treeOf = (letters: string) =>
      repository.editTree("HEAD", [
        { path: "a", content: { mode: "100644", blob: Buffer.from(letters.replace(/./g, "$&\n")) } },
      ]);
    const base = await treeOf(fork);
    const recorded = (letters: string) => ({ outcome: { change: { base, letters } } }) as never;
    const mirror = { ...repository, treeOf: ({ letters }: { letters: string }) => treeOf(letters) } as never;
    const branch = { mirror, fork: base, head: await treeOf(head) };
    const merged = await replaceChange({} as never, branch, recorded(old), recorded(replacement));
    if ("conflicts" in merged) return "conflict";
    return (await repository.snapshot(merged.tree).read("a"))?.text.replaceAll("\n", "");
  });
}

test("a review's edit of the expert's lines is kept beside a new line of the base", async () => {
  expect(await replaced("abcd", "axybcd", "aXybcd", "anxybcd")).toBe("anXybcd");
});

test("an edit elsewhere conflicts with a change of the next line", async () => {
  expect(await replaced("abcd", "axybcd", "axybCd", "axybcD")).toBe("conflict");
});
