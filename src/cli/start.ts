#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Script } from "node:vm";

// The built `aea` starts here. Loading and compiling its code would take a fifth of a short `aea run`, so the build
// leaves that command as one script with its bytecode. Node 20 cannot do this for modules.

/** Set by the build: the script's name, and the Node whose bytecode lies beside it. */
declare const PRECOMPILED_RUN: { readonly script: string; readonly node: string };

const node = `${process.version} ${process.platform} ${process.arch}`;

// Only the modules have source maps.
if (process.argv[2] === "run" && node === PRECOMPILED_RUN.node && !process.sourceMapsEnabled) {
  const url = new URL(PRECOMPILED_RUN.script, import.meta.url);
  const cachedData = readFileSync(new URL(`${url}.bytecode`));
  const script = new Script(readFileSync(url, "utf8"), { filename: url.href, cachedData });
  await script.runInThisContext()(createRequire(url), url.href).finished;
} else {
  await (await import("./main.ts")).finished;
}
