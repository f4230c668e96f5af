// Stands in for the Docker client and its engine, and isolates nothing. As with the real ones, a container outlives its
// client, loses its standard input with it, and ends with its first process. Calls are logged beside the program.
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const args = process.argv.slice(2);
const valuesOf = (flag) => args.filter((_, index) => args[index - 1] === flag);
const beside = (name) => path.join(__dirname, name);
fs.appendFileSync(beside("calls"), `${JSON.stringify({ args, env: process.env })}\n`);

function fail(message) {
  console.error(`Error response from daemon: ${message}`);
  process.exit(1);
}

function run() {
  const tree = valuesOf("--mount").find((mount) => mount.endsWith(`target=${valuesOf("--workdir")[0]}`));
  const cwd = /"source=(.*)"/.exec(tree)[1].replaceAll('""', '"');
  const variables = valuesOf("--env").map((pair) => pair.split(/=(.*)/s, 2));
  const env = { PATH: process.env.PATH, ...Object.fromEntries(variables) };
  const command = [...valuesOf("--entrypoint"), ...args.slice(args.indexOf("--entrypoint") + 3)];
  const init = 'exec 4>&2 2>/dev/null; ("$@" 2>&4); echo $? >"$0"; kill -s KILL 0';
  const record = beside(valuesOf("--name")[0]);
  const container = spawn("/bin/sh", ["-c", init, `${record}.status`, ...command], { cwd, env, detached: true });
  fs.writeFileSync(record, String(container.pid));
  if (args.includes("--interactive")) process.stdin.pipe(container.stdin);
  container.stdout.pipe(process.stdout);
  container.stderr.pipe(process.stderr);
  container.on("close", () => {
    fs.rmSync(record);
    const status = fs.existsSync(`${record}.status`) ? Number(fs.readFileSync(`${record}.status`, "utf8")) : 137;
    process.stdout.write("", () => process.exit(status));
  });
}

const last = args.at(-1);
if (args[0] === "run") run();
else if (args[0] === "image" && last === "tools:1") console.log("sha256:0123");
else if (args[0] === "image") fail(`No such image: ${last}`);
else if (fs.existsSync(beside(last))) process.kill(-Number(fs.readFileSync(beside(last), "utf8")), "SIGKILL");
else fail(`No such container: ${last}`);
