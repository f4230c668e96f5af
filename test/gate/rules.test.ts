import { generateKeyPairSync } from "node:crypto";
import { describe, expect, test } from "vitest";
import { findNewFailures } from "../../src/gate/checks/new-failures.ts";
import { checkProtectedPaths } from "../../src/gate/checks/protected-paths.ts";
import { findPasswords } from "../../src/gate/passwords.ts";
import { withPolicyDefaults } from "../../src/gate/policy.ts";
import { findSecrets, redactFoundSecrets } from "../../src/gate/secret-search.ts";

describe("protected paths", () => {
  const policy = withPolicyDefaults({ protectedPaths: ["deploy/", "*.sln", "src/licence/**", "vendor"] });
  const resultFor = async (path: string) => (await checkProtectedPaths([{ path }], policy)).result;

  test.each([
    ...[".github/workflows/ci.yml", ".GitHub/Actions/a/action.yml", ".gitea/workflows/a.yml", ".github./workflows /a"],
    ...["bitbucket-pipelines.yml", "ci/Jenkinsfile.release", ".gitlab-ci.yml", "azure-pipelines-pr.yaml"],
    ...[".AEA.yaml", ".aea/guides/a.md", "src/.gitattributes", ".gitmodules", "docs/CODEOWNERS"],
    ...["Deploy/k8s/a.yaml", "win/App.SLN", "src/licence/key.cpp", "lib/vendor/a.c"],
  ])("%s is protected", async (path) => expect(await resultFor(path)).toBe("failed"));

  test.each([".github/README.md", "src/aea.cpp", ".gitignore", "src/deployment.cpp", "codeowners.cpp"])(
    "%s is not",
    async (path) => expect(await resultFor(path)).toBe("passed"),
  );
});

describe("secrets", () => {
  const filler = (length: number) => "Qw3Er5Ty7".repeat(20).slice(0, length);
  const key = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }).toString();

  test.each([
    ["a private key", key],
    ["a private key", JSON.stringify({ key })],
    ["a GitHub token", `github_pat_${filler(82)}`],
    ["an Atlassian token", `ATATT3${filler(150)}`],
    ["an AWS access key", `AKIA${filler(16).toUpperCase()}`],
    ["a model provider's key", `sk-ant-${filler(90)}`],
    ["a Slack token", `xoxb-1${filler(40)}`],
  ])("recognises and hides %s", (kind, text) => {
    expect(findSecrets(text, []).map((found) => found.kind)).toEqual([kind]);
    expect(redactFoundSecrets(text, [])).not.toMatch(/\w{16}/);
  });

  test.each([
    `AKIA${"IOSFODNN7"}EXAMPLE`,
    `ghp_${"x".repeat(36)}`,
    'if (line == "-----BEGIN PRIVATE KEY-----")',
    "a pass",
  ])("does not take %s for a secret", (text) => expect(findSecrets(text, ["", "pass"])).toEqual([]));

  test.each([
    "postgres://app:Tr0ub4dor@db.acme.corp/main",
    "Server=db;Pwd=Tr0ub4dor;",
    "The password is Tr0ub4dor.",
    "**Password:** `Tr0ub4dor`",
    "비밀번호는 Tr0ub4dor입니다",
    '"dbPassword": "Tr0ub4dor",',
  ])("finds the password in %s", (text) => expect(findPasswords(text)).toEqual(["Tr0ub4dor"]));

  test.each([
    "postgres://app:Tr0ub4dor@localhost/main",
    "https://user:$TOKEN_1@acme.corp",
    "The password is required.",
    "The password is sha256-hashed.",
    "password = form.password2",
    'password = read("db1")',
    "token: base64url",
  ])("finds no password in %s", (text) => expect(findPasswords(text)).toEqual([]));

  test.each(["", "a", "ab", "user:"])("finds the installation's own credential in base64 after %j", (prefix) => {
    for (const spelling of ["base64", "base64url"] as const) {
      const text = Buffer.from(`${prefix}dummy???credential>>>!`).toString(spelling);
      expect(findSecrets(text, ["dummy???credential>>>"])).toHaveLength(1);
    }
  });
});

test.each([
  ["moved lines", "a.cpp:3:1: error: no afx.h", "a.cpp:40:1: error: no afx.h", []],
  ["another order", "a.c:1: error: x\nmake: *** [a.o] Error 1", "b.c:1: error: x\nmake: *** [b.o] Error 1", []],
  ["other times", "FAIL a (12ms) at 0x7f01", "\u001b[31mFAIL\u001b[0m a (1.5 s) at 0x7fee", []],
  ["more passes", "1 failed, 9 passed", "✓ reports an error\ng++ -Werror error.cpp\n1 failed, 10 passed", []],
  ["fewer failures", "FAIL a\nFAIL b\n2 failed", "FAIL a\n1 failed", []],
  ["a new diagnostic", "a.cpp(3): error C1083: x", "a.cpp(3): error C2065: y", ["a.cpp(3): error C2065: y"]],
  ["a higher count", "# fail 1", "# fail 2", ["# fail 2"]],
  ["another test", "not ok 1 - a", "ok 1 - a\nnot ok 2 - b", ["not ok 2 - b"]],
  ["a name that ends well", "not ok 1 - a", "not ok 2 - b is ok", ["not ok 2 - b is ok"]],
  ["a name with a count", "✖ a\nℹ fail 1", "✖ shows 1 error\nℹ fail 1", ["✖ shows 1 error"]],
  ["an old name with a count", "FAILED t.py::a - 9 errors\n1 failed", "2 failed", ["2 failed"]],
  ["the same failure twice", "FAILED: 1 != 2", "FAILED: 1 != 2\nFAILED: 3 != 4", ["FAILED: 3 != 4"]],
])("new failures, given %s", (_, onBase, onChange, expected) => {
  expect(findNewFailures(onBase, onChange)).toEqual(expected);
});
