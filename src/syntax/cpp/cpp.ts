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
  ]
    .map((construct) => construct.source)
    .join("|"),
  "g",
);

function checkable(code: string): string {
  return code.replace(UNCHECKED, blankText);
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
