import type { Node } from "web-tree-sitter";
import { fieldText, wholeFileLanguage } from "./whole-file.ts";

export const go = wholeFileLanguage({
  extensions: ["go"],
  grammar: "go",
  terminators: [],
  separator: ".",
  kinds: { function_declaration: "function", method_declaration: "method", type_spec: "class", type_alias: "type" },
  nameOf,
  imports: { import_spec: (node) => [fieldText(node, "path")?.slice(1, -1) ?? ""] },
  tests: { sign: /\b[tb]\.Run\(/, kindOf: (callee) => (/^[tb]\.Run$/.test(callee) ? "test" : undefined) },
  notCode: ["comment", "interpreted_string_literal", "raw_string_literal"],
});

function nameOf(node: Node): string | undefined {
  const name = fieldText(node, "name");
  const receiver = node.childForFieldName("receiver")?.descendantsOfType("type_identifier")[0];
  return name && receiver ? `${receiver.text}.${name}` : name;
}
