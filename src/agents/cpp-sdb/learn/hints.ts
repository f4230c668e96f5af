import { type Naming, withVariables } from "./naming.ts";
import type { Token } from "./tokens.ts";

/** The word that the value at `index` is assigned to or defined as. Empty if there is none. */
export function hintAt(tokens: readonly Token[], index: number, naming: Naming): string {
  const [previous, second] = [tokens[index - 1], tokens[index - 2]];
  const named = previous?.text === "=" ? second : second?.text === "define" ? previous : undefined;
  return named?.kind === "word" ? withVariables(named.text, naming, "code", () => "_").replace(/^_+$/, "") : "";
}

/** For a cell of a row in braces: its member, if the same code declares the row's struct. */
export function columnHint(tokens: readonly Token[], row: readonly Token[], cell: Token): string {
  const struct = tokens.findIndex(({ text }) => text === "struct");
  const declaration = struct < 0 ? [] : tokens.slice(struct);
  const body = declaration.slice(0, declaration.findIndex(({ text }) => text === "}") + 1);
  const members = body.filter(
    ({ kind }, index) =>
      kind === "word" && body[index - 1]?.text !== "[" && /^[;,[]$/.test(body[index + 1]?.text ?? ""),
  );
  let [depth, column, slot] = [0, 0, 1];
  for (const { text } of row.slice(0, row.indexOf(cell))) {
    depth += Number(/^[({]$/.test(text)) - Number(/^[)}]$/.test(text));
    if (text === "," && depth === 1) [column, slot] = [column + 1, 1];
    else if (text === ",") slot++;
  }
  // Hungarian notation says nothing to the writer of a ticket.
  const member = members[column]?.text.replace(/^[a-z]{1,3}(?=[A-Z])/, "") ?? `column ${column + 1}`;
  return depth > 1 ? `${member} ${slot}` : member;
}
