import { Liquid, type Template } from "liquidjs";
import { messageOf, Refusal } from "../../../domain/errors.ts";
import { byContent } from "../../../workspace/text/last-used.ts";
import { commented, type Dialect, dialectOf, escaped } from "./dialect.ts";
import { double, identifier, rounded, scientific } from "./spelling.ts";

/** None of these reads a file or prints past the escaping. */
const TAGS = ["assign", "for", "break", "continue", "if", "unless", "case", "comment", "#", "raw"];

/** What `{{ }}` prints travels in hex between these marks until it is known whether it lands in code, a string or a comment. */
const OUTPUT = /\uF8F0([0-9a-f]*)\uF8F1/g;
const LEXEMES = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'|\uF8F0[0-9a-f]*\uF8F1/g;
const WORD_OR_NUMBER = /^(\w*|-?\d+(\.\d*)?([eE][+-]?\d+)?) *$/;

const KEPT_CHARACTERS = 500_000;
const parsed = byContent<Template[]>(KEPT_CHARACTERS);
let engine: Liquid | undefined;

/** `what` names the template in an error. */
export function parseTemplate(what: string, template: string): Template[] {
  return parsed(template, () => naming(what, () => liquid().parse(template)));
}

/** For names and titles, which are escaped later, where they are used. */
export function renderText(what: string, template: string, variables: object): string {
  return rendered(what, template, variables).replace(OUTPUT, (_, hex: string) => fromHex(hex));
}

/** For the file at `path`. No value can leave its string or comment, and in code only a word or a number is let through. */
export function renderCode(what: string, template: string, variables: object, path: string): string {
  const dialect = dialectOf(path);
  const fill = (part: string, lexeme: string): string =>
    part.replace(OUTPUT, (_, hex: string) => naming(what, () => fitted(fromHex(hex), lexeme, dialect)));
  const marked = rendered(what, template, variables);
  if (dialect === "xml" || dialect === "prose") return fill(marked, '"');
  return marked.replace(LEXEMES, (lexeme) => fill(lexeme, lexeme));
}

function fitted(value: string, lexeme: string, dialect: Dialect): string {
  if (lexeme.startsWith('"')) return escaped(value, dialect);
  if (lexeme.startsWith("/") && dialect !== "other") return commented(value);
  if (WORD_OR_NUMBER.test(value)) return value;
  throw new Error(`it would write ${JSON.stringify(value)} as code. Put it in quotes, or use the filter "identifier"`);
}

function rendered(what: string, template: string, variables: object): string {
  const templates = parseTemplate(what, template);
  return naming(what, () => String(liquid().renderSync(templates, variables)));
}

function naming<Value>(what: string, run: () => Value): Value {
  try {
    return run();
  } catch (error) {
    throw new Refusal(`The template ${what} cannot be used: ${messageOf(error)}.`);
  }
}

function liquid(): Liquid {
  if (engine) return engine;
  engine = new Liquid({
    strictVariables: true,
    strictFilters: true,
    lenientIf: true,
    ownPropertyOnly: true,
    greedy: false,
    locale: "en-US",
    templates: {},
    parseLimit: 1_000_000,
    renderLimit: 3000,
    memoryLimit: 10_000_000,
    outputEscape: (value: unknown) => `\uF8F0${Buffer.from(printed(value)).toString("hex")}\uF8F1`,
  });
  for (const tag of Object.keys(engine.tags).filter((name) => !TAGS.includes(name))) delete engine.tags[tag];
  delete engine.filters.raw;
  engine.registerFilter("identifier", (value: unknown) => identifier(printed(value)));
  engine.registerFilter("double", (value: unknown) => double(finite(value)));
  engine.registerFilter("scientific", (value: unknown) => scientific(finite(value)));
  engine.registerFilter("pad", (value: unknown, width: unknown) => printed(value).padEnd(Math.min(finite(width), 200)));
  return engine;
}

function printed(value: unknown): string {
  if (typeof value === "string" || typeof value === "boolean") return String(value);
  return String(rounded(finite(value)));
}

function finite(value: unknown): number {
  // A field holds its number as text.
  const number = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  if (typeof number === "number" && Number.isFinite(number)) return number;
  throw new Error(`${JSON.stringify(value)} is not a value that can be written here`);
}

function fromHex(hex: string): string {
  return Buffer.from(hex, "hex").toString();
}
