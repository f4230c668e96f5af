import { type AdfNode, adfAttribute, adfChildrenOf, adfMarkOf } from "./adf.ts";

/** Controls, zero-width and bidi characters, Unicode tags and the like. */
const INVISIBLE = /(?![\t\n])[\p{Cc}\p{Default_Ignorable_Code_Point}]/gu;
const NEARLY_WHITE = 0xf0;
const DARK = 0xc0;

/** The characters that a reader sees, with line feeds for line ends. */
export function stripInvisibleCharacters(text: string): string {
  return text.replace(/\r\n?|[\v\f\u0085\u2028\u2029]/g, "\n").replace(INVISIBLE, "");
}

/** Removes HTML comments. An unclosed comment hides nothing, so it stays. */
export function withoutHtmlComments(text: string): string {
  const end = text.lastIndexOf("-->") + "-->".length;
  return text.slice(0, end).replace(/<!(?=--)[\s\S]*?-->/g, "") + text.slice(end);
}

/** Whether text in this CSS colour cannot be seen on the background, which is white unless one is given. */
export function isInvisibleColour(colour: string, background = ""): boolean {
  const ink = channelsOf(colour);
  if (!ink) return false;
  if (ink[3] === 0) return true;
  const isOnDark = channelsOf(background)?.some((channel, index) => index < 3 && channel < DARK);
  return !isOnDark && ink.slice(0, 3).every((channel) => channel >= NEARLY_WHITE);
}

/**
 * Removes text whose colour makes it invisible. White headings on a dark cell, as pasted from a spreadsheet, can be
 * seen and so are kept.
 */
export function stripInvisibleText(node: AdfNode, inherited = ""): AdfNode {
  const background = adfAttribute(node, "background") || adfAttribute(node, "panelColor") || inherited;
  const isSeen = (child: AdfNode): boolean =>
    !isInvisibleColour(
      adfAttribute(adfMarkOf(child, "textColor"), "color"),
      adfAttribute(adfMarkOf(child, "backgroundColor"), "color") || background,
    );
  const seen = adfChildrenOf(node).filter(isSeen);
  return { ...node, content: seen.map((child) => stripInvisibleText(child, background)) };
}

/** The red, green, blue and alpha of a CSS colour. A dark one that is given by name counts as black. */
function channelsOf(colour: string): number[] | undefined {
  const name = colour.trim().toLowerCase();
  if (name === "transparent") return [0, 0, 0, 0];
  if (/^(white|snow|ivory|whitesmoke|ghostwhite|floralwhite)$/.test(name)) return [255, 255, 255];
  if (/^(black|navy|maroon|purple|teal|olive|gr[ae]y|red|green|blue|dark[a-z]+)$/.test(name)) return [0, 0, 0];
  if (name.startsWith("rgb")) return name.match(/[\d.]+/g)?.map(Number);
  const digits = /^#?([\da-f]{3,8})$/.exec(name)?.[1];
  const pairs = digits && digits.length < 6 ? digits.replace(/./g, "$&$&") : digits;
  return pairs?.match(/../g)?.map((pair) => Number.parseInt(pair, 16));
}
