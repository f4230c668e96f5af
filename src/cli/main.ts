import { Command, CommanderError, Option } from "commander";
import { PermanentError, TransientError } from "../base/errors.ts";
import { UsageError } from "../config/usage-error.ts";
import { VERSION } from "../config/version.ts";
import { addContextCommands } from "./context/declare-commands.ts";
import { addSetUpCommands } from "./init/declare-commands.ts";
import { printNotice } from "./terminal.ts";

// Declares the commands and their flags, and turns an error into an exit status.
// Each command imports its code lazily, so that `aea edit` does not wait for the service's libraries.
const aea = new Command("aea").description("Turns Jira tickets into pull requests.").version(VERSION).exitOverride();

addSetUpCommands(aea);

aea
  .command("serve")
  .description("run the service")
  .option("--only <roles>", "run only these roles, separated by commas")
  .option("--dry-run", "do the work, and write nothing to Jira, a forge or Slack")
  .option("--config <file>", "the service's settings (default: aea.yaml, if there is one)")
  .action(async (options) => (await import("./commands/serve.ts")).serveCommand(options));

aea
  .command("run")
  .description("work one ticket on a local repository; the result is a new branch")
  .requiredOption("--repo <dir>", "the repository")
  .requiredOption("--ticket <file>", "a Jira issue in JSON, or Markdown")
  .option("--attach <files...>", "files to treat as the ticket's attachments")
  .option("--approve", "carry out a plan that would otherwise wait for approval")
  .option("--config <file>", "an aea.yaml with settings for models, caps and the coder")
  .option("--fresh", "ask the model again, even where its answer is cached")
  .option("--no-checks", "do not run the repository's build and tests")
  .option("--unsandboxed", "where no sandbox works, run what a model wrote with all of your rights")
  .option("--json", "print {status, branch, report}")
  .action(async (options) => (await import("./commands/run.ts")).runTicketCommand(options));

aea
  .command("add")
  .description("draft one more of a kind on a new branch, from a sibling and the history")
  .requiredOption("--repo <dir>", "the repository; its HEAD is the base")
  .requiredOption("--like <sibling>", "the most similar one that is there already")
  .option("--json", "print {status, branch, report, sites}")
  .argument("<name>", "the new one's name, as people write it")
  .action(async (name, options) => (await import("./commands/add.ts")).addCommand(name, options));

aea
  .command("check")
  .description("run the gate on the working tree's change, whoever made it")
  .option("--repo <dir>", "the repository", ".")
  .option("--base <revision>", "what to compare with (default: HEAD)")
  .option("--staged", "check what is staged, as a pre-commit hook should")
  .option("--ticket <file>", "a Jira issue in JSON, or Markdown, in which new numbers are looked for")
  .option("--attach <files...>", "files to treat as the ticket's attachments")
  .addOption(new Option("--fix", "first restore harmed bytes, and keep the real edits").conflicts("staged"))
  .option("--by-person", "allow what only a person may do: protected paths, links, modes and big changes")
  .option("--no-checks", "do not run the repository's build and tests")
  .option("--unsandboxed", "where no sandbox works, build and test the change with all of your rights")
  .option("--config <file>", "an aea.yaml with sandbox.registries")
  .option("--json", "print {ok, alerts, report}")
  .action(async (options) => (await import("./commands/check.ts")).checkCommand(options));

aea
  .command("edit")
  .description("apply modifications to the working tree, all or none")
  .requiredOption("--repo <dir>", "the repository")
  .argument("<file>", 'JSON: {"modifications": [...]}')
  .action(async (file, options) => (await import("./commands/edit.ts")).editCommand(file, options));

aea
  .command("inspect")
  .description("show files' encodings, line ends and definitions")
  .requiredOption("--repo <dir>", "the repository")
  .option("--json", "print JSON")
  .argument("<paths...>", "files, relative to the repository")
  .action(async (paths, options) => (await import("./commands/inspect.ts")).inspectCommand(paths, options));

aea
  .command("locate")
  .description("list the files that a ticket most likely needs changed, best first")
  .requiredOption("--repo <dir>", "the repository; its HEAD is searched")
  .requiredOption("--ticket <file>", "a Jira issue in JSON, or Markdown")
  .option("--limit <count>", "how many files", "20")
  .option("--json", "print an array of {path, score, lines}")
  .action(async (options) => (await import("./commands/locate.ts")).locateCommand(options));

