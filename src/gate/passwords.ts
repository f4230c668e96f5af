import { createScrubber, type Scrub } from "../telemetry/scrub.ts";

// A password has no format. It is known by where it stands, and by not reading like a word or like code.

const VALUE = String.raw`["'\x60*]*([!#-&(-+\--:=?-_a-~]{6,200})`;
const IS = String.raw`(?:["'\x60*]{0,2} ?(?::=|=>|[:=>]|[은는])|\*{0,2} ?\|| (?:is|to)\b:?)[* ]{0,4}`;
/** Each place where one stands, with the fewest characters that it has there. */
const PLACES: readonly (readonly [pattern: RegExp, shortest: number])[] = [
  [
    /\b[a-z][a-z\d+]{1,20}:\/\/[^\s/:@"']{0,100}:([^\s/@"']{6,200})@(?!localhost\b|127\.|[\w.-]*\b(?:example|invalid)\b)/gi,
    6,
  ],
  [new RegExp(String.raw`(?:pass(?:word|wd|phrase)|pwd|\bpw|비밀번호|패스워드|암호)${IS}${VALUE}`, "gi"), 6],
  [new RegExp(`(?:secret|token|(?:api|access|secret)[-_ ]?key)${IS}${VALUE}|\\bBearer ${VALUE}`, "gi"), 20],
];
const MIXED = /^(?=.*[a-z])(?=.*(?:\d|[!@#%^&*]))/i;
const NO_PASSWORD = [
  /[([{\\]|^[$%@&*!#/~.-]|::|:\/\//, // an expression, a template or a path
  /^[a-z_]\w*(?:[?!]?\.[a-z_$]\w*)+!?$|^[A-Z\d]+(?:_[A-Z\d]+)+$|^\w+[*&]+$/, // a field, a constant or a pointer's type
  /^[a-z_]*(?:[Pp]ass(?:word|wd)?|[Pp]wd?|secret)\w{0,3}$|^[a-z]+!+$/, // a variable, or an exclamation
  /^(?:sha|md|base|utf|aes|argon|pbkdf|u?int|char|str)-?\d|example|dummy|xxx|\*\*\*/i, // an algorithm, or a stand-in
];

/** Finds the passwords in a text: those in URLs, and the values given to names such as `password` or `token`. */
export function findPasswords(text: string): string[] {
  const found = PLACES.flatMap(([pattern, shortest]) =>
    [...text.matchAll(pattern)]
      .map(([, value, bearer]) => (value ?? bearer ?? "").replace(/(?:[.:)|]|\*\*)+$/, ""))
      .filter(
        (value) => value.length >= shortest && MIXED.test(value) && !NO_PASSWORD.some((form) => form.test(value)),
      ),
  );
  return [...new Set(found)];
}

/** Finds the passwords in what people wrote, which may be Markdown with its escapes. */
export function findWrittenPasswords(texts: readonly string[]): string[] {
  return findPasswords(texts.join("\n").replace(/\\(?=[\p{P}\p{S}])/gu, ""));
}

/** Extends `scrub` to these passwords. However short, none reads like a word. */
export function scrubbingPasswords(scrub: Scrub, passwords: readonly string[]): Scrub {
  const hide = createScrubber(passwords, 1);
  return (text) => hide(scrub(text));
}
