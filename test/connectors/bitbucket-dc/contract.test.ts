import { startBitbucketDc } from "../../standins/bitbucket-dc/index.ts";
import { forgeContract } from "../forge-contract.ts";

forgeContract("Bitbucket Data Center", startBitbucketDc, { logs: false, rerun: false });
