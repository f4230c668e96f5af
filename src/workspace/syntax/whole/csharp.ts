import type { Node } from "web-tree-sitter";
import { fieldText, wholeFileLanguage } from "./whole-file.ts";

export const csharp = wholeFileLanguage({
  extensions: ["cs"],
  grammar: "c-sharp",
  separator: ".",
  kinds: {
    class_declaration: "class",
    struct_declaration: "class",
    interface_declaration: "class",
    record_declaration: "class",
    enum_declaration: "enum",
    delegate_declaration: "type",
    method_declaration: "method",
    constructor_declaration: "method",
    destructor_declaration: "method",
    operator_declaration: "method",
    property_declaration: "method",
    local_function_statement: "function",
  },
  nameOf,
  imports: { using_directive: (node) => [node.lastNamedChild?.text.replaceAll(".", "/") ?? ""] },
  notCode: ["comment", "string_literal", "verbatim_string_literal", "raw_string_content", "string_content"],
});

function nameOf(node: Node): string | undefined {
  if (node.type === "operator_declaration") return `operator${fieldText(node, "operator") ?? ""}`;
  const name = fieldText(node, "name");
  return name && node.type === "destructor_declaration" ? `~${name}` : name;
}
