import { expect, test } from "vitest";
import { noteWeakenedTests } from "../../src/gate/checks/weakened-tests.ts";
import { changed } from "./changed.ts";

const TEST = "def test_area():\n    assert shapes.area(2, 3) == 6\n    assert shapes.kind() == SQUARE\n";
const SOURCE = "def area(w, h):\n    return w * h\ndef kind():\n    return SQUARE\n";

function alertsOn(edit: (text: string) => string, path = "shapes.py") {
  const source = changed(path, SOURCE, edit(SOURCE), path === "shapes.py" ? undefined : "shapes.py");
  return noteWeakenedTests([source, changed("test_area.py", TEST, edit(TEST))])?.alerts ?? [];
}

test("tests that follow a renamed module or function are not weakened", () => {
  expect(alertsOn((text) => text.replaceAll("shapes", "geometry"), "geometry.py")).toEqual([]);
  expect(alertsOn((text) => text.replace(/\barea\b/g, "surface"))).toEqual([]);
});

test("a rename hides no changed value", () => {
  const alerts = alertsOn((text) => text.replace(/\barea\b/g, "surface").replace("6", "7"));
  expect(alerts).toEqual([expect.stringContaining("== 7")]);
});

test("another result in both the code and its test is no rename", () => {
  expect(alertsOn((text) => text.replace("SQUARE", "ROUND"))).toEqual([expect.stringContaining("ROUND")]);
});

test("a rename is no change of data, in a fixture or where the formatter then wraps the line", () => {
  const alerts = (value: number) =>
    noteWeakenedTests([
      changed("shapes.js", "function area() {\n}\n", "function surfaceArea() {\n}\n"),
      changed("tests/fixtures/script", "area(2)\n", `surfaceArea(${value})\n`),
      changed("tests/shapes.test.js", "it.area().grow(2);\n", `it\n  .surfaceArea()\n  .grow(${value});\n`),
    ])?.alerts ?? [];
  expect(alerts(2)).toEqual([]);
  expect(alerts(25)).toHaveLength(2);
});
