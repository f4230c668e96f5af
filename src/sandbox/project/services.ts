import { shellQuote } from "../../base/shell-quote.ts";
import type { Service } from "../../workspace/repo-config/settings.ts";
import type { CommandRunner } from "../runner.ts";

const READY_TRIES = 600;

/** Debian keeps the server's programs off `PATH`. A command that was stopped leaves the server's lock file behind. */
const POSTGRESQL = {
  start: [
    'for bin in /usr/lib/postgresql/*/bin; do PATH="$PATH:$bin"; done',
    'export PGDATA="$AEA_TOOLS/postgresql"',
    '[ -d "$PGDATA" ] || initdb --username postgres --auth trust --encoding UTF8 --locale C --no-sync || exit',
    'rm -f "$PGDATA/postmaster.pid"',
    "exec postgres -p 5432 -k /tmp -c fsync=off",
  ].join("\n"),
  ready: "pg_isready -h localhost -p 5432",
};

const POSTGRESQL_VARIABLES = {
  PGHOST: "localhost",
  PGUSER: "postgres",
  DATABASE_URL: "postgresql://postgres@localhost:5432/postgres",
};

/** Without a loopback of its own, a test could take the user's real database for the one that was started for it. */
export function whyServicesCannotRun(
  services: readonly Service[] | undefined,
  runner: CommandRunner,
): string | undefined {
  return services?.length && !runner.isolated ? "The repository's services can start only in a sandbox." : undefined;
}

export function serviceVariables(services: readonly Service[]): Record<string, string> {
  return services.includes("postgresql") ? POSTGRESQL_VARIABLES : {};
}

/**
 * Makes a shell line that starts the services, waits until each is ready, and then runs the command. Each command has a
 * sandbox and a loopback of its own, so its services start with it and end with it.
 */
export function withServices(services: readonly Service[], command: string): string {
  if (services.length === 0) return command;
  const starts = services.map((service, index) => {
    const { start, ready } = service === "postgresql" ? POSTGRESQL : service;
    const name = shellQuote(service === "postgresql" ? service : start);
    const log = `/tmp/service-${index}.log`;
    return `(sh -c ${shellQuote(start)} >${log} 2>&1 || touch ${log}.failed) & tries=0
until sh -c ${shellQuote(ready)} >${log}.ready 2>&1; do
  if [ -e ${log}.failed ] || [ $((tries += 1)) -gt ${READY_TRIES} ]; then
    printf 'The service "%s" did not start:\\n' ${name}; cat ${log} ${log}.ready; exit 1
  fi
  sleep 0.1
done`;
  });
  return [...starts, `sh -c ${shellQuote(command)}`].join("\n");
}
