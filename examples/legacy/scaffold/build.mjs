// `node build.mjs` compiles the database. `node build.mjs run [THICKNESS...]` prints it.
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

const PROGRAM = resolve("build", process.platform === "win32" ? "dump.exe" : "dump");
const FOLDERS = ["port", "build", "src/wg_db", "src/wg_dgn", "src/wg_res"];
const SOURCES = ["src/wg_db/MatlDB.cpp", "src/wg_db/DBLib.cpp", "src/wg_dgn/DgnDataCtrl.cpp", "tools/dump.cpp"];

/** Does the resource compiler's job for the string table. */
function stringTable() {
  const entries = readFileSync("src/wg_res/wg_res.rc", "utf16le").matchAll(/^\s*(IDS_\w+)\s+"(.*)"/gm);
  return [...entries].map(([, id, text]) => `case ${id}: return "${text.replaceAll('""', '\\"')}";\n`).join("");
}

function build() {
  mkdirSync("build", { recursive: true });
  writeFileSync("build/string_table.inc", stringTable());
  // Only comments hold CP949, so no compiler needs to be told the encoding.
  const args = ["-std=c++14", "-w", ...FOLDERS.map((folder) => `-I${folder}`), ...SOURCES, "-o", PROGRAM];
  for (const compiler of ["c++", "g++", "clang++"]) {
    const compiled = spawnSync(compiler, args, { stdio: "inherit" });
    if (!compiled.error) return compiled.status;
  }
  console.error("There is no C++ compiler on PATH. Install g++ or clang++.");
  return 1;
}

function run(thicknesses) {
  const ran = spawnSync(PROGRAM, thicknesses, { stdio: "inherit" });
  if (ran.error) console.error("The database is not built. Run `node build.mjs` first.");
  return ran.status;
}

const [command, ...rest] = process.argv.slice(2);
process.exitCode = (command === "run" ? run(rest) : build()) ?? 1;
