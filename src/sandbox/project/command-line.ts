import { shellQuote } from "../../base/shell-quote.ts";
import type { Project, ProjectChecks } from "./detect.ts";
import { serviceVariables, withServices } from "./services.ts";

const WINDOWS = process.platform === "win32";

/** Puts a command after the lines that set the repository's variables. */
export function withVariables(variables: ProjectChecks["env"], command: string): string {
  const lines = Object.entries(variables ?? {}).map(([name, value]) =>
    WINDOWS ? `set "${name}=${value}" && ` : `export ${name}=${shellQuote(value)}; `,
  );
  return lines.join("") + command;
}

/** Makes the shell line that runs a command with these projects' programs on `PATH`, and the repository's services. */
export function commandLine(command: string, projects: readonly Project[], checks: ProjectChecks): string {
  const { services = [], env } = checks;
  const line = withVariables({ ...serviceVariables(services), ...env }, withServices(services, command));
  const folders = projects.flatMap(({ folder, programs = [] }) => programs.map((name) => folder + name));
  if (folders.length === 0) return line;
  if (WINDOWS) return `set "PATH=${folders.map((folder) => `%CD%/${folder};`).join("")}%PATH%" && ${line}`;
  return `export PATH=${folders.map((folder) => `"$PWD"/${shellQuote(folder)}:`).join("")}"$AEA_TOOLS/bin:$PATH"; ${line}`;
}
