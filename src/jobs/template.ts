import { defuse } from "../domain/defuse.ts";

const LONGEST_TITLE = 160;

/** A team's commit message or pull request title. The template is theirs; the title is a ticket's or a model's words. */
export function fillTemplate(template: string, key: string, title: string): string {
  const line = title.replace(/[\s\p{Cc}]+/gu, " ").trim();
  const safe = defuse([...line].slice(0, LONGEST_TITLE).join(""));
  return template.replace(/\{(key|title)\}/g, (_whole, name) => (name === "key" ? key : safe));
}

/** `aea/KEY`, then `aea/KEY-2` and so on. */
export function branchName(prefix: string, key: string, number: number): string {
  return `${prefix}${key}${number > 1 ? `-${number}` : ""}`;
}