aea
  .command("learn")
  .description("draft a recipe from a commit that added one more of a kind")
  .requiredOption("--repo <dir>", "the repository")
  .option("--name <name>", "the recipe's name (default: from the commit's subject)")
  .option("--item <name>", "the name of what the commit adds (default: worked out from the commit)")
  .option("--out <dir>", "the folder to write (default: .aea/guides/NAME in the repository)")
  .option("--force", "replace a recipe that is there")
  .option("--json", "print JSON")
  .argument("<commit>", "the commit to learn from")
  .action(async (commit, options) => (await import("./commands/learn.ts")).learnCommand(commit, options));

const recipe = aea.command("recipe").description("work with recipes");

recipe
  .command("check")
  .description("tell whether each recipe still fits the repository")
  .requiredOption("--repo <dir>", "the repository")
  .option("--json", "print JSON")
  .argument("[names...]", "recipes (default: the repository's own, and the shipped ones that are for it)")
  .action(async (names, options) => (await import("./commands/recipe-check.ts")).recipeCheckCommand(names, options));

recipe
  .command("fit")
  .description("write a recipe that fits the repository into .aea/guides, with a model where one is needed")
  .requiredOption("--repo <dir>", "the repository")
  .option("--config <file>", "take the model's settings from this file, and the .env beside it")
  .option("--fresh", "take no model reply from the cache")
  .option("--json", "print JSON")
  .argument("<name>", "the recipe, such as steel")
  .action(async (name, options) => (await import("./commands/recipe-fit.ts")).recipeFitCommand(name, options));

aea
  .command("eval")
  .description("run tasks in SWE-bench's format on the configured model, and write predictions")
  .requiredOption("--repos <dir>", "a folder with a clone of each task's repository")
  .requiredOption("--out <file>", "the predictions, as JSON lines; a run resumes from what it holds")
  .option("--limit <count>", "work at most this many tasks")
  .option("--config <file>", "an aea.yaml with settings for models, caps and the coder")
  .argument("<tasks>", "JSON or JSON lines")
  .action(async (tasks, options) => (await import("./commands/eval.ts")).evalCommand(tasks, options));

const jobs = aea.command("jobs").description("see and steer the jobs of a running service");

jobs
  .command("list")
  .description("list jobs, newest first")
  .option("--state <state>", "a state, or needs-person, active or ended")
  .option("--repo <name>", "OWNER/NAME")
  .option("--ticket <key>", "the attempts at one ticket")
  .option("--limit <count>", "how many, up to 200", "30")
  .option("--after <place>", "go on where another list ended")
  .option("--json", "print {items, next}")
  .action(async (options) => (await import("./commands/jobs.ts")).listCommand(options));

for (const [name, handler, description] of [
  ["show", "showCommand", "show a job and its timeline"],
  ["retry", "retryCommand", "work a ticket again"],
  ["cancel", "cancelCommand", "stop a job; its pull request stays open"],
] as const) {
  jobs
    .command(name)
    .description(description)
    .argument("<job>", "a ticket's key, or a job's id")
    .option("--json", "print the job as JSON")
    .action(async (job, options) => (await import("./commands/jobs.ts"))[handler](job, options));
}

const database = aea.command("database").description("move the database to another version of PostgreSQL, or a server");

database
  .command("export")
  .description("write every row to a new file; with the embedded database, stop the service first")
  .argument("<file>")
  .option("--json", "print {rows}")
  .action(async (file, options) => (await import("./commands/database.ts")).databaseExportCommand(file, options));

database
  .command("import")
  .description("load such a file into a new database")
  .argument("<file>")
  .option("--json", "print {rows}")
  .action(async (file, options) => (await import("./commands/database.ts")).databaseImportCommand(file, options));

addContextCommands(aea);

export const finished: Promise<unknown> = aea.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    if (error instanceof PermanentError || error instanceof TransientError) printNotice(error.message);
    else console.error(error);
    process.exitCode = error instanceof UsageError ? 2 : 1;
  }
});
