import { blankSpans, blankText } from "../blank.ts";
import type { SourceLanguage, SourceScan } from "../language.ts";
import { definitionsIn } from "./definitions.ts";
import { lexCpp } from "./lex.ts";
import { topLevelPieces } from "./pieces.ts";
import {
  blankAlternativeBranches,
  blankStatementMacros,
  macrosAndRegions,
  mayBeMacro,
  unpairedConditionals,
} from "./preprocessor.ts";
import { simplifyCpp } from "./simplify.ts";
import { findTestMacros } from "./test-macros.ts";

const ONLY_IN_CPP =
  /\b(?:new|delete|this|class|template|typename|private|protected|public|operator|namespace|using|try|catch|throw|virtual|friend|explicit)\b/g;

export const cpp: SourceLanguage = {
  extensions: ["cc", "cpp", "cxx", "c++", "h", "hh", "hpp", "hxx", "h++", "inl", "ipp", "tpp"],
  grammar: "cpp",
  scan,
  parsable: simplifyCpp,
  definitionsIn,
  checkable,
  testsIn: findTestMacros,
  excuses: mayBeMacro,
  terminators: [";"],
  hasMacros: true,
};

/** C is read with the C++ grammar, to which some of its names are keywords. */
export const c: SourceLanguage = {
  ...cpp,
  extensions: ["c"],
  checkable: (code) => checkable(code).replace(ONLY_IN_CPP, (name) => `${name.slice(0, -1)}_`),
};

/** Common code that the grammar rejects, and accepts without the part that is matched. */
const UNCHECKED = new RegExp(
  [
    /[&*](?<=[\w>] ?[*&] ?\w{1,60}\([&*])(?=\w+\);)/, // int* pointer(&value);
    /\b(?:extern )?template(?= (?:class|struct) )/, // template class List<int>;
    /\b(?:signals|Q_SIGNALS)\s?:(?!:)|\b(?:slots|Q_SLOTS)(?=\s?:(?!:))/, // Qt
    /\b[A-Z][A-Z\d_]+(?<=(?:\bcase [^:\n]{1,80}|\bdefault):\s{1,80}\w{1,80}) ?\([^()]{0,200}\)(?=\s*\{)/, // case 1: EACH(a) {
  ]
    .map((construct) => construct.source)
    .join("|"),
  "g",
);

const MACRO = String.raw`\b(?:[A-Z][A-Z\d]*_[A-Z\d_]*|UNUSED|OVERRIDE|NORETURN|DEPRECATED)\b(?: ?\([^()\n]{0,200}\))?`;
const NAME = String.raw`(?!(?:const|requires|volatile|return|case|else|new|unsigned|struct|enum|class)\b)[A-Za-z_]\w{0,80}`;
/** A macro that stands before or after a whole declaration, as in `AUTO_FREE char* text` and `int count UNUSED`. */
const ATTRIBUTE_MACRO = new RegExp(
  [
    `${MACRO}(?= +(?:${MACRO} +){0,3}(?:(?:const|unsigned|struct|enum) )*${NAME}[ *&]+(?:const )?${NAME})`,
    String.raw`(?<=\b(?:enum|union) )${MACRO}(?= \w+\s*\{)`,
    String.raw`(?=[A-Z])(?<=(?:\b${NAME}[ *&]{1,4}${NAME}|\bnoexcept|\) const) )${MACRO}(?=\s*[,;)={])`,
  ].join("|"),
  "g",
);

function checkable(code: string): string {
  return code.replace(UNCHECKED, blankText).replace(ATTRIBUTE_MACRO, blankText);
}

function scan(text: string): SourceScan {
  const { masked, directives, unclosed } = lexCpp(text);
  const code = blankAlternativeBranches(blankStatementMacros(blankSpans(masked, directives)), directives);
  const { pieces, unpaired } = topLevelPieces(code);
  return {
    code,
    pieces,
    definitions: macrosAndRegions(directives, text),
    unpaired: [...unclosed, ...unpairedConditionals(directives), ...unpaired],
  };
}
