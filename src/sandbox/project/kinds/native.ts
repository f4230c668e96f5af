import { availableParallelism } from "node:os";
import type { DetectedProject, Fixer, ProjectFiles } from "./detector.ts";

const BUILD_FOLDER = ".aea-build";
const MAX_CMAKE_FILES = 200;
/** A compiler can take a gigabyte, and the sandbox has four. */
const MAX_PARALLEL_JOBS = 4;
/** Matches a Makefile rule's targets: the names before a colon that is not an assignment's. */
const RULE = /^([\w.-][\w. -]*):(?!:?=)/gm;
const COMPILES = /\b(?:CC|CXX|CFLAGS|CXXFLAGS|gcc|clang)\b|\bg\+\+|[\w%]\.(?:o|c|cc|cpp)\b|\$\(MAKE\) -C/;

export async function detectCMake(projectFiles: ProjectFiles): Promise<DetectedProject | undefined> {
  if (!projectFiles.has("CMakeLists.txt")) return undefined;
  const top = await projectFiles.text("CMakeLists.txt");
  if (!projectFiles.windows && /^(?:set ?\( ?CMAKE_MFC_FLAG|find_package ?\( ?MFC)\b/im.test(top)) return undefined;

  const others = projectFiles.paths
    .filter((path) => /\/CMakeLists\.txt$|\.cmake$/.test(path))
    .slice(0, MAX_CMAKE_FILES);
  const scripts = [top, ...(await Promise.all(others.map(projectFiles.text)))].join("\n");
  const downloads = /\b(?:FetchContent_Declare|CPMAddPackage)\b/i.test(scripts);
  const tested = /\benable_testing\b|\binclude ?\( ?CTest\b/i.test(scripts);
  const configure = `cmake -S . -B ${BUILD_FOLDER}${downloads ? " -DFETCHCONTENT_UPDATES_DISCONNECTED=ON" : ""}`;
  // Make goes on after an error, so that an old one does not hide a new one. Ninja and MSBuild ignore the variable.
  const build = `${projectFiles.windows ? "" : "MAKEFLAGS=-k "}cmake --build ${BUILD_FOLDER} --parallel ${Math.min(availableParallelism(), MAX_PARALLEL_JOBS)}`;
  return {
    kind: "CMake",
    commands: {
      install: downloads ? configure : undefined,
      build: downloads ? build : `${configure} && ${build}`,
      test: tested
        ? `cd ${BUILD_FOLDER} && ctest${projectFiles.windows ? " -C Debug" : ""} --output-on-failure`
        : undefined,
    },
    versions: projectFiles.windows ? "cmake --version" : "cmake --version && cc --version",
    hasMembers: true,
    fixers: clangFormat(projectFiles),
  };
}

export async function detectMake(projectFiles: ProjectFiles): Promise<DetectedProject | undefined> {
  const name = ["GNUmakefile", "makefile", "Makefile"].find(projectFiles.has);
  if (name === undefined) return undefined;
  const text = await projectFiles.text(name);
  // Microsoft's nmake reads a file of the same name, in a language of its own.
  if (/^!(?:if|include|message)/im.test(text)) return undefined;
  const targets = new Set([...text.matchAll(RULE)].flatMap(([, names = ""]) => names.split(" ")));
  function target(...names: string[]): string | undefined {
    const found = names.find((candidate) => targets.has(candidate));
    return found && `make -k ${found}`;
  }
  return {
    kind: "Make",
    commands: { build: "make -k", lint: target("lint"), test: target("test", "check", "tests") },
    versions: "make --version",
    hasMembers: COMPILES.test(text),
    incidental: !COMPILES.test(text),
    fixers: clangFormat(projectFiles),
  };
}

function clangFormat({ has }: ProjectFiles): Fixer[] {
  const files = /\.(?:c|cc|cpp|cxx|h|hh|hpp|hxx)$/i;
  return has(".clang-format") || has("_clang-format") ? [{ command: "clang-format -i", files }] : [];
}
