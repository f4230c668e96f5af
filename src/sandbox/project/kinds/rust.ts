import { type DetectedProject, foldersWith, type ProjectFiles } from "./detector.ts";

/**
 * The source files that a manifest may name as targets. They need stubs, since Cargo reads no manifest whose targets it
 * cannot find.
 */
const NAMED_TARGET = /(?:^|\/)(?:src\/main|(?:src\/bin|benches|examples|tests)\/[^/]+(?:\/main)?)\.rs$/;

export async function detectRust(projectFiles: ProjectFiles): Promise<DetectedProject | undefined> {
  if (!projectFiles.has("Cargo.toml")) return undefined;
  const crates = foldersWith("Cargo.toml", projectFiles);
  const manifests = (await Promise.all(crates.map((folder) => projectFiles.text(`${folder}Cargo.toml`)))).join("\n");
  const names = new Set(Array.from(manifests.matchAll(/^name *= *["']([^"'\n]+)/gm), ([, name]) => name));
  const isNamed = (path: string): boolean => names.has(/([^/]+?)(?:\/main)?\.rs$/.exec(path)?.[1]);
  const targets = [
    ...crates.flatMap((folder) => [`${folder}src/lib.rs`, `${folder}src/main.rs`]),
    ...projectFiles.paths.filter((path) => NAMED_TARGET.test(path) && isNamed(path)),
  ];
  const top = await projectFiles.text("Cargo.toml");
  const isWorkspace = /^\[workspace[\].]/m.test(top);
  const fetch = projectFiles.has("Cargo.lock") ? "cargo fetch --locked" : "cargo fetch";
  // Given a path, rustfmt also rewrites the modules that the file declares.
  const format = `rustfmt --edition ${/^edition *= *"(\d+)"/m.exec(manifests)?.[1] ?? 2015}`;
  const formatEach = `sh -c 'for f; do new=$(${format} <"$f") && printf "%s\\n" "$new" >"$f"; done' sh`;
  return {
    kind: "Rust",
    commands: {
      install: fetch,
      build: "cargo test --offline --workspace --no-run",
      test: "cargo test --offline --workspace --no-fail-fast",
    },
    versions: "cargo --version",
    hasMembers: isWorkspace,
    standalone: isWorkspace || projectFiles.has("Cargo.lock"),
    fixers: projectFiles.windows ? [] : [{ command: formatEach, files: /\.rs$/ }],
    dependencies: {
      fetch,
      manifests: /(?:^|\/)(?:Cargo\.(?:toml|lock)|\.cargo\/config(?:\.toml)?|rust-toolchain(?:\.toml)?)$/,
      stubs: Object.fromEntries(targets.map((path) => [path, ""])),
      outputs: ["Cargo.lock"],
      complete: true,
    },
  };
}
