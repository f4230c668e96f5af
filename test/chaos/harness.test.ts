import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, it } from "vitest";
import { scratch } from "../support/scratch.ts";
import { SAFEGUARDS } from "./build.ts";

it.each(Object.values(SAFEGUARDS).flat())("finds the safeguard to take out of %s", (file, text) => {
  expect(readFileSync(new URL(`../../src/${file}`, import.meta.url), "utf8").split(text)).toHaveLength(2);
});

it("exits with 1 when it cannot even be set up", async () => {
  const main = fileURLToPath(new URL("main.ts", import.meta.url));
  const env = { TMPDIR: join(scratch(), "missing"), TSX_DISABLE_CACHE: "1" };
  const ended = await execa(process.execPath, ["--import", "tsx", main, "--short"], { env, reject: false });
  expect(ended).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("mkdtemp") });
});
