import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { isBranchName } from "../../../src/workspace/git/branch-name.ts";
import { scratch } from "../../support/scratch.ts";

const ALLOWED = ["main", "aea/MAT-1", "release/1.2", "기능/강재", "a@b", "a/-b", "$(x);'", "a./b", "x/HEAD"];
const REFUSED = ["", "--upload-pack=x", "a..b", "*", "a b", "a:b", "a~1", "a^", "a?", "a[", "a\\b", "a\nb", "HEAD"];
const MISSHAPEN = ["/a", "a/", "a//b", ".a", "a/.b", "a.", "a.lock", "a.lock/b", "a@{1}"];

test.each([...ALLOWED, ...REFUSED, ...MISSHAPEN])("agrees with git on %j", (name) => {
  const { status } = spawnSync("git", ["check-ref-format", "--branch", name], { cwd: scratch() });
  expect([isBranchName(name), status === 0]).toEqual([ALLOWED.includes(name), ALLOWED.includes(name)]);
});

test.each(["@", "a\0b", "a\ud800", "강".repeat(100)])("also refuses %j, which git could not use", (name) => {
  expect(isBranchName(name)).toBe(false);
});
