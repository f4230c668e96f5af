import { code, type Markdown } from "../../../domain/markdown.ts";
import { buildsOf, compiled, type List } from "../sites/lists.ts";

export interface ChangedList {
  readonly site: string;
  readonly before: List;
  readonly after: List;
}

const NEW = -1;

/** Elements that shared an index must share one still, and the new ones must share theirs, in every build. */
export function misalignment(leader: ChangedList, follower: ChangedList): Markdown | undefined {
  for (const build of buildsOf(leader.before, follower.before, [leader.after, follower.after])) {
    const [one, other] = [leader, follower].map((list) => {
      const [before, after] = [compiled(list.before, build), compiled(list.after, build)];
      return { before, after, origins: originsOf(before, after) };
    });
    if (!one || !other) continue;
    // One list may go on past the other, as an enum does with its count.
    const paired = Math.min(one.before.length, other.before.length);
    const [left = [], right = []] = [one, other].map(({ origins }) =>
      origins.map((each) => (each < paired ? each : undefined)),
    );
    const index = (left.length > right.length ? left : right).findIndex((_, at) => left[at] !== right[at]);
    if (index < 0) continue;
    const shown = (list: List): Markdown => code(list[index]?.text ?? "nothing");
    const when = build.size > 0 ? ` when ${[...build].map(code).join(" and ")} is set` : "";
    const lists = `${code(leader.site)} and ${code(follower.site)}`;
    return `The lists ${lists} no longer line up${when}: at index ${index}, ${shown(one.after)} meets ${shown(other.after)}.`;
  }
  return undefined;
}

/** For each element, the index that it had before. One that took the place of a vanished element was renamed. */
function originsOf(before: List, after: List): number[] {
  const indexes = new Map(before.map((element, index) => [element.text, index]));
  const kept = new Set(after.map((element) => element.text));
  let next = 0;
  return after.map(({ text }) => {
    const expected = before[next]?.text;
    const isRenamed = expected !== undefined && !kept.has(expected) && !indexes.has(text);
    const origin = expected === text || isRenamed ? next : (indexes.get(text) ?? NEW);
    if (origin !== NEW) next = origin + 1;
    return origin;
  });
}
