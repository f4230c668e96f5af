import { expect, it, onTestFinished } from "vitest";
import { startBitbucketCloud } from "../standins/bitbucket-cloud/index.ts";
import { startBitbucketDc } from "../standins/bitbucket-dc/index.ts";
import { startGitHub } from "../standins/github/index.ts";
import { installPapers } from "./paper-installation.ts";
import { wholeLifeOn } from "./whole-life.ts";

wholeLifeOn({
  jira: "data-center",
  webhooks: false,
  forges: { github: startGitHub, "bitbucket-cloud": startBitbucketCloud, "bitbucket-dc": startBitbucketDc },
});

it("hears a retry on a pull request that it already knows to be closed", async () => {
  const { site, forge, repository, reaches } = await installPapers("LATE", {}, false);
  onTestFinished(site.close);
  const at = await repository("LATE");
  const { name, number, branch } = await at.add(1);
  await forge.decline(at.repo, number);
  await reaches(name, "closed");
  await site.idle();
  await forge.comment(at.repo, number, { by: "reviewer", text: "@aea retry" });
  await at.opened(`${branch}-2`);
  expect((await forge.pulls(at.repo)).map(({ state }) => state)).toEqual(["closed", "open"]);
});
