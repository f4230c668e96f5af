import type { Repository } from "../../workspace/git/repository.ts";
import { type Preview, readRepoSettings } from "../../workspace/repo-config/settings.ts";
import { findProjectChecks, type ProjectChecks } from "../project/detect.ts";
import { withInstalledProject } from "../project/project.ts";
import type { CommandRunner, RunResult } from "../runner.ts";
import { type Chromium, findChromium } from "./chromium.ts";
import { type PageScreenshot, screenshotPages } from "./pages.ts";
import { waitForServer } from "./wait-for-server.ts";

export interface ScreenshotInput {
  readonly repository: Repository;
  readonly base: string;
  readonly tree: string;
  readonly runner: CommandRunner;
  /** The browser's program, by its path or by a name on `PATH`. */
  readonly chromium?: string;
}

export interface ScreenshotPair {
  readonly path: string;
  /** A PNG. Undefined if the base does not serve the page. */
  readonly before: Uint8Array | undefined;
  readonly after: Uint8Array;
}

type Pictures = { readonly pictures: readonly PageScreenshot[] } | { readonly skipped: string };

const PREVIEW_MS = 5 * 60_000;
const MAX_REASON_CHARACTERS = 200;

/**
 * Takes screenshots of each page in the base branch's `preview` setting, before and after a change. Undefined if the
 * repository has no preview.
 */
export async function captureScreenshots(
  input: ScreenshotInput,
): Promise<{ shots: ScreenshotPair[] } | { skipped: string } | undefined> {
  const settings = input.repository.snapshot(input.base);
  const { preview } = await readRepoSettings(settings);
  if (!preview) return undefined;
  const chromium = await findChromium(input.runner, input.chromium);
  if (!chromium) return { skipped: "Chromium is not installed where AEA runs commands." };

  const setUp = { preview, checks: await findProjectChecks(settings), chromium };
  const after = await screenshotTree(input.tree, input, setUp);
  if ("skipped" in after) return after;
  const before = await screenshotTree(input.base, input, setUp);
  const served = "pictures" in before ? before.pictures.filter(({ status }) => status !== 404) : [];
  return {
    shots: after.pictures.map(({ path, png }) => ({
      path,
      before: served.find((picture) => picture.path === path)?.png,
      after: png,
    })),
  };
}

function screenshotTree(
  treeish: string,
  { repository, runner }: ScreenshotInput,
  { preview, checks, chromium }: { preview: Preview; checks: ProjectChecks; chromium: Chromium },
): Promise<Pictures> {
  const files = repository.snapshot(treeish);
  return repository.withBuildTree(treeish, (root) =>
    withInstalledProject(
      runner,
      { root, files, checks, source: { repository, head: treeish } },
      async ({ installed, run }) => {
        if (installed?.ok === false) return { skipped: `The install failed. ${describeFailure(installed)}`.trim() };
        let pictures: PageScreenshot[] = [];
        const served = await run(preview.command, {
          timeMs: PREVIEW_MS,
          async visit(server, signal) {
            await waitForServer(server, signal);
            pictures = await screenshotPages({ chromium, server, preview, signal });
          },
        });
        if (served.ok) return { pictures };
        return { skipped: served.problem ?? `The preview command ended too soon. ${describeFailure(served)}`.trim() };
      },
    ),
  );
}

function describeFailure({ problem, output }: RunResult): string {
  const lines = output.trim().split("\n");
  const line = lines.find((text) => /\b\w*error\b.*\w/i.test(text.slice(0, MAX_REASON_CHARACTERS))) ?? lines.at(-1);
  return problem ?? (line ? `It said: ${line.trim().slice(0, MAX_REASON_CHARACTERS)}` : "");
}
