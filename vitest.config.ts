import { defineConfig } from "vitest/config";

/** Most of these start real servers, toolchains or a browser. They take minutes between them. */
const SLOW = [
  "test/**/*.slow.test.ts",
  "test/deploy/**/*.test.ts",
  "test/connectors/gitea/*.test.ts",
  "test/e2e/{coder,context,dashboard,gitea,polling,reviews}.test.ts",
  "test/cli/serve.test.ts",
  "test/bus/bus.test.ts",
  "test/workspace/screenshots/capture.test.ts",
  "test/model/llama-cpp.test.ts",
  "test/agents/coder/projects.test.ts",
];

export default defineConfig(({ mode }) => ({
  test: {
    include: mode === "slow" ? SLOW : ["test/**/*.test.ts"],
    exclude: mode === "main" ? SLOW : [],
    testTimeout: 240_000,
    hookTimeout: 120_000,
    // The slow ones spend much of their time waiting.
    maxWorkers: mode === "slow" ? 3 : 2,
    globalSetup: "test/support/prepare.ts",
  },
}));
