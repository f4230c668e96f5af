import { count } from "./catalogue.ts";

const REMARKS = [
  "보간 구간 밖은 끝값 사용",
  "햏자 검토 요청 반영",
  "해석 엔진과 값 맞춤 (괄호 { 조심)",
  "옛 모델 파일 읽기용",
  "온도 보정은 호출하는 쪽에서",
];

/** The unrelated code that makes old files long. */
export function fillerFunctions(owner: string, functions: number): string[] {
  return count(functions).flatMap((index) => {
    const points = count(24 + (index % 13)).map((at) => `\t\t${(1 + ((index * 31 + at * 17) % 97) / 100).toFixed(2)},`);
    const guard =
      index % 50 === 3
        ? ["#ifdef _BRIDGE", "\tif (nStep < 1) {", "#else", "\tif (nStep < 0) {", "#endif"]
        : ["\tif (nStep < 0) {"];
    return [
      `// ${REMARKS[index % REMARKS.length]}`,
      `double ${owner}::LookupCurve${index}(int nStep) const`,
      "{",
      "\tstatic const double adPoint[] =",
      "\t{",
      ...points,
      "\t};",
      ...guard,
      "\t\treturn adPoint[0];",
      "\t}",
      `\treturn adPoint[nStep < ${points.length} ? nStep : ${points.length - 1}];`,
      "}",
      "",
    ];
  });
}

export function fillerDeclarations(functions: number): string[] {
  return count(functions).map((index) => `\tdouble LookupCurve${index}(int nStep) const;`);
}

export function classHeader(name: string, members: readonly string[]): string[] {
  return [
    `// ${name} 선언`,
    "#pragma once",
    '#include "DBCodeDef.h"',
    "",
    `class AFX_EXT_CLASS ${name} : public CObject`,
    "{",
    "public:",
    ...members,
    "",
    "\tDECLARE_MESSAGE_MAP()",
    "};",
  ];
}

export function includes(header: string): string[] {
  return ['#include "stdafx.h"', `#include "${header}"`, ""];
}
