import { pathToFileURL } from "node:url";
import { optionalProgram } from "./optional.ts";

type TextFiles = Readonly<Record<string, string>>;

/** A tiny repository that says how many pages a list needs, and forgets the last page when that is not full. */
export interface SampleProject {
  readonly kind: string;
  readonly programs: readonly string[];
  /** The base, whose one test passes. */
  readonly files: TextFiles;
  /** Whole files, new or changed. With them the tests fail until the fix is made. */
  readonly regressionTest: TextFiles;
  readonly fix: { readonly path: string; readonly old_content: string; readonly new_content: string };
}

/** A folder that holds Maven's plugins and JUnit. The sandbox must be given it as `readable`. */
export const MAVEN_REPOSITORY = process.env.AEA_TEST_MAVEN_REPOSITORY;

export function canBuild({ programs }: SampleProject) {
  if (programs.includes("mvn") && !MAVEN_REPOSITORY) {
    if (process.env.AEA_TEST_ALL) throw new Error("AEA_TEST_MAVEN_REPOSITORY is not set, and no test may skip.");
    console.warn("Skipping the tests that need Maven: AEA_TEST_MAVEN_REPOSITORY is not set.");
    return false;
  }
  return programs.every(optionalProgram);
}

export function fixedFiles({ files, fix }: SampleProject): TextFiles {
  return { [fix.path]: (files[fix.path] ?? "").replace(fix.old_content, fix.new_content) };
}

const nodeTest = (name: string, items: number, pages: number) => `import assert from "node:assert/strict";
import { test } from "node:test";
import { pageCount } from "../src/pages.js";

test("${name}", () => {
  assert.equal(pageCount(${items}, 10), ${pages});
});
`;

const node: SampleProject = {
  kind: "Node (npm)",
  programs: ["npm"],
  files: {
    ".gitignore": "node_modules\n",
    "package.json": '{ "name": "pages", "type": "module", "scripts": { "test": "node --test" } }\n',
    "package-lock.json": '{ "name": "pages", "lockfileVersion": 3, "packages": { "": { "name": "pages" } } }\n',
    ".npmrc": "update-notifier=false\n",
    "src/pages.js": "export function pageCount(items, size) {\n  return Math.floor(items / size);\n}\n",
    "test/full.test.js": nodeTest("full pages", 20, 2),
  },
  regressionTest: { "test/partial.test.js": nodeTest("a partial page", 21, 3) },
  fix: { path: "src/pages.js", old_content: "Math.floor", new_content: "Math.ceil" },
};

const pythonTest = (name: string, items: number, pages: number) => `import unittest

from pages import page_count


class PagesTest(unittest.TestCase):
    def test_${name}(self):
        self.assertEqual(page_count(${items}, 10), ${pages})
`;

const python: SampleProject = {
  kind: "Python",
  programs: ["python3"],
  files: {
    ".gitignore": ".venv\n__pycache__\n",
    "pages.py": "def page_count(items, size):\n    return items // size\n",
    "tests/test_full.py": pythonTest("full_pages", 20, 2),
  },
  regressionTest: { "tests/test_partial.py": pythonTest("partial_page", 21, 3) },
  fix: { path: "pages.py", old_content: "items // size", new_content: "(items + size - 1) // size" },
};

const javaTest = (name: string, items: number, pages: number) => `import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class ${name}Test {
    @Test
    public void counts() {
        assertEquals(${pages}, Pages.count(${items}, 10));
    }
}
`;

/** These projects are too small for the optimising compiler to pay. */
export const SHORT_LIVED_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

const plugin = (name: string, version: string) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
const central = `<id>central</id><url>${pathToFileURL(MAVEN_REPOSITORY ?? "/absent")}</url>`;

/** With no `repositories`, it is the project that fills `MAVEN_REPOSITORY`. */
export const pom = (repositories = "") => `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>com.example</groupId>
  <artifactId>pages</artifactId>
  <version>1</version>
  <properties>
    <maven.compiler.release>11</maven.compiler.release>
    <argLine>${SHORT_LIVED_JVM}</argLine>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency>
  </dependencies>
  <build>
    <plugins>
      ${plugin("resources", "3.3.1")}
      ${plugin("compiler", "3.13.0")}
      ${plugin("surefire", "3.2.5")}
    </plugins>
  </build>
  ${repositories}
</project>
`;

const java: SampleProject = {
  kind: "Java (Maven)",
  programs: ["mvn", "javac"],
  files: {
    ".gitignore": "target\n",
    ".mvn/jvm.config": `${SHORT_LIVED_JVM}\n`,
    "pom.xml": pom(`<repositories><repository>${central}</repository></repositories>
  <pluginRepositories><pluginRepository>${central}</pluginRepository></pluginRepositories>`),
    "src/main/java/Pages.java":
      "public class Pages {\n    public static int count(int items, int size) {\n        return items / size;\n    }\n}\n",
    "src/test/java/FullPagesTest.java": javaTest("FullPages", 20, 2),
  },
  regressionTest: { "src/test/java/PartialPageTest.java": javaTest("PartialPage", 21, 3) },
  fix: { path: "src/main/java/Pages.java", old_content: "items / size", new_content: "(items + size - 1) / size" },
};

const goTest = (name: string, items: number, pages: number) => `package pages

import "testing"

func Test${name}(t *testing.T) {
\tif got := Count(${items}, 10); got != ${pages} {
\t\tt.Errorf("got %d pages", got)
\t}
}
`;

const go: SampleProject = {
  kind: "Go",
  programs: ["go"],
  files: {
    "go.mod": "module example.com/pages\n\ngo 1.19\n",
    "pages.go": "package pages\n\nfunc Count(items, size int) int {\n\treturn items / size\n}\n",
    "full_test.go": goTest("FullPages", 20, 2),
  },
  regressionTest: { "partial_test.go": goTest("PartialPage", 21, 3) },
  fix: { path: "pages.go", old_content: "items / size", new_content: "(items + size - 1) / size" },
};

const cppTest = (items: number, pages: number) =>
  `#include <cassert>\n\n#include "../pages.h"\n\nint main() {\n  assert(PageCount(${items}, 10) == ${pages});\n}\n`;
const cmakeLists = (...tests: string[]) => `cmake_minimum_required(VERSION 3.16)
project(pages CXX)
add_library(pages pages.cpp)
enable_testing()
foreach(name ${tests.join(" ")})
  add_executable(\${name} tests/\${name}_test.cpp)
  target_link_libraries(\${name} pages)
  add_test(NAME \${name} COMMAND \${name})
endforeach()
`;

const cpp: SampleProject = {
  kind: "CMake",
  programs: ["cmake", "make"],
  files: {
    "CMakeLists.txt": cmakeLists("full"),
    "pages.h": "#pragma once\n\nint PageCount(int items, int size);\n",
    "pages.cpp": '#include "pages.h"\n\nint PageCount(int items, int size) {\n  return items / size;\n}\n',
    "tests/full_test.cpp": cppTest(20, 2),
  },
  regressionTest: { "CMakeLists.txt": cmakeLists("full", "partial"), "tests/partial_test.cpp": cppTest(21, 3) },
  fix: { path: "pages.cpp", old_content: "items / size", new_content: "(items + size - 1) / size" },
};

export const PROJECTS = { node, python, java, go, cpp };
