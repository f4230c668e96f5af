import { type Catalogue, stringId } from "./catalogue.ts";

interface Entry {
  readonly id: string;
  readonly text: string;
}

export function resourceHeader(catalogue: Catalogue): string[] {
  const { steel, concrete } = entriesOf(catalogue);
  const defines = (entries: Entry[], first: number): string[] =>
    entries.map(({ id }, index) => `#define ${id.padEnd(47)} ${first + index}`);
  return ["// 콘크리트 등급 이름", ...defines(concrete, 3000), "", "// 강재 등급 이름", ...defines(steel, 12000)];
}

export function resourceScript(catalogue: Catalogue): string[] {
  const { steel, concrete } = entriesOf(catalogue);
  const table = (entries: Entry[]): string[] => [
    "",
    "STRINGTABLE",
    "BEGIN",
    ...entries.map(({ id, text }) => `    ${id.padEnd(47)} "${text}"`),
    "END",
  ];
  return ["// 화면에 보이는 등급 이름", '#include "resource.h"', ...table(concrete), ...table(steel)];
}

function entriesOf({ steels, concretes }: Catalogue): { steel: Entry[]; concrete: Entry[] } {
  const entries = (series: "MATLDB" | "CONCDB", standards: Catalogue["steels" | "concretes"]): Entry[] =>
    standards.flatMap(({ key, grades }) => grades.map(({ name }) => ({ id: stringId(series, key, name), text: name })));
  return { steel: entries("MATLDB", steels), concrete: entries("CONCDB", concretes) };
}
