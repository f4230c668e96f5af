import { expect, it } from "vitest";
import { excerptFor } from "../../../src/agents/toolkit/excerpt.ts";

it("shows the whole of a function that the words name, however far down a long file it is", async () => {
  const filler = Array.from({ length: 400 }, (_, index) => `def other_${index}():\n    return ${index}\n`).join("\n");
  const text = `${filler}\ndef interleave_evenly(items):\n${"    pass\n".repeat(50)}    return items[0]\n`;
  const excerpt = await excerptFor("more.py", text, "Return early in `interleave_evenly`.");
  expect(excerpt).toMatch(/def interleave_evenly[\s\S]*return items\[0\]/);
  expect(excerpt).not.toContain("other_5(");
});
