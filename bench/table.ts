import { availableParallelism, cpus, loadavg } from "node:os";

/** A figure beside what it is held against. A row with no limit is there for the record. */
export interface Row {
  readonly name: string;
  readonly unit: "s" | "ms" | "MB" | "KB" | "requests" | "a second" | "a minute" | "tickets";
  readonly value: number;
  readonly against?: number;
  /** The limits are of the ratio or, where there is nothing to hold it against, of the value. */
  readonly most?: number;
  readonly least?: number;
}

export function printTable(title: string, measured: string, rows: readonly Row[]): void {
  console.log(`\n| ${title} | ${measured} | Against | Ratio | Target | |\n|---|---|---|---|---|---|`);
  for (const { name, unit, value, against, most, least } of rows) {
    const amount = (number: number): string => `${number.toFixed({ s: 2, ms: 1 }[unit as string] ?? 0)} ${unit}`;
    const ratio = (number: number): string => number.toPrecision(2 + Number(number >= 1));
    const figure = value / (against ?? 1);
    const compared = against === undefined ? ["", ""] : [amount(against), ratio(figure)];
    const shown = against === undefined ? amount : ratio;
    const verdict = (target: string, isMet: boolean): string[] => [target, isMet ? "met" : "MISSED"];
    let judged = ["", ""];
    if (most !== undefined) judged = verdict(`≤ ${shown(most)}`, figure <= most);
    if (least !== undefined) judged = verdict(`≥ ${shown(least)}`, figure >= least);
    console.log(`| ${[name, amount(value), ...compared, ...judged].join(" | ")} |`);
  }
}

export function printMachine(): void {
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}`;
  console.log(`\n${machine}, load ${loadavg()[0]?.toFixed(1)}.`);
}

/** `share` is between 0 and 1. */
export function quantile(values: readonly number[], share: number): number {
  return values.toSorted((one, other) => one - other)[Math.floor(values.length * share)] ?? Number.NaN;
}
