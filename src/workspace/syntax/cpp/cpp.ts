import { blankSpans } from "../blank.ts";
import type { Language, Scan } from "../language.ts";
import { definitionsIn } from "./definitions.ts";
import { blankRivalBranches, macrosAndRegions, unpairedConditionals } from "./directives.ts";
import { lex } from "./lex.ts";
import { blankStatementMacros, insideMacroCall, plainDeclarations } from "./macros.ts";
import { topLevelPieces } from "./pieces.ts";

/** C is read with the C++ grammar. */
export const cpp: Language = {
  extensions: ["c", "cc", "cpp", "cxx", "c++", "h", "hh", "hpp", "hxx", "h++", "inl", "ipp", "tpp"],
  grammar: "cpp",
  scan,
  parsable: plainDeclarations,
  definitionsIn,
  excuses: insideMacroCall,
};

function scan(text: string): Scan {
  const { masked, directives, unclosed } = lex(text);
  const code = blankRivalBranches(blankStatementMacros(blankSpans(masked, directives)), directives);
  const { pieces, unpaired } = topLevelPieces(code);
  return {
    code,
    pieces,
    definitions: macrosAndRegions(directives, text),
    unpaired: [...unclosed, ...unpairedConditionals(directives), ...unpaired],
  };
}
