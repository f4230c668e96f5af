import type { Node } from "web-tree-sitter";
import { blankText } from "../blank.ts";
import { fieldText, type GrammarSpec, wholeFileLanguage } from "./whole-file.ts";

const SHARED = {
  separator: ".",
  kinds: {
    function_declaration: "function",
    generator_function_declaration: "function",
    function_expression: "function",
    generator_function: "function",
    arrow_function: "function",
    method_definition: "function",
    class_declaration: "class",
    abstract_class_declaration: "class",
    class: "class",
    interface_declaration: "class",
    enum_declaration: "enum",
    type_alias_declaration: "type",
  },
  nameOf,
  checkable,
  terminators: [],
  wrappers: [
    ...["export_statement", "lexical_declaration", "variable_declaration", "variable_declarator"],
    ...["assignment_expression", "pair", "field_definition", "public_field_definition"],
  ],
  imports: { import_statement: sourceOf, export_statement: sourceOf, call_expression: requiredBy },
  tests: { sign: /(?<![\w.])[xf]?(?:describe|suite|it|test|QUnit)\s*[(.]/, kindOf: testKindOf },
  notCode: ["comment", "string_fragment", "regex_pattern", "jsx_text"],
} satisfies Omit<GrammarSpec, "extensions" | "grammar">;

export const javascript = wholeFileLanguage({
  ...SHARED,
  extensions: ["js", "mjs", "cjs", "jsx"],
  grammar: "javascript",
});
export const typescript = wholeFileLanguage({ ...SHARED, extensions: ["ts", "mts", "cts"], grammar: "typescript" });
export const tsx = wholeFileLanguage({ ...SHARED, extensions: ["tsx"], grammar: "tsx" });

/** Where a nameless function gets its name, by the type of its parent. */
const NAMING_FIELDS: Readonly<Record<string, string>> = {
  variable_declarator: "name",
  assignment_expression: "left",
  pair: "key",
  field_definition: "property",
  public_field_definition: "name",
};

function nameOf(node: Node): string | undefined {
  // The keyword `class` has the same type as a class that is an expression.
  if (!node.isNamed) return undefined;
  const { parent } = node;
  const field = NAMING_FIELDS[parent?.type ?? ""];
  const given =
    field && fieldText(parent, field)?.replace(/^(?:this|(?:module\.)?exports)(?:\.|$)|prototype\.|["']/g, "");
  return given || fieldText(node, "name");
}

/** As in `describe`, `xit`, `it.each(rows)`, `test.describe.serial`, and `t.test` of Node's runner. */
const TEST_CALLEE =
  /^(?:(?:t|test|QUnit|Deno)\.)?[xf]?(?:(describe|suite|context)|it|test|specify)(?:\.(?!before|after|step|extend)\w+)*(?:[(`<]|$)/;

function testKindOf(callee: string): "suite" | "test" | undefined {
  const [found, suite] = TEST_CALLEE.exec(callee) ?? [];
  return found === undefined ? undefined : suite ? "suite" : "test";
}

/**
 * Rewrites what the grammars reject: a bare `&` in JSX, most types that hold `import("a")`, `export type *`, and the
 * variance in `<in T>`.
 */
function checkable(code: string): string {
  return code
    .replaceAll("&", "|")
    .replace(/\bimport\((["'])[\w@./-]+\1\)/g, (call) => "_".repeat(call.length))
    .replace(/(?<=\bexport )type(?= \*)/g, blankText)
    .replace(/(?<=[<,]\s{0,20})(?:in out|in|out)(?= [A-Z]\w*(?:[,>]| =| extends))/g, blankText);
}

function sourceOf(statement: Node): string[] {
  const source = fieldText(statement, "source");
  return source ? [source.slice(1, -1)] : [];
}

function requiredBy(call: Node): string[] {
  const callee = call.childForFieldName("function");
  const loads = callee?.type === "import" || (callee?.type === "identifier" && callee.text === "require");
  const argument = loads ? call.childForFieldName("arguments")?.firstNamedChild : undefined;
  return argument?.type === "string" ? [argument.text.slice(1, -1)] : [];
}
