#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { Refusal, Unavailable } from "../domain/errors.ts";
import { WrongCall } from "./wrong-call.ts";

// Each command loads its own code, so that `aea edit` does not wait for the service's libraries.
const aea = new Command("aea").description("Turns Jira tickets into pull requests.").exitOverride();

aea
  .command("serve")
  .description("run the service")
  .option("--only <roles>", "run only these roles, separated by commas")
  .option("--config <file>", "the service's settings (default: aea.yaml, if there is one)")
  .action(async (options) => (await import("./commands/serve.ts")).serve(options));

aea
  .command("run")
  .description("work one ticket on a local repository; the result is a new branch")
  .requiredOption("--repo <dir>", "the repository")
  .requiredOption("--ticket <file>", "a Jira issue in JSON, or Markdown")
  .option("--attach <files...>", "files to treat as the ticket's attachments")
  .option("--no-checks", "do not run the repository's build and tests")
  .option("--json", "print {status, branch, report}")
  .action(async (options) => (await import("./commands/run.ts")).run(options));

aea
  .command("edit")
  .description("apply modifications to the working tree, all or none")
  .requiredOption("--repo <dir>", "the repository")
  .argument("<file>", 'JSON: {"modifications": [...]}')
  .action(async (file, options) => (await import("./commands/edit.ts")).edit(file, options));

aea
  .command("inspect")
  .description("show files' encodings, line ends and definitions")
  .requiredOption("--repo <dir>", "the repository")
  .option("--json", "print JSON")
  .argument("<paths...>", "files, relative to the repository")
  .action(async (paths, options) => (await import("./commands/inspect.ts")).inspect(paths, options));

aea
  .command("locate")
  .description("list the files that a ticket most likely needs changed, best first")
  .requiredOption("--repo <dir>", "the repository; its HEAD is searched")
  .requiredOption("--ticket <file>", "a Jira issue in JSON, or Markdown")
  .option("--limit <count>", "how many files", "20")
  .option("--json", "print an array of {path, score, lines}")
  .action(async (options) => (await import("./commands/locate.ts")).locate(options));

try {
  await aea.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    console.error(error instanceof Refusal || error instanceof Unavailable ? `aea: ${error.message}` : error);
    process.exitCode = error instanceof WrongCall ? 2 : 1;
  }
}
