import { PermanentError } from "../../base/errors.ts";
import type { Task } from "../../domain/expert.ts";
import { readTextIfAny } from "../toolkit/reading-tools.ts";

const RUN = 8;
/** Chinese and Japanese put no space between words, so each character counts as one. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}\p{M}])+/gu;

/** Keeps the briefing's wording out of what others read. A passage is eight words in a row, whatever stands between them. */
export interface PrivacyFilter {
  /** Stops treating as private the passages that these files have on the base. */
  exempt(paths: readonly string[]): Promise<void>;
  /**
   * Returns a message for the model if the texts copy a private passage. It quotes too little to leak anything itself.
   */
  complaint(texts: readonly string[]): string | undefined;
  /** Throws the complaint, if there is one. */
  refuseCopies(texts: readonly string[]): void;
  redact(text: string): string;
}

export function createPrivacyFilter({
  briefing = "",
  ticket,
  workspace,
}: Pick<Task, "briefing" | "ticket" | "workspace">): PrivacyFilter {
  const secret = new Set(runsIn(briefing));
  const release = (text: string): void => {
    for (const run of runsIn(text)) secret.delete(run);
  };
  release([ticket.summary, ticket.description, ...ticket.comments.map(({ body }) => body)].join("\n"));

  function complaint(texts: readonly string[]): string | undefined {
    const copied = secret.size > 0 && runsIn(texts.join("\n")).find((run) => secret.has(run));
    if (!copied) return undefined;
    const start = copied.split(" ", 3).join(" ");
    return `The passage that starts "${start}" is copied from private background. Leave it out, or say only what the code needs, in other words.`;
  }

  return {
    async exempt(paths) {
      for (const path of secret.size > 0 ? paths : []) release((await readTextIfAny(workspace.original, path)) ?? "");
    },
    complaint,
    refuseCopies(texts) {
      const message = complaint(texts);
      if (message) throw new PermanentError(message);
    },
    redact(text) {
      if (secret.size === 0) return text;
      const runs = runsIn(text);
      let index = -1;
      let hiddenUntil = 0;
      // Punctuation stays, so that the Markdown around a passage is not broken.
      return text.replace(WORD, (word) => {
        if (secret.has(runs[++index] ?? "")) hiddenUntil = index + RUN;
        return index < hiddenUntil ? "…" : word;
      });
    },
  };
}

/** Lists every run of eight words, one for each word at which a whole run starts. */
function runsIn(text: string): string[] {
  const words = (text.match(WORD) ?? []).map((word) => word.normalize("NFKC").toLowerCase());
  return words.slice(RUN - 1).map((_, index) => words.slice(index, index + RUN).join(" "));
}
