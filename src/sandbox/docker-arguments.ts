import { join } from "node:path";
import {
  allowListedVariables,
  CA_FILE_VARIABLES,
  type CommandEnvironment,
  pickVariables,
  REGISTRY_VARIABLES,
} from "./environment.ts";
import { realPaths } from "./host-paths.ts";
import { SANDBOX_PATHS, SANDBOX_USER } from "./layout.ts";
import type { SocketRelay } from "./network/socket-relay.ts";
import type { CommandLimits, RunOptions } from "./runner.ts";

export interface ContainerOptions extends RunOptions {
  readonly name: string;
  readonly image: string;
  readonly command: string;
  readonly env: CommandEnvironment;
  readonly limits: CommandLimits;
  /** As `user:group`. */
  readonly owner: string;
  /** A file to mount as `/etc/passwd`. */
  readonly passwd: string;
  readonly relay: SocketRelay | undefined;
}

const MAX_PROCESSES = 4096;
const BOTS_NODE = "/aea/node";

/** Ends the container when the bot ends, however it does: only the bot holds the other end of standard input. */
const WATCHER = "exec 3<&0 </dev/null; (read -r _ <&3; kill -s KILL $$) >/dev/null 2>&1 & ";

/** Variables that are set to empty, or else the Docker client fills them from its own settings, passwords and all. */
const CLIENTS_PROXIES = ["HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "ALL_PROXY", "NO_PROXY"];

/** Overrides for variables that the official images point at folders which are read-only here. */
const WRITABLE_HOMES = {
  GOPATH: `${SANDBOX_PATHS.home}/go`,
  CARGO_HOME: `${SANDBOX_PATHS.home}/.cargo`,
  MAVEN_CONFIG: "",
};

/** Builds the arguments of `docker` that run one command with the same guarantees as the bubblewrap sandbox. */
export function dockerRunArguments(container: ContainerOptions): string[] {
  const { name, image, command, limits, owner, relay } = container;
  const memory = String(limits.memoryBytes);
  const opening = relay?.startScript(`"$(command -v node || echo ${BOTS_NODE})"`) ?? "";
  return [
    ...["run", "--rm", "--interactive", "--init", "--name", name, "--pull", "never", "--log-driver", "none"],
    ...["--network", "none", "--read-only", "--cap-drop", "ALL", "--security-opt", "no-new-privileges"],
    ...["--user", owner, "--memory", memory, "--memory-swap", memory, "--pids-limit", String(MAX_PROCESSES)],
    ...fileSystem(container),
    ...Object.entries(variablesOf(container)).flatMap(([key, value]) => ["--env", `${key}=${value}`]),
    ...["--workdir", SANDBOX_PATHS.tree, "--no-healthcheck", "--entrypoint", "/bin/sh", image],
    ...["-c", `${WATCHER}${opening}exec /bin/sh -c "$1" 2>&1 3<&-`, "sh", command],
  ];
}

function fileSystem(container: ContainerOptions): string[] {
  const { cwd, home, limits, passwd, relay } = container;
  const inMemory = (path: string): string[] => ["--tmpfs", `${path}:exec,mode=1777,size=${limits.memoryBytes}`];
  return [
    ...inMemory("/tmp"),
    ...(home ? bind(home, SANDBOX_PATHS.home) : inMemory(SANDBOX_PATHS.home)),
    ...bind(cwd, SANDBOX_PATHS.tree),
    ...bind(passwd, "/etc/passwd", "readonly"),
    ...(relay ? bind(relay.folder, SANDBOX_PATHS.doors, "readonly") : []),
    ...(relay ? bind(process.execPath, BOTS_NODE, "readonly") : []),
    ...certificateFilesOf(container).flatMap(({ file, shown }) => bind(file, shown, "readonly")),
  ];
}

/** The arguments for a bind mount. Paths are quoted because the client reads the value as a line of CSV. */
function bind(source: string, target: string, ...flags: string[]): string[] {
  const quoted = (field: string): string => `"${field.replaceAll('"', '""')}"`;
  const place = /[",\n]/.test(target) ? quoted(`target=${target}`) : `target=${target}`;
  return ["--mount", ["type=bind", quoted(`source=${source}`), place, ...flags].join(",")];
}

function certificateFilesOf({ env, network }: ContainerOptions): { name: string; file: string; shown: string }[] {
  return (network ? CA_FILE_VARIABLES : []).flatMap((name) =>
    realPaths([env[name] ?? ""]).map((file) => ({ name, file, shown: join("/aea/authorities", name) })),
  );
}

/** The container's environment variables. `PATH` and the toolchains' variables stay the image's own. */
function variablesOf(container: ContainerOptions): Record<string, string> {
  const { env, network, relay } = container;
  return {
    ...Object.fromEntries(CLIENTS_PROXIES.flatMap((name) => [name, name.toLowerCase()]).map((name) => [name, ""])),
    ...allowListedVariables(pickVariables(["TZ", ...REGISTRY_VARIABLES], env), network),
    ...Object.fromEntries(certificateFilesOf(container).map(({ name, shown }) => [name, shown])),
    ...SANDBOX_USER,
    ...WRITABLE_HOMES,
    ...relay?.variables,
  };
}
