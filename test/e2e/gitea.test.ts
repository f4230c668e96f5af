import { describe } from "vitest";
import { startGitea } from "../standins/gitea/index.ts";
import { optionalProgram } from "../support/optional.ts";
import { wholeLifeOn } from "./whole-life.ts";

const program = optionalProgram("gitea");

describe.skipIf(!program)("a real Gitea", () => {
  const forges = { gitea: () => startGitea(program ?? "") };
  wholeLifeOn({ jira: "data-center", webhooks: true, forges });
  wholeLifeOn({ jira: "cloud", webhooks: false, forges });
});
