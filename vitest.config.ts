import { defineConfig } from "vitest/config";
import { SHORT_LIVED } from "./test/support/v8-flags.ts";
import { AreaSequencer, areaPool } from "./test/support/workers.ts";

/** Most of these start real servers, toolchains or a browser. They take minutes between them. */
const SLOW = [
  "test/**/*.slow.test.ts",
  "test/deploy/**/*.test.ts",
  "test/connectors/gitea/*.test.ts",
  "test/e2e/*.test.ts",
  "test/connectors/{bitbucket-*,github}/contract.test.ts",
  "test/agents/cpp-sdb/styles.test.ts",
  "test/cli/doctor.test.ts",
  "test/fuzz/tickets.test.ts",
  "test/jobs/{store,views}.test.ts",
  "test/agents/context/briefing-service.test.ts",
  "test/workspace/edit/properties.test.ts",
  "test/service/serve.test.ts",
  "test/bus/bus.test.ts",
  "test/sandbox/screenshots/capture.test.ts",
  "test/model/llama-cpp.test.ts",
  "test/agents/coder/projects.test.ts",
];

/** For `npm run test:fast`: logic that needs no server, no compiler and no long search for counterexamples. */
const FAST = [
  "test/{base,syntax}/**/*.test.ts",
  "test/agents/{classifier,reviewer,toolkit}/*.test.ts",
  "test/agents/cpp-sdb/ticket/**/*.test.ts",
  "test/agents/cpp-sdb/{interpreter,sites,template}.test.ts",
  "test/connectors/{forge-text,http}/*.test.ts",
  "test/workspace/{byte-harm,diff,edit,text}/*.test.ts",
  "test/{gate,search}/rules.test.ts",
  "test/docs.test.ts",
];
const NOT_FAST = ["**/{attachments,properties,property,round-trip,shape}.test.ts", ...SLOW];

const FILES_BY_MODE: Record<string, object> = {
  fast: { include: FAST, exclude: NOT_FAST, pool: "forks" },
  main: { exclude: SLOW },
  slow: { include: SLOW },
};

export default defineConfig(({ mode }) => ({
  test: {
    include: ["test/**/*.test.ts"],
    isolate: false,
    pool: areaPool,
    sequence: { sequencer: AreaSequencer },
    execArgv: SHORT_LIVED,
    // The slow tests spend part of their time waiting for servers.
    maxWorkers: mode === "slow" ? 3 : 2,
    testTimeout: mode === "slow" ? 480_000 : 240_000,
    hookTimeout: 120_000,
    globalSetup: "test/support/prepare.ts",
    setupFiles: "test/support/reset.ts",
    ...FILES_BY_MODE[mode],
  },
}));
