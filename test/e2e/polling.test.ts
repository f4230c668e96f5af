import { startBitbucketCloud } from "../standins/bitbucket-cloud/index.ts";
import { startBitbucketDc } from "../standins/bitbucket-dc/index.ts";
import { startGitHub } from "../standins/github/index.ts";
import { wholeLifeOn } from "./whole-life.ts";

wholeLifeOn({
  jira: "data-center",
  webhooks: false,
  forges: { github: startGitHub, "bitbucket-cloud": startBitbucketCloud, "bitbucket-dc": startBitbucketDc },
});
