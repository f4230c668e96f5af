import { startBitbucketCloud } from "../standins/bitbucket-cloud/index.ts";
import { startBitbucketDc } from "../standins/bitbucket-dc/index.ts";
import { startGitHub } from "../standins/github/index.ts";
import { wholeLifeOn } from "./whole-life.ts";

wholeLifeOn({
  jira: "cloud",
  webhooks: true,
  forges: {
    github: () => startGitHub({ auth: "app" }),
    "bitbucket-cloud": startBitbucketCloud,
    "bitbucket-dc": startBitbucketDc,
  },
});
