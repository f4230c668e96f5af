// What can keep a line of a test from running or from failing, told by indentation.

interface Block {
  readonly depth: number;
  /** False for a function's body, which an exit does not leave. */
  readonly isControl: boolean;
  /** The guards of the lines that follow in this block. */
  guards: readonly string[];
}

const CONTROL =
  /^(?:\} ?)?(?:if|else|elif|for|foreach|while|do|try|catch|except|finally|with|switch|case|default|match)\b/;
const CONDITION =
  /^(?:\} ?)?(?:if|else|elif|while|catch|except)\b|^with .*\bsuppress\(|^for\b.*(?:\[\]|\bin \(\))\)? ?[:{]$/;
const EXIT = /(?:^|^if\b.*[\s):])(?:return|continue|(?:process\.|sys\.|os\.|System\.|std::)?_?[eE]xit(?=\())\b/;
const MOST_GUARDS = 20;

/** Gives for each line the conditions around it and the exits before it. `code` is the lines, trimmed and without comments. */
export function guardsByLine(source: readonly string[], code: readonly string[]): (readonly string[])[] {
  const depths = code.map((line, index) => (/^(?:[{)#]|$)/.test(line) ? undefined : source[index]?.search(/\S/)));
  const file: Block = { depth: -1, isControl: false, guards: [] };
  const open = [file];
  return code.map((line, index) => {
    const depth = depths[index];
    while (depth !== undefined && (open.at(-1) ?? file).depth >= depth) open.pop();
    const { guards } = open.at(-1) ?? file;
    if (depth === undefined) return guards;
    if (EXIT.test(line)) {
      const left = open.slice(open.findLastIndex(({ isControl }) => !isControl));
      for (const block of left) block.guards = [...block.guards, line].slice(0, MOST_GUARDS);
    }
    const isGuard = CONDITION.test(line) || (/^try\b/.test(line) && isCaught(code, depths, index));
    open.push({ depth, isControl: CONTROL.test(line), guards: isGuard ? [...guards, line] : guards });
    return guards;
  });
}

function isCaught(code: readonly string[], depths: readonly (number | undefined)[], start: number): boolean {
  for (let index = start + 1; index < code.length; index++)
    if ((depths[index] ?? Number.POSITIVE_INFINITY) <= (depths[start] ?? 0) && code[index] !== "}")
      return /^(?:\} ?)?(?:catch|except)\b/.test(code[index] ?? "");
  return false;
}
