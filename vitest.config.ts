import { defineConfig } from "vitest/config";

/** These start real servers or toolchains, and take minutes between them. */
const SERVERS = [
  "test/deploy/**/*.test.ts",
  "test/connectors/gitea/*.test.ts",
  "test/e2e/gitea.test.ts",
  "test/model/llama-cpp.test.ts",
  "test/agents/coder/projects.test.ts",
  "test/workspace/project/samples.test.ts",
];

export default defineConfig(({ mode }) => ({
  test: {
    include: mode === "servers" ? SERVERS : ["test/**/*.test.ts"],
    exclude: mode === "main" ? SERVERS : [],
    testTimeout: 240_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    globalSetup: "test/support/prepare.ts",
  },
}));
