import { readFileSync } from "node:fs";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { BaseSequencer, ForksPoolWorker, type PoolRunnerInitializer, type TestSpecification } from "vitest/node";

// The files of one area share a process, which spares loading and compiling the same code for each. One process for all
// would cost more: the larger it grows, the longer it takes to start each git.

const TESTS = fileURLToPath(new URL("..", import.meta.url));

/** Signs of a file that replaces a module, sets up the whole process or measures it. */
const NEEDS_OWN_PROCESS = /\bvi\.mock\(|\bstartTelemetry\b|\b(memory|resource)Usage\b/;

/** These hold the files that take minutes. Started last, one of them would leave the other workers idle. */
const FIRST = ["deploy", "e2e"];

function areaOf(path: string) {
  if (NEEDS_OWN_PROCESS.test(readFileSync(path, "utf8"))) return path;
  return /^(agents\/)?[^/]+/.exec(relative(TESTS, path).replaceAll("\\", "/"))?.[0] ?? "";
}

class AreaWorker extends ForksPoolWorker {
  override readonly name = "areas";
  private area: string | undefined;

  override send(message: Parameters<ForksPoolWorker["send"]>[0]) {
    if (message.type === "run") this.area = areaOf(message.context.files[0].filepath);
    super.send(message);
  }

  canReuse({ context }: { context: { files: { filepath: string }[] } }) {
    return areaOf(context.files[0].filepath) === this.area;
  }
}

export const areaPool: PoolRunnerInitializer = {
  name: "areas",
  createPoolWorker: (options) => new AreaWorker(options),
};

/** Keeps each area's files together. */
export class AreaSequencer extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const placeOf = ({ moduleId }: TestSpecification) => {
      const area = areaOf(moduleId);
      return `${FIRST.includes(area) ? 0 : 1} ${area} ${moduleId}`;
    };
    return files.toSorted((one, other) => placeOf(one).localeCompare(placeOf(other)));
  }
}
