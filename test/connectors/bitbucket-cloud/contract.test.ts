import { startBitbucketCloud } from "../../standins/bitbucket-cloud/index.ts";
import { forgeContract } from "../forge-contract.ts";

forgeContract("Bitbucket Cloud with an access token", () => startBitbucketCloud(), { permissions: false });
