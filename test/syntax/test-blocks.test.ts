import { expect, test } from "vitest";
import { outline } from "../../src/syntax/outline.ts";

test.each([
  [
    "beam.test.ts",
    `function load() {}
describe("Beam", () => {
  beforeEach(() => {});
  it('bends', async () => {
    expect(/a/.test("a", load)).toBe(true);
  });
  it.each<[number]>([[1], [2]])("carries %i", (n) => {});
  describe.skip(Beam.name, function () {
    test(\`is
      long\`, { timeout: 9 }, () => {});
  });
  // it("is gone", () => {});
});`,
    [
      "1-1 function load",
      "2-13 suite Beam",
      "4-6 test bends",
      "7-7 test carries %i",
      "8-11 suite Beam.name",
      "9-10 test is long",
    ],
  ],
  [
    "page.spec.js",
    `test.describe("page", () => {
  test.beforeEach("log in", () => {});
  test.skip(isSlow, "too slow");
  xit("loads", withBrowser(() => {}));
});
test(value, 3);`,
    ["1-5 suite page", "4-4 test loads"],
  ],
  [
    "beam_test.go",
    `package beam
func TestBeam(t *testing.T) {
	t.Run("bends", func(t *testing.T) {})
}`,
    ["2-4 function TestBeam", "3-3 test bends"],
  ],
  [
    "beam_test.cc",
    `namespace {
int Load() { return 1; }
TEST_F(BeamTest,
       Bends) {
  EXPECT_TEST(1);
}
// TEST(Beam, Gone) {}
BOOST_FIXTURE_TEST_CASE(holds, Fixture) {}
}`,
    ["2-2 function Load", "3-6 test BeamTest.Bends", "8-8 test holds"],
  ],
  [
    "catch.cpp",
    `TEST_CASE_METHOD(Fixture, "a \\"beam\\" (steel)", "[beam]")
{
  SECTION("bends") {
  }
}
TEST_CLASS(Beams) {
  TEST_METHOD(Holds) {}
};`,
    ['1-5 test a \\"beam\\" (steel)', "3-4 test bends", "6-8 suite Beams", "7-7 test Holds"],
  ],
])("the outline of %s shows its tests", async (path, text, expected) => {
  const found = await outline(path, text);
  expect(found.map(({ startLine, endLine, kind, name }) => `${startLine}-${endLine} ${kind} ${name}`)).toEqual(
    expected,
  );
});
