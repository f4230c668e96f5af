import type { Command } from "commander";

/** Declares `aea context …` and `aea mcp`. */
export function addContextCommands(aea: Command): void {
  const load = (): Promise<typeof import("../commands/context.ts")> => import("../commands/context.ts");
  const context = aea.command("context").description("prepare briefings for tickets that are ready for development");

  withInstallationOptions(context.command("start"))
    .description("poll for such tickets until stopped")
    .action(async (options) => (await load()).contextStartCommand(options));

  withInstallationOptions(context.command("run-once"))
    .description("poll once, and build what is missing or out of date")
    .option("--json", "print an array of {ticket, result, score, note}")
    .action(async (options) => (await load()).contextRunOnceCommand(options));

  withInstallationOptions(context.command("status"))
    .description("show what is briefed, from which sources, and the latest briefings")
    .option("--json", "print JSON")
    .action(async (options) => (await load()).contextStatusCommand(options));

  withInstallationOptions(context.command("process"))
    .description("print one ticket's briefing, building it first if need be")
    .argument("<key>", "the ticket, in any status")
    .option("--force", "build it again even if it is up to date")
    .option("--min-score <score>", "exit with 1 if the score is lower")
    .option("--json", "print {result, briefing}")
    .action(async (key, options) => (await load()).contextProcessCommand(key, options));

  withInstallationOptions(aea.command("mcp"))
    .description("serve briefings, edits and checks to an editor's assistant, by MCP on standard input and output")
    .option("--repo <dir>", "also offer tools that read, edit and check this working tree")
    .option("--unsandboxed", "where no sandbox works, build and test the assistant's code with all of your rights")
    .action(async (options) => (await import("../commands/mcp.ts")).mcpCommand(options));
}

function withInstallationOptions(command: Command): Command {
  return command
    .option("--dir <dir>", "the installation's folder, with its .env and aea.yaml (default: the current one)")
    .option("--config <file>", "the service's settings (default: aea.yaml, if there is one)");
}
