import type { Topic } from "../../domain/context-source.ts";
import { wordsIn } from "../../workspace/search/words.ts";

const MOST_WORDS = 6;
const SENTENCES_IN_A_PASSAGE = 3;
/** Naming the ticket outweighs any number of shared words. */
const NAMES_THE_TICKET = 100;

/** What every other ticket's summary says. */
const COMMONPLACE = new Set(
  wordsIn(`add allow bug change create error fail fix handle implement improve issue make missing need new problem remove
  support task update use work wrong 추가 수정 변경 오류 개선 요청 문제 삭제`),
);
/** Korean joins these to its nouns. */
const PARTICLE = /(?<=\p{sc=Hangul}{2})(?:에서|으로|하기|[은는이가을를의에로와과])$/u;

/** The telling words of a summary or a query: names and numbers with letters in them first, then the longest. */
export function topicOf(text: string, key?: string): Topic {
  const tokens = (text.match(/[\p{L}\p{M}\p{N}_]+/gu) ?? []).map((token) => token.replace(PARTICLE, ""));
  const telling = tokens.filter(
    (token) => /\p{L}/u.test(token) && wordsIn(token).some((word) => !COMMONPLACE.has(word)),
  );
  const weight = (token: string): number => token.length + (/\d|_|\p{Ll}\p{Lu}/u.test(token) ? 100 : 0);
  const distinct = [...new Map(telling.map((token) => [token.toLowerCase(), token])).values()];
  return { key, words: distinct.toSorted((one, other) => weight(other) - weight(one)).slice(0, MOST_WORDS) };
}

/**
 * Services return something for almost any query, so each answer is judged here: it must name the ticket, or have half of the
 * topic's words, and two at least, within a few sentences. Returns the passage that does so best.
 */
export function bestPassage(topic: Topic, passages: readonly string[]): { text: string; weight: number } | undefined {
  const named = topic.key && keyPattern(topic.key);
  const wanted = topic.words.map(wordsIn);
  const needed = Math.max(Math.min(2, wanted.length), Math.ceil(wanted.length / 2), 1);
  let best: { text: string; weight: number } | undefined;

  for (const passage of passages) {
    const sentences = passage.split(/(?<=[.!?。])\s+/);
    const hits = sentences.map((sentence) => {
      const present = new Set(wordsIn(sentence));
      return wanted.filter((parts) => parts.every((part) => present.has(part)));
    });
    for (const [start, sentence] of sentences.entries()) {
      const isNamed = named ? named.test(sentence) : false;
      if (!isNamed && hits[start]?.length === 0) continue;
      const end = start + SENTENCES_IN_A_PASSAGE;
      const weight = new Set(hits.slice(start, end).flat()).size + (isNamed ? NAMES_THE_TICKET : 0);
      if (weight < needed || weight <= (best?.weight ?? 0)) continue;
      best = { text: `${start > 0 ? "… " : ""}${sentences.slice(start, end).join(" ")}`, weight };
    }
  }
  return best;
}

/** A transcript writes MAT-101 as "MAT 101". MAT-1010 is another ticket. */
function keyPattern(key: string): RegExp {
  return new RegExp(`(?<!\\w)${key.replace(/\W/g, "[- ]")}(?![\\da-z])`, "i");
}
