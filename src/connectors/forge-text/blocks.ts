// Finds Markdown's blocks by CommonMark's rules. A parser would lose the text's own bytes, and take more than linear time.

export interface Block {
  /** `line` is a heading, a rule or an empty line. `comment` is an HTML comment that starts a line. */
  readonly kind: "paragraph" | "line" | "code" | "comment";
  /** Joined, the blocks' texts are the whole text. */
  text: string;
  /** For fenced code that is still open: the line that would close it. */
  closer?: string;
}

/** A quotation, or a list item with the width of its marker. */
type Container = ">" | number;

const MAX_DEPTH = 32;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^ {0,3}(?:[-+*]|\d{1,9}[.)])(?: {1,4}(?=\S)| |$)/;
const INTERRUPTING_ITEM = /^ {0,3}(?:[-+*]|1[.)]) +\S/;
const RULE = /^ {0,3}([-*_])(?: *\1){2,}$/;
const HEADING = /^ {0,3}#{1,6}(?: |$)/;
const UNDERLINE = /^ {0,3}(?:=+|-+)$/;
const FENCE = /^ {0,3}(`{3,}(?!`)(?=[^`]*$)|~{3,})/;

/** With `html` off, `<!--` is ordinary text. */
export function blocksOf(text: string, { html }: { html: boolean }): Block[] {
  const blocks: Block[] = [];
  let containers: Container[] = [];
  let open: { block: Block; endsAt(rest: string): boolean } | undefined;

  for (const line of text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? []) {
    const inside = continued(containers, withoutTabs(line.replace(/[\r\n]/g, "")));
    const isInsideAll = inside.depth === containers.length;
    if (open && isInsideAll) {
      open.block.text += line;
      if (open.endsAt(inside.rest)) {
        open.block.closer = undefined;
        open = undefined;
      }
      continue;
    }
    open = undefined;

    const last = blocks.at(-1);
    const paragraph = last?.kind === "paragraph" ? last : undefined;
    const { started, rest } = opened(inside.rest, MAX_DEPTH - inside.depth, Boolean(paragraph) && isInsideAll);
    const mayContinue = paragraph !== undefined && started.length === 0;
    const fence = FENCE.exec(rest)?.[1];
    const isComment = html && /^ {0,3}<!--/.test(rest);
    const isLine =
      rest === "" || HEADING.test(rest) || RULE.test(rest) || (mayContinue && isInsideAll && UNDERLINE.test(rest));
    if (mayContinue && !fence && !isComment && !isLine) {
      paragraph.text += line;
      continue;
    }

    containers = [...containers.slice(0, inside.depth), ...started];
    if (fence) {
      const block: Block = { kind: "code", text: line, closer: containers.map(prefixOf).join("") + fence };
      open = { block, endsAt: (next) => /^ {0,3}(?:`+|~+)$/.test(next) && next.includes(fence) };
      blocks.push(block);
    } else if (isComment) {
      const block: Block = { kind: "comment", text: line };
      if (!rest.includes("-->")) open = { block, endsAt: (next) => next.includes("-->") };
      blocks.push(block);
    } else if (isLine) blocks.push({ kind: "line", text: line });
    else blocks.push({ kind: rest.startsWith("    ") ? "code" : "paragraph", text: line });
  }
  return blocks;
}

/** Also drops spaces at the end. Other white space is text to Markdown. */
function withoutTabs(line: string): string {
  let added = 0;
  const spaced = line.replace(/\t/g, (_tab, index: number) => {
    const width = 4 - ((index + added) % 4);
    added += width - 1;
    return " ".repeat(width);
  });
  return spaced.replace(/(?<! ) +$/, "");
}

/** How many of the open containers the line stays in, and what is left of it. */
function continued(containers: readonly Container[], line: string): { depth: number; rest: string } {
  let rest = line;
  let depth = 0;
  for (const container of containers) {
    const prefix = container === ">" ? QUOTE.exec(rest)?.[0] : prefixOf(container);
    if (prefix === undefined || !(rest === "" || rest.startsWith(prefix))) break;
    rest = rest.slice(prefix.length);
    depth++;
  }
  return { depth, rest };
}

function opened(line: string, room: number, inParagraph: boolean): { started: Container[]; rest: string } {
  const started: Container[] = [];
  let rest = line;
  while (started.length < room && !RULE.test(rest)) {
    const quote = QUOTE.exec(rest)?.[0];
    const mayBeItem = !inParagraph || started.length > 0 || INTERRUPTING_ITEM.test(rest);
    const marker = quote ?? (mayBeItem ? ITEM.exec(rest)?.[0] : undefined);
    if (!marker) break;
    started.push(quote ? ">" : Math.max(marker.length, marker.trimEnd().length + 1));
    rest = rest.slice(marker.length);
  }
  return { started, rest };
}

function prefixOf(container: Container): string {
  return container === ">" ? "> " : " ".repeat(container);
}
