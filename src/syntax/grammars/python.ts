import type { Node } from "web-tree-sitter";
import { abridge } from "./python-abridge.ts";
import { findIndentationFaults } from "./python-indentation.ts";
import { fieldText, wholeFileLanguage } from "./whole-file.ts";

export const python = wholeFileLanguage({
  extensions: ["py", "pyi", "pyw"],
  grammar: "python",
  separator: ".",
  kinds: { function_definition: "function", class_definition: "class" },
  wrappers: ["decorated_definition"],
  imports: {
    import_statement: (node) => importedNames(node).map(modulePath),
    import_from_statement(node) {
      const from = modulePath(fieldText(node, "module_name") ?? "");
      // Each of the names may be a module too.
      return [from, ...importedNames(node).map((name) => (from.endsWith("/") ? from + name : `${from}/${name}`))];
    },
  },
  notCode: [],
  abridge,
  terminators: [":"],
  layoutFaults: findIndentationFaults,
});

function importedNames(statement: Node): string[] {
  return statement.childrenForFieldName("name").map(({ text }) => text.replace(/\s.*/s, ""));
}

/** Turns a module's name into a path. One leading dot is the file's own package, and each further one a package up. */
function modulePath(name: string): string {
  const dots = name.search(/[^.]|$/);
  const start = dots === 1 ? "./" : "../".repeat(Math.max(0, dots - 1));
  return start + name.slice(dots).replaceAll(".", "/");
}
