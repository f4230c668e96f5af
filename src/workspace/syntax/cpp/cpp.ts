import { blankSpans } from "../blank.ts";
import type { Language, Scan } from "../language.ts";
import { definitionsIn } from "./definitions.ts";
import { blankRivalBranches, macrosAndRegions, unpairedConditionals } from "./directives.ts";
import { lex } from "./lex.ts";
import { blankStatementMacros, mayBeMacro } from "./macros.ts";
import { topLevelPieces } from "./pieces.ts";
import { plainCpp } from "./plain.ts";

/** C is read with the C++ grammar. */
export const cpp: Language = {
  extensions: ["c", "cc", "cpp", "cxx", "c++", "h", "hh", "hpp", "hxx", "h++", "inl", "ipp", "tpp"],
  grammar: "cpp",
  scan,
  parsable: plainCpp,
  definitionsIn,
  excuses: mayBeMacro,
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
