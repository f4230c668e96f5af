import { startGitHub } from "../../standins/github/index.ts";
import { forgeContract } from "../forge-contract.ts";

forgeContract("GitHub as an App", () => startGitHub({ auth: "app" }));
