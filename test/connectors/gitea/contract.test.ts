import { describe } from "vitest";
import { startGitea } from "../../standins/gitea/index.ts";
import { optionalProgram } from "../../support/optional.ts";
import { forgeContract } from "../forge-contract.ts";
import { giteaParticulars } from "./particulars.ts";

const gitea = optionalProgram("gitea") ?? "";

describe.runIf(gitea)("a real server", () => {
  // Logs need a runner and an owner's token, which the particulars have.
  forgeContract(
    "Gitea",
    () => startGitea(gitea),
    { logs: false, rerun: false, resolving: false, tellsBots: false },
    giteaParticulars,
  );
});
