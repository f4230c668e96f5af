import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";

export const IDENTITY = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"];

/** A git repository in which each of these source distributions is a tag of its version. Downloads what it lacks. */
export async function releasesOf(name: string, versions: readonly string[], cache: string): Promise<string> {
  const dir = join(cache, `${name}.git`);
  await mkdir(cache, { recursive: true });
  if (!existsSync(dir)) await execa("git", ["init", "--quiet", "--bare", dir]);
  const { stdout: tags } = await execa("git", ["-C", dir, "tag"], { lines: true });
  const lacking = versions.filter((version) => !tags.includes(version));
  const links = lacking.length > 0 ? await sourceLinks(name) : new Map<string, string>();
  for (const version of lacking) {
    const link = links.get(version);
    if (!link) throw new Error(`pip's index has no source distribution of ${name} ${version}.`);
    console.error(`Downloading ${name} ${version}`);
    await addRelease(dir, version, link);
  }
  return dir;
}

/** `pip download` would run each release's setup.py, so pip is only asked where the archives are. */
async function sourceLinks(name: string): Promise<Map<string, string>> {
  const { stdout } = await execa("python3", [
    "-m",
    "pip",
    "index",
    "versions",
    "-vv",
    "--ignore-requires-python",
    name,
  ]);
  const links = stdout.matchAll(/Found link (\S+\.tar\.gz)\S* .*version: (\S+)/g);
  return new Map([...links].map(([, link = "", version = ""]) => [version, link]));
}

async function addRelease(dir: string, version: string, link: string): Promise<void> {
  const response = await fetch(link);
  if (!response.ok) throw new Error(`${link} answered ${response.status}.`);
  const tree = await mkdtemp(`${dir}-`);
  try {
    const input = new Uint8Array(await response.arrayBuffer());
    await execa("tar", ["-xzf", "-", "--strip-components=1", "-C", tree], { input });
    const git = async (...args: string[]): Promise<string> =>
      (await execa("git", [...IDENTITY, "--git-dir", dir, "--work-tree", tree, ...args], { cwd: tree })).stdout;
    await git("add", "--all", "--force");
    await git("tag", version, await git("commit-tree", "-m", version, await git("write-tree")));
  } finally {
    await rm(tree, { recursive: true, force: true });
  }
}
