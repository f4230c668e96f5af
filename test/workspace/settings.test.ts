import { expect, test } from "vitest";
import { readRepoSettings } from "../../src/workspace/repo-config/settings.ts";
import { inMemory } from "./text/fixtures.ts";

const settingsOf = (yaml: string) => readRepoSettings(inMemory({ ".aea.yaml": yaml }));

test.each([
  ["", { encodings: {} }],
  ["# nothing yet\n", { encodings: {} }],
  ["# Ours\rchecks: {}\r", { checks: {}, encodings: {} }],
  ["checks:\n\u00a0\u00a0build:\u00a0make\u00a0-j2", { checks: { build: "make -j2" }, encodings: {} }],
  ["checks: {}", { checks: {}, encodings: {} }],
  [
    "\uFEFFchecks:\r\n  build: make -j2\r\n  test: true\r\n",
    { checks: { build: "make -j2", test: "true" }, encodings: {} },
  ],
  [
    "preview: {command: npm start, viewport: {width: 390}}",
    { encodings: {}, preview: { command: "npm start", paths: ["/"], viewport: { width: 390, height: 800 } } },
  ],
  ['encodings:\n  "*.rc": 949', { encodings: { "*.rc": "949" } }],
])("reads %j", async (yaml, settings) => {
  expect(await settingsOf(yaml)).toEqual(settings);
});

test.each(["utf16le", "latin1"] as const)(
  "a file in %s is refused, so that no garbled command runs",
  async (encoding) => {
    const files = inMemory({ ".aea.yaml": Buffer.from("\ufeffchecks: {test: make größe}", encoding) });
    await expect(readRepoSettings(files)).rejects.toThrow(".aea.yaml is not UTF-8");
  },
);

test("leaves the checks unset when there is no settings file", async () => {
  expect((await readRepoSettings(inMemory({}))).checks).toBeUndefined();
});

test.each([
  ["check: {}", 'has no setting "check" (it takes checks, setup, services, env, format, encodings, preview)'],
  ["checks:\n  tests: make", 'checks has no setting "tests"'],
  ["checks:", "checks must be a mapping"],
  ["checks:\n  build: [make]", "checks.build must be a shell command"],
  ['encodings:\n  "*.c": klingon', 'encodings.*.c is "klingon"'],
  ["encodings:\n  *.c: cp949", "in quotes"],
  ["preview: {paths: [/]}", "preview.command must be a shell command"],
  ["preview: {command: a, paths: ['file:///a']}", "preview.paths.0 must start with /"],
  ["preview: {command: a, viewport: {width: wide}}", "preview.viewport.width must be a number of pixels"],
  ["checks: {", "not valid YAML"],
  ["#".repeat(300_000), "256 KB"],
])("refuses wrong settings (%#)", async (yaml, message) => {
  await expect(settingsOf(yaml)).rejects.toMatchObject({
    name: "PermanentError",
    message: expect.stringContaining(message),
  });
});
