import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findSubmoduleRemote } from "../../../src/service/submodule-remote.ts";
import { resolveSubmoduleUrl } from "../../../src/workspace/git/fetch-submodules.ts";
import { withLocalRepository } from "../../../src/workspace/git/local.ts";
import type { Repository } from "../../../src/workspace/git/repository.ts";
import { git, initRepo } from "../../support/git.ts";
import { scratch } from "../../support/scratch.ts";
import { REPO, startForge } from "./forge.ts";

function buildWithSubmodules(repository: Repository, tree: string) {
  return repository.withBuildTree(tree, async (root) => {
    const gaps = await repository.addSubmodules(root, tree);
    return { gaps, files: readdirSync(join(root, "lib")).map((name) => readFileSync(join(root, "lib", name), "utf8")) };
  });
}

test("a mirror fetches a submodule's commit once, and only with a credential that it is given for it", async () => {
  const forge = await startForge();
  const open = (listed: string[], forges: string[], projects = ["A"]) =>
    forge.open({
      submoduleRemote: (address) =>
        findSubmoduleRemote(address, {
          listed: listed.map((name) => ({ name, projects: ["A", "B"], remote: async () => forge.remote })),
          projects,
          forges,
        }),
    });
  const mirror = await open([REPO], []);
  await mirror.fetch(["main"]);
  const settings = Buffer.from('[submodule "the lib"]\npath = lib\nurl = ../app.git\n');
  const tree = await mirror.editTree(forge.main, [
    { path: ".gitmodules", content: { mode: "100644", blob: settings } },
    { path: "lib", content: { mode: "160000", blob: forge.main } },
  ]);
  forge.commit("main");

  forge.server.exchanges.length = 0;
  const refused = await buildWithSubmodules(await open([], []), tree);
  expect(refused).toEqual({ files: [], gaps: [expect.stringContaining("no forge that AEA may fetch from")] });
  expect(forge.server.exchanges).toEqual([]);
  const anonymous = await buildWithSubmodules(await open([], [forge.server.url]), tree);
  expect(anonymous).toEqual({ files: [], gaps: [expect.stringContaining("list it under repositories")] });

  expect(await buildWithSubmodules(mirror, tree)).toEqual({ files: ["1\n"], gaps: [] });
  forge.server.exchanges.length = 0;
  expect(await buildWithSubmodules(mirror, tree)).toEqual({ files: ["1\n"], gaps: [] });
  expect(forge.server.exchanges).toEqual([]);

  // Though the commit is in the cache by now.
  const unpaired = await buildWithSubmodules(await open([REPO], [forge.server.url], ["A", "C"]), tree);
  expect(unpaired).toEqual({ files: [], gaps: [expect.stringContaining("with every Jira project")] });
});

test("a clone gives the submodules that it has, and says how to get the others", async () => {
  const dir = initRepo(scratch(), { a: "" });
  git(dir, "-c", "protocol.file.allow=always", "submodule", "-q", "add", initRepo(scratch(), { b: "inner" }), "lib");
  git(dir, "commit", "-qm", "Add lib");
  const bare = scratch();
  git(bare, "clone", "-q", dir, ".");
  const build = (clone: string) => withLocalRepository(clone, (repository) => buildWithSubmodules(repository, "HEAD"));
  expect(await build(dir)).toEqual({ files: ["inner"], gaps: [] });
  expect(await build(bare)).toEqual({ files: [], gaps: [expect.stringContaining("git submodule update --init")] });
});

test.each([
  ["../lib.git", "https://git.example/scm/acme/lib.git", "token"],
  ["git@git.example:Acme/Lib.git", "https://git.example/scm/acme/lib.git", "token"],
  ["ssh://git@git.example:7999/acme/lib.git", "https://git.example/scm/acme/lib.git", "token"],
  ["https://me:secret@git.example/acme/other.git", "https://git.example/acme/other.git", ""],
  ["git@open.example:a/b", "https://open.example/a/b", ""],
  ["https://open.example/acme/lib.git", "https://open.example/acme/lib.git", ""],
  ["https://git.example:8443/acme/lib.git", undefined, undefined],
  ["https://elsewhere.example/acme/lib.git", undefined, undefined],
  ["file:///srv/acme/lib.git", undefined, undefined],
  ["/srv/acme/lib.git", undefined, undefined],
])("the submodule at %s is fetched from %s", async (written, url, authorization) => {
  const remote = async () => ({ url: "https://git.example/scm/acme/lib.git", authorization: "token" });
  const policy = {
    listed: [{ name: "acme/lib", projects: ["A"], remote }],
    projects: ["A"],
    forges: ["https://git.example", "https://open.example"],
  };
  const address = resolveSubmoduleUrl(written, "https://git.example/scm/acme/app.git");
  expect(address && (await findSubmoduleRemote(address, policy))).toEqual(url && { url, authorization });
});
