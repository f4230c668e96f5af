import { type Catalogue, type Standard, type Steel, stringId } from "./catalogue.ts";
import { classHeader, fillerDeclarations, fillerFunctions, includes } from "./filler.ts";

const DEFAULT_PARAMETERS = "const CString& strMatlDB, OUT CString& strMatlNa";
const FY_PARAMETERS = "const CString& strMatlNa, double dThkMax, T_FY_UNITPARAM& UnitParam, double adFy[EN_FY_THK_NUM]";
const LIBRARY_CURVES = 120;
const DESIGN_CURVES = 40;

export function libraryHeader({ scale }: Catalogue): string[] {
  return classHeader("CDBLib", [
    `\tBOOL GetDefaultStlMatl(${DEFAULT_PARAMETERS});`,
    `\tBOOL GetDefaultConMatl(${DEFAULT_PARAMETERS});`,
    "",
    ...fillerDeclarations(LIBRARY_CURVES * scale),
  ]);
}

export function librarySource({ steels, concretes, scale }: Catalogue): string[] {
  return [
    ...includes("DBLib.h"),
    ...fillerFunctions("CDBLib", LIBRARY_CURVES * scale),
    ...defaults("GetDefaultStlMatl", "MATLCODE_STL_", "MATLDB", steels),
    "",
    ...defaults("GetDefaultConMatl", "MATLCODE_CON_", "CONCDB", concretes),
  ];
}

function defaults(
  name: string,
  prefix: string,
  series: "MATLDB" | "CONCDB",
  standards: readonly Standard<{ name: string }>[],
): string[] {
  const branches = standards.map(({ key, grades }, index) => {
    const id = stringId(series, key, grades[index % 3]?.name ?? "");
    return `\t${index > 0 ? "else if" : "if"} (strMatlDB == ${prefix}${key}) strMatlNa = _LS(${id});`;
  });
  return [
    "// 새 모델에서 처음 선택되는 등급",
    `BOOL CDBLib::${name}(${DEFAULT_PARAMETERS})`,
    "{",
    ...branches,
    "\telse return FALSE;",
    "\treturn !strMatlNa.IsEmpty();",
    "}",
  ];
}

export function designHeader({ steels, scale }: Catalogue): string[] {
  return classHeader("CDgnDataCtrl", [
    "\tint GetChkKindStlMatl(const CString& strStlMatlCode);",
    `\tdouble Get_FyByThick_Code(const CString& strMatlCode, ${FY_PARAMETERS});`,
    "",
    "protected:",
    ...fillerDeclarations(DESIGN_CURVES * scale),
    "",
    ...steels.map(({ key }) => `\tdouble Get_FyByThick_${key}(${FY_PARAMETERS});`),
  ]);
}

export function designSource({ steels, scale }: Catalogue): string[] {
  const mostBands = ({ grades }: Steel): number => Math.max(...grades.map((grade) => grade.bands.length));
  return [
    ...includes("DgnDataCtrl.h"),
    ...fillerFunctions("CDgnDataCtrl", DESIGN_CURVES * scale),
    "// 두께 구간이 가장 많은 강종의 구간 수",
    "int CDgnDataCtrl::GetChkKindStlMatl(const CString& strStlMatlCode)",
    "{",
    ...steels.map((steel) => `\tif (strStlMatlCode == MATLCODE_STL_${steel.key}) return ${mostBands(steel)};`),
    "\treturn 0;",
    "}",
    "",
    `double CDgnDataCtrl::Get_FyByThick_Code(const CString& strMatlCode, ${FY_PARAMETERS})`,
    "{",
    ...steels.map(
      ({ key }) =>
        `\tif (strMatlCode == MATLCODE_STL_${key}) return Get_FyByThick_${key}(strMatlNa, dThkMax, UnitParam, adFy);`,
    ),
    "\tASSERT(0);",
    "\treturn UnitParam.GetCurZeroStress();",
    "}",
    ...steels.flatMap(strengthByThickness),
  ];
}

function strengthByThickness({ key, grades }: Steel): string[] {
  const blocks = grades.flatMap(({ name, bands }) => {
    const tests = bands.map(({ upTo, inclusive }, index) => {
      const test = upTo === null ? "" : `if (UnitParam.${inclusive ? "IsLE" : "IsLT"}(dThkMax, ${upTo.toFixed(1)})) `;
      return `\t\t${test}return adFy[EN_FY_THK_${index + 1}];`;
    });
    const beyond = bands.at(-1)?.upTo === null ? [] : ["\t\treturn UnitParam.GetCurZeroStress();"];
    return [`\tif (strMatlNa == _LS(${stringId("MATLDB", key, name)}))`, "\t{", ...tests, ...beyond, "\t}"];
  });
  return [
    "",
    `double CDgnDataCtrl::Get_FyByThick_${key}(${FY_PARAMETERS})`,
    "{",
    ...blocks,
    "\tASSERT(0);",
    "\treturn UnitParam.GetCurZeroStress();",
    "}",
  ];
}
