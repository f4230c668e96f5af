import { languageOf } from "../syntax/languages.ts";

/** `aside` is code that is not the product: examples, benchmarks and other people's libraries. */
export type Role = "source" | "test" | "aside" | "document" | "other";

const PROSE = /\.(?:md|markdown|mdx|rst|adoc|asciidoc|txt)$|(?:^|\/)(?:readme|changes|changelog|news|contributing)$/i;
const NOT_PROSE = /(?:^|\/)(?:CMakeLists|requirements[\w-]*|constraints)\.txt$|\.egg-info\//i;
const CODE_WITHOUT_GRAMMAR =
  /\.(?:rc2?|idl|mm?|cu|kts?|scala|groovy|swift|rb|php|pl|pm|lua|dart|exs?|vb|fs|pas|f|f90|for|pyx|vue|svelte|sql|proto|sh|ps1)$/i;
const TEST_FOLDER =
  /(?:^|\/)(?:(?:unit_?|integration_?)?tests?|__tests__|specs?|test_?data|fixtures|e2e|[\w.]+\.\w*tests?)\/|^testing\//i;
const TEST_FILE =
  /(?:^|\/)(?:test_[^/]*|conftest|tests?)\.\w+$|(?:[._-](?:unit)?tests?|[._]spec|[a-z\d](?:Tests?|IT))\.\w+$/;
const ASIDE_FOLDER =
  /(?:^|\/)(?:(?:third|3rd)[_-]?party|_?vendor(?:ed)?|node_modules)\/|^(?:[^/]+\/){0,2}(?:examples|samples|demos?|docs?|\w*bench(?:marks?)?)\//i;

export function roleOf(path: string): Role {
  if (TEST_FOLDER.test(path) || TEST_FILE.test(path)) return "test";
  if (isProse(path)) return "document";
  if (!languageOf(path) && !CODE_WITHOUT_GRAMMAR.test(path)) return "other";
  return ASIDE_FOLDER.test(path) ? "aside" : "source";
}

export function isProse(path: string): boolean {
  return PROSE.test(path) && !NOT_PROSE.test(path);
}
