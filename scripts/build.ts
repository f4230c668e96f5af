import { createHash, randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { type BuildOptions, build, type Plugin } from "esbuild";
import type { ZodType } from "zod";
import { recipeSchema } from "../src/agents/cpp-sdb/recipe/schema.ts";
import { valuesSchema } from "../src/agents/cpp-sdb/ticket/values/shape.ts";
import { parseYaml } from "../src/base/yaml.ts";

// Bundles the command into dist/, since Node is slow to find and link hundreds of small modules.
// Types are not checked here: `npm run typecheck` does that.

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const DIST = join(ROOT, "dist");
const NODE = `${process.version} ${process.platform} ${process.arch}`;

/** All shared code lands in cli/, so a thread's program goes where `new URL(…, import.meta.url)` leads from there. */
const PROGRAMS = {
  "cli/threads/worker": "src/search/threads/worker.ts",
  "cli/local-worker": "src/model/embeddings/local-worker.ts",
  "cli/pdf-process": "src/attachments/pdf-process.ts",
  "cli/front-thread": "src/service/front-thread.ts",
  "cli/main": "src/cli/start.ts",
};

/** What the short commands load every time. All other libraries stay in node_modules, with their data files. */
const BUNDLED = /^(commander|diff|liquidjs|lru-cache|marked|picomatch|yaml|zod)(\/|$)/;

/** The CommonJS libraries among them ask for Node's own modules with `require`. */
const REQUIRE = 'import { createRequire as requireAt } from "node:module"; const require = requireAt(import.meta.url);';

/** A process that started before this build may still load the files of its own. */
const OLD_FILES_KEPT_MS = 15 * 60_000;

const libraries: Plugin = {
  name: "libraries",
  setup(bundler) {
    bundler.onResolve({ filter: /^[@\w]/ }, ({ path, kind }) => {
      if (kind === "entry-point") return undefined;
      if (!BUNDLED.test(path)) return { path, external: true };
      return kind === "dynamic-import" ? { path, namespace: "lazy" } : undefined;
    });
    // esbuild gives `await import()` of a CommonJS library only a default export, where Node finds its names too.
    bundler.onLoad({ filter: /./, namespace: "lazy" }, async ({ path }) => {
      const names = Object.keys(await import(path)).filter((name) => /^[a-z]\w*$/i.test(name));
      return { contents: `export { ${names.join(", ")} } from "${path}";`, resolveDir: ROOT };
    });
    // Imported as `{ z }`, all of zod is bundled. As a namespace only what is used is, unless `z.core` is among that.
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replace(
        /^import \{ (?:type \w+, )*z \} from "zod"/m,
        'import * as z from "zod"',
      ),
      loader: "ts",
    }));
  },
};

const recipes: Plugin = {
  name: "recipes",
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]precompiled\.ts$/ }, async () => {
      const schemas = new Map<string, ZodType>([
        ["recipe.yaml", recipeSchema],
        ["values.yaml", valuesSchema],
      ]);
      const entries: [string, unknown][] = [];
      for (const path of await readdir(join(ROOT, "guides"), { recursive: true })) {
        const schema = schemas.get(basename(path));
        const text = schema && (await readFile(join(ROOT, "guides", path), "utf8")).replaceAll("\r\n", "\n");
        if (schema && text) entries.push([`${basename(path)}\n${text}`, schema.parse(parseYaml(text))]);
      }
      return { contents: `export const PRECOMPILED = new Map(${JSON.stringify(entries)});` };
    });
  },
};

const onlyRun: Plugin = {
  name: "only-run",
  setup(bundler) {
    bundler.onResolve({ filter: /\/commands\/[\w-]+\.ts$/ }, ({ path, kind }) =>
      kind === "dynamic-import" && basename(path) !== "run.ts" ? { path, external: true } : undefined,
    );
  },
};

const SHARED = {
  absWorkingDir: ROOT,
  outdir: DIST,
  bundle: true,
  platform: "node",
  target: "node20",
  // Its build for Node asks the environment for a debugging switch at every token, which takes a third of its time.
  alias: { yaml: "./node_modules/yaml/browser/index.js" },
  // With ours, an import of types alone would still load its module.
  tsconfigRaw: {},
  write: false,
} satisfies BuildOptions;

interface BuiltFile {
  readonly path: string;
  readonly contents: Uint8Array;
}

/**
 * Builds `aea run` as one script that gives a function, and its bytecode, for `src/cli/start.ts`. The script loads the
 * CommonJS builds of libraries, whose default export may differ, so import a class by its name.
 */
async function precompileRun(): Promise<[script: BuiltFile, bytecode: BuiltFile]> {
  const { outputFiles } = await build({
    ...SHARED,
    entryPoints: ["src/cli/main.ts"],
    format: "cjs",
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "scriptUrl" },
    // What else is asked of `import.meta` serves only to run the TypeScript sources.
    logOverride: { "empty-import-meta": "silent" },
    banner: { js: '(function (require, scriptUrl) { "use strict"; const module = {};' },
    footer: { js: "return module.exports; })" },
    plugins: [recipes, onlyRun, libraries],
  });
  const text = outputFiles.map((file) => file.text).join("");
  // V8 compiles a function at its first call unless told otherwise, and takes only bytecode stored under its usual flags.
  setFlagsFromString("--no-lazy");
  const script = new Script(text);
  setFlagsFromString("--lazy");
  const name = createHash("sha256").update(`${NODE}\n${text}`).digest("hex").slice(0, 12);
  const path = join(DIST, "cli", `run-${name}.cjs`);
  return [
    { path, contents: Buffer.from(text) },
    { path: `${path}.bytecode`, contents: script.createCachedData() },
  ];
}

async function bundle(): Promise<BuiltFile[]> {
  const precompiled = await precompileRun();
  const { outputFiles } = await build({
    ...SHARED,
    entryPoints: PROGRAMS,
    chunkNames: "cli/[name]-[hash]",
    splitting: true,
    format: "esm",
    banner: { js: REQUIRE },
    define: {
      "PRECOMPILED_RUN.script": JSON.stringify(basename(precompiled[0].path)),
      "PRECOMPILED_RUN.node": JSON.stringify(NODE),
    },
    plugins: [recipes, libraries],
    sourcemap: true,
    sourcesContent: false,
  });
  return [...precompiled, ...outputFiles];
}

async function writeWhole({ path, contents }: BuiltFile): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(draft, contents, { mode: path.endsWith("main.js") ? 0o755 : 0o644 });
  await rename(draft, path);
}

/** Each build writes all its files anew, so an old file is one that no recent build has. */
async function removeOldFiles(): Promise<void> {
  for (const name of await readdir(DIST, { recursive: true })) {
    const path = join(DIST, name);
    const found = await stat(path).catch(() => undefined);
    if (found?.isFile() && found.mtimeMs < Date.now() - OLD_FILES_KEPT_MS) await rm(path, { force: true });
  }
}

const files = await bundle();

// Shared files are named for their content and are in place before the programs that import them,
// so the command can be started at any moment, also while several builds run.
const programs = new Set(Object.keys(PROGRAMS).map((name) => join(DIST, `${name}.js`)));
await Promise.all(files.filter(({ path }) => !programs.has(path)).map(writeWhole));
await Promise.all(files.filter(({ path }) => programs.has(path)).map(writeWhole));
await removeOldFiles();
