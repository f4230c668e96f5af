import { expect, test } from "vitest";
import { searchFor } from "./indexed.ts";

const withIndex = searchFor();

test("finds a file by its words", async () => {
  const found = await withIndex({ "a.py": "def invoice(): pass\n", "b.py": "x = 1\n" }, (index) =>
    index.locate({ title: "Invoices are lost", text: "" }),
  );
  expect(found.map(({ path }) => path)).toEqual(["a.py"]);
});
