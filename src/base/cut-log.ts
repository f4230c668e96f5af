import { truncateMiddle } from "./truncate-middle.ts";

/** Lines of a log, from `start` up to but not including `end`. */
interface LineRange {
  readonly start: number;
  readonly end: number;
}

/** An error with its stack, at the first place where the log has it. */
interface LoggedError extends LineRange {
  /** An index into `SEVERITIES`. */
  readonly severity: number;
  times: number;
}

/** The gravest first. A count of none, as in "0 errors", reports nothing. */
const SEVERITIES = [
  /\b(?:fatal|panic(?:ked)?|traceback|segmentation fault|sig(?:segv|abrt|bus|fpe)|unhandled|uncaught|core dumped|out of memory|access violation|assert(?:ion)?\b.{0,80}failed)\b|Sanitizer\b|치명/i,
  /(?<!\b0 |\bno )(?:(?:error|exception)s?|\b(?:err|fail(?:ed|ures?|s)?|severe|critical|not ok|undefined reference|fehler|erreur))\b(?![=:] ?0\b)|오류|에러|실패|예외|エラー|失敗|错误|失败|ошибк/i,
  /\b(?:warn(?:ing)?|killed|aborted|denied|refused|timed out|cannot|could not|unable to)\b|경고|警告/i,
];
/** A line of a stack or of a compiler's note: indented, or a frame behind a time stamp. */
const CONTINUATION = /^\s+\S|\s(?:at \S+(?: \(|\(|:\d)|File ")|^#\d+ |^Caused by\b/;
/** Go's stacks have three lines that are not indented before the first that is. */
const CONTINUATION_REACH = 4;
const LINES_BEFORE_ERROR = 3;
/** A stack keeps this many lines at each end: its innermost frame is the first in Java, and the last in Python. */
const STACK_END_LINES = 12;
const MAX_FILLED_GAP = 10;
const MAX_STACK_LINES = 400;
const MAX_LINE_CHARACTERS = 1500;
/** The most that the note on a gap or on a repeated error takes. */
const NOTE_CHARACTERS = 48;

/**
 * Cuts a log to `limit` characters. It keeps the start, the end, and each distinct error once, with its stack and the
 * lines that led to it. Each gap gives the numbers of its lines. The error that matters is rarely at either end.
 */
export function cutLog(log: string, limit: number): string {
  if (log.length <= limit) return log;
  const longest = Math.min(MAX_LINE_CHARACTERS, Math.floor(limit / 6));
  const lines = log
    .trimEnd()
    .split("\n")
    .map((line) => (line.length > longest ? truncateMiddle(line, longest).replaceAll("\n", " ") : line));
  const kept = new Set<number>();
  let room = limit - 2 * NOTE_CHARACTERS;

  function keep(numbers: readonly number[], extra = 0): boolean {
    const added = numbers.filter((at) => !kept.has(at));
    const cost = added.reduce((sum, at) => sum + (lines[at]?.length ?? 0) + 1, extra);
    if (cost > room) return false;
    room -= cost;
    for (const at of added) kept.add(at);
    return true;
  }
  function keepEdge(from: number, step: number, characters: number): void {
    const floor = room - characters;
    for (let at = from; at >= 0 && at < lines.length && room > floor && keep([at]); ) at += step;
  }

  keepEdge(lines.length - 1, -1, limit / 8);
  keepEdge(0, 1, limit / 16);
  const errors = byImportance(findErrors(lines), lines);
  for (const error of errors) {
    if (!keep(linesShowing(error), 3 * NOTE_CHARACTERS)) keep([error.start], 2 * NOTE_CHARACTERS);
  }
  // A few lines between two errors are usually the rest of the first one's message.
  const shown = [...kept].sort((one, other) => one - other);
  for (const [index, at] of shown.entries()) {
    const gap = (shown[index + 1] ?? 0) - at - 1;
    if (gap > 0 && gap <= MAX_FILLED_GAP) keep(Array.from({ length: gap }, (_, offset) => at + 1 + offset));
  }
  // Where errors were found, more of the rest would mostly be noise.
  if (errors.length === 0) {
    keepEdge(0, 1, room / 2);
    keepEdge(lines.length - 1, -1, room);
  }
  return truncateMiddle(render(lines, kept, errors), limit);
}

/** Finds the errors in the log's order. Two that differ only in their numbers and ids are the same. */
function findErrors(lines: readonly string[]): LoggedError[] {
  const found = new Map<string, LoggedError>();
  for (let start = 0; start < lines.length; start++) {
    const severity = severityOf(lines[start]);
    if (severity < 0) continue;
    const end = endOfStack(lines, start);
    const shape = shapeOf(lines.slice(start, end).join("\n"));
    const error = found.get(shape) ?? { start, end, severity, times: 0 };
    error.times++;
    found.set(shape, error);
    start = end - 1;
  }
  return [...found.values()];
}

function severityOf(line = ""): number {
  return SEVERITIES.findIndex((words) => words.test(line));
}

/** A stack ends before the next error, so that one in an indented log, or a cause in mid-stack, is not hidden in it. */
function endOfStack(lines: readonly string[], start: number): number {
  let end = start + 1;
  for (let at = end; at < Math.min(lines.length, end + CONTINUATION_REACH, start + MAX_STACK_LINES); at++) {
    if (severityOf(lines[at]) >= 0) break;
    if (CONTINUATION.test(lines[at] ?? "")) end = at + 1;
  }
  return end;
}

function shapeOf(text: string): string {
  return text.replace(/[\da-f-]{8,}|\d+/gi, "0");
}

/**
 * Orders errors so that a flood of one kind cannot crowd out another. The first of each kind comes before the second of
 * any; then the graver; then the nearer to the first or the last error. Warnings come after all that.
 */
function byImportance(errors: readonly LoggedError[], lines: readonly string[]): LoggedError[] {
  const seen = new Map<string, number>();
  const ranked = errors.map((error, at) => {
    const kind = String(
      shapeOf(lines[error.start] ?? "")
        .match(/(?<![^\s["])\p{L}{3,}(?![^\s\]:"])/gu)
        ?.slice(0, 3),
    );
    const turn = seen.get(kind) ?? 0;
    seen.set(kind, turn + 1);
    const isWarning = Number(error.severity === SEVERITIES.length - 1);
    return { error, isWarning, turn, depth: Math.min(at, errors.length - 1 - at) };
  });
  return ranked
    .sort(
      (one, other) =>
        one.isWarning - other.isWarning ||
        one.turn - other.turn ||
        one.error.severity - other.error.severity ||
        one.depth - other.depth,
    )
    .map(({ error }) => error);
}

function linesShowing({ start, end }: LineRange): number[] {
  const first = Math.max(0, start - LINES_BEFORE_ERROR);
  return Array.from({ length: end - first }, (_, offset) => first + offset).filter(
    (at) => at <= start + STACK_END_LINES || at >= end - STACK_END_LINES,
  );
}

function render(lines: readonly string[], kept: ReadonlySet<number>, errors: readonly LoggedError[]): string {
  const times = new Map(errors.map((error) => [error.start, error.times]));
  const shown: string[] = [];
  let next = 0;
  for (const at of [...[...kept].sort((one, other) => one - other), lines.length]) {
    if (at > next) shown.push(`[… lines ${next + 1}-${at} left out …]`);
    const repeats = (times.get(at) ?? 0) > 1 ? ` [${times.get(at)} like this in all]` : "";
    if (at < lines.length) shown.push(lines[at] + repeats);
    next = at + 1;
  }
  return shown.join("\n");
}
