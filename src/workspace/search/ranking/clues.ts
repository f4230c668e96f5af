import type { Query } from "../../../domain/code-index.ts";
import { phraseOf } from "../phrases.ts";
import { TOKEN, termOf, wordsIn, wordsOf } from "../words.ts";
import type { Terms } from "./bm25.ts";

/** What a ticket says that may lead to a file. */
export interface Clues {
  readonly words: Terms;
  readonly titleWords: Terms;
  readonly phrases: Terms;
  /** Identifiers as they are spelt, weighted by how much each looks like code. */
  readonly symbols: Terms;
  readonly titleSymbols: Terms;
  /** Whatever is joined by slashes, dots or `::`, in its parts: paths, modules and qualified names. */
  readonly chains: readonly (readonly string[])[];
  /** The paths in stack traces, innermost frame first. */
  readonly frames: readonly (readonly string[])[];
}

const MAX_CHARACTERS = 50_000;
const MAX_TERMS = 400;
const TITLE_WEIGHT = 3;
const PLAIN_WORD_WEIGHT = 0.25;

/** A list of installed versions names many libraries that have no part in the fault. */
const VERSION_LINE = /^[ \t*-]*[\w.-]{1,40}(?::|==| )[ \t]*(?:v?\d+\.\d[\w.+-]*|None)[ \t]*\r?$/gm;
const CHAIN = /[\w\u00c0-\uffff-]+(?:(?:[./\\]|::|->|#)[\w\u00c0-\uffff-]+)+/g;
const PYTHON_FRAME = /File "([^"\n]+)", line \d|^(\S+\.py)(?::\d+:)? in /gm;
const OTHER_FRAME = /^\s*(?:at |#\d+ ).*?([\w./\\-]{1,200}\.\w{1,4})(?::|:line |\()\d+|^\t(\S+\.go):\d+/gm;

export function cluesIn(query: Query): Clues {
  const title = query.title.slice(0, MAX_CHARACTERS);
  const text = query.text.slice(0, MAX_CHARACTERS).replace(VERSION_LINE, "");
  const whole = `${title}\n${text}`.replace(/[\w-]{200,}/g, " ");
  const prose = text.replace(/https?:\/\/\S+/g, " ");
  const titleWords = weighed(wordsIn(title).map(termOf));
  const framesBy = (pattern: RegExp): string[][] =>
    [...whole.matchAll(pattern)].map(([, one, other]) => chainOf(one ?? other ?? ""));
  return {
    words: joined(titleWords, weighed(wordsIn(prose).map(termOf))),
    titleWords,
    phrases: joined(weighed(phrasesIn(title)), weighed([...new Set(phrasesIn(prose))])),
    symbols: symbolsIn(`${title}\n${prose}`),
    titleSymbols: symbolsIn(title),
    chains: [...new Set(whole.match(CHAIN))].slice(0, MAX_TERMS).map(chainOf),
    frames: [...framesBy(PYTHON_FRAME).reverse(), ...framesBy(OTHER_FRAME)].slice(0, MAX_TERMS),
  };
}

function chainOf(text: string): string[] {
  return text.split(/[./\\#]|::|->/).filter(Boolean);
}

/** A term that is said again counts for more, but ever less so. */
function weighed(terms: readonly number[]): Terms {
  const counts = new Map<number, number>();
  for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  return new Map([...counts].slice(0, MAX_TERMS).map(([term, count]) => [term, 1 + Math.log(count)]));
}

function joined(title: Terms, text: Terms): Terms {
  const terms = new Map(text);
  for (const [term, weight] of title) terms.set(term, (terms.get(term) ?? 0) + TITLE_WEIGHT * weight);
  return terms;
}

function phrasesIn(text: string): number[] {
  const terms = (text.match(TOKEN) ?? []).flatMap((token) => wordsOf(token).slice(-1)).map(termOf);
  return terms.slice(1).map((term, index) => phraseOf(terms[index] ?? 0, term));
}

function symbolsIn(text: string): Terms {
  const symbols = new Map<number, number>();
  for (const { 0: token, index } of text.matchAll(/[A-Za-z_]\w+/g)) {
    if (symbols.size >= MAX_TERMS) break;
    const isCode =
      /_|.[A-Z]/.test(token) || /[`.:>]/.test(text.charAt(index - 1)) || /[`(]/.test(text.charAt(index + token.length));
    const term = termOf(token);
    if (isCode || wordsOf(token).length > 0) {
      symbols.set(term, Math.max(symbols.get(term) ?? 0, isCode ? 1 : PLAIN_WORD_WEIGHT));
    }
  }
  return symbols;
}
