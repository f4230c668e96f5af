import type { Node } from "web-tree-sitter";
import { blankSpans, skipSpaceBack } from "../blank.ts";
import type { DefinitionKind, NamedSpan, TextSpan } from "../definition.ts";
import type { FileStructure, SourceLanguage } from "../language.ts";

/** Describes a language whose grammar reads real files as they are, by the types of its tree's nodes. */
export interface GrammarSpec {
  readonly extensions: readonly string[];
  readonly grammar: string;
  /** Between a class and its member. */
  readonly separator: "." | "::";
  /** An `owner` is not listed itself, but lends its name to the functions in it. */
  readonly kinds: Readonly<Record<string, DefinitionKind | "owner">>;
  /** Undefined if this node turns out to define nothing. Without it, a name is the node's field `name`. */
  nameOf?(node: Node): string | undefined;
  /** Parents that belong to the definition in them, such as its decorators or `export`. */
  readonly wrappers?: readonly string[];
  readonly imports: Readonly<Record<string, (node: Node) => string[]>>;
  readonly notCode: readonly string[];
  /** As in `SourceLanguage`, where the grammar needs help. */
  parsable?(code: string): string;
  checkable?(code: string): string;
  /** As in `SourceLanguage`. By default a semicolon, and no rules of layout. */
  readonly terminators?: readonly string[];
  layoutFaults?(text: string): readonly number[];
  /** For tests that are calls with a title and a function. A file is parsed for them only if it matches `sign`. */
  readonly tests?: { readonly sign: RegExp; kindOf(callee: string): "suite" | "test" | undefined };
  /** A quicker way to a file's structure. */
  abridge?(text: string): Abridgement;
}

export interface Abridgement {
  /** As in `FileStructure`. */
  readonly code: string;
  /** Less to parse, with the same definitions and imports. */
  readonly abridged: string;
  /** Where an offset of `abridged` is in the text. */
  inText(offset: number): number;
}

export function wholeFileLanguage(grammar: GrammarSpec): SourceLanguage {
  const { parsable = (code: string): string => code } = grammar;
  const definitionTypes = Object.keys(grammar.kinds);
  return {
    extensions: grammar.extensions,
    grammar: grammar.grammar,
    scan: (text) => ({
      code: text,
      pieces: [{ start: 0, end: text.length, names: undefined }],
      definitions: [],
      unpaired: [],
    }),
    parsable,
    checkable: grammar.checkable,
    definitionsIn: (root, code) => definitionsAmong(root.descendantsOfType(definitionTypes), code, grammar),
    testsIn: (text, _, parse) =>
      grammar.tests?.sign.test(text) ? parse(parsable(text), (root) => testCallsIn(root, grammar)) : [],
    excuses: () => false,
    terminators: grammar.terminators ?? [";"],
    layoutFaults: grammar.layoutFaults,
    structure(text, parse) {
      const read = (source: string): FileStructure<NamedSpan> =>
        parse(source, (root) => structureIn(root, source, grammar));
      if (!grammar.abridge) return read(parsable(text));
      const { code, abridged, inText } = grammar.abridge(text);
      const { definitions, imports } = read(abridged);
      return {
        code,
        imports,
        definitions: definitions.map((found) => ({ ...found, start: inText(found.start), end: inText(found.end) })),
      };
    },
  };
}

export function fieldText(node: Node | null | undefined, field: string): string | undefined {
  return node?.childForFieldName(field)?.text;
}

/** Collects definitions, imports and what is not code in one walk, since a walk costs a third as much as the parse. */
function structureIn(root: Node, text: string, grammar: GrammarSpec): FileStructure<NamedSpan> {
  const { kinds, imports, notCode } = grammar;
  const defining: Node[] = [];
  const imported: string[] = [];
  const blanks: TextSpan[] = [];
  for (const node of root.descendantsOfType([...Object.keys(kinds), ...Object.keys(imports), ...notCode])) {
    const { type } = node;
    if (kinds[type]) defining.push(node);
    else if (notCode.includes(type)) blanks.push({ start: node.startIndex, end: node.endIndex });
    else for (const path of imports[type]?.(node) ?? []) imported.push(path);
  }
  return { definitions: definitionsAmong(defining, text, grammar), imports: imported, code: blankSpans(text, blanks) };
}

function definitionsAmong(nodes: readonly Node[], text: string, grammar: GrammarSpec): NamedSpan[] {
  const found: NamedSpan[] = [];
  const enclosing: { end: number; prefix: string }[] = [];
  for (const node of nodes) {
    const kind = grammar.kinds[node.type];
    const ownName = grammar.nameOf ? grammar.nameOf(node) : fieldText(node, "name");
    if (!kind || !ownName) continue;
    while ((enclosing.at(-1)?.end ?? Number.POSITIVE_INFINITY) <= node.startIndex) enclosing.pop();
    const prefix = enclosing.at(-1)?.prefix ?? "";
    const name = prefix + ownName;
    const isCallable = kind === "function" || kind === "method";
    enclosing.push({ end: node.endIndex, prefix: isCallable ? "" : name + grammar.separator });
    if (kind === "owner") continue;
    const whole = withWrappers(node, grammar.wrappers ?? []);
    const span = { name, start: whole.startIndex, end: skipSpaceBack(text, whole.endIndex) };
    found.push(
      isCallable ? { ...span, kind: prefix ? "method" : kind, signature: signatureOf(node) } : { ...span, kind },
    );
  }
  return found;
}

function testCallsIn(root: Node, { tests }: GrammarSpec): NamedSpan[] {
  return root.descendantsOfType("call_expression").flatMap((call) => {
    const kind = tests?.kindOf(fieldText(call, "function") ?? "");
    if (!kind) return [];
    const [title, ...others] = (call.childForFieldName("arguments")?.namedChildren ?? []).filter(
      ({ isExtra }) => !isExtra,
    );
    if (!title) return [];
    const isQuoted = title.type.includes("string");
    const hasBody = others.some(
      ({ type }) => type.includes("func") || (isQuoted && /^(?:identifier|call_)/.test(type)),
    );
    const name = isQuoted ? title.text.slice(1, -1) : title.text;
    return hasBody ? { name, kind, start: call.startIndex, end: call.endIndex } : [];
  });
}

function withWrappers(node: Node, wrappers: readonly string[]): Node {
  const parent = wrappers.length > 0 ? node.parent : null;
  return parent && wrappers.includes(parent.type) ? withWrappers(parent, wrappers) : node;
}

function signatureOf(node: Node): string {
  const parameters = fieldText(node, "parameters") ?? `(${fieldText(node, "parameter") ?? ""})`;
  return parameters.replace(/\s+/g, " ").replace(/(?<=\() |,? (?=\))/g, "");
}
