import type { AdfNode } from "./adf.ts";
import { isUnseen } from "./hidden.ts";

/** Stands where markup was taken out, so that the bars around a cell do not meet. It is dropped with the invisible. */
const GAP = "\0";
/** Stands on both sides of a code block's number. The source holds no control characters of its own. */
export const CODE_MARKER = "\u0001";

const OPENING = /<!--|(?<![\\{])\{(code|noformat|color|anchor)(?::([^{}\n]*))?\}/g;

/** Takes out what spans lines and is not read as markup: code is set aside, and what is hidden is dropped. */
export function liftMacros(source: string): { text: string; codeBlocks: AdfNode[] } {
  const codeBlocks: AdfNode[] = [];
  const neverClosed = new Set<string>();
  let text = "";
  let position = 0;

  for (const { 0: tag, 1: name, 2: parameters = "", index } of source.matchAll(OPENING)) {
    if (index < position) continue;
    text += source.slice(position, index);
    position = index + tag.length;
    if (name === "anchor" || (name === "color" && !isUnseen(parameters.replace(/^color=/, "")))) {
      text += GAP;
      continue;
    }
    const closing = name ? `{${name}}` : "-->";
    const end = neverClosed.has(closing) ? -1 : source.indexOf(closing, position);
    if (end < 0) {
      neverClosed.add(closing);
      text += tag;
      continue;
    }
    if (name === "code" || name === "noformat") {
      text += CODE_MARKER + codeBlocks.length + CODE_MARKER;
      codeBlocks.push(codeBlock(source.slice(position, end), parameters));
    } else text += GAP;
    position = end + closing.length;
  }
  return { text: text + source.slice(position), codeBlocks };
}

function codeBlock(body: string, parameters: string): AdfNode {
  const language = /(?:^|\||language=)([\w+#]+)(?:\||$)/.exec(parameters)?.[1];
  return { type: "codeBlock", attrs: { language }, content: [{ type: "text", text: body.replace(/^ *\n/, "") }] };
}
