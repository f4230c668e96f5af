import { beforeAll, describe, expect, it } from "vitest";
import { formatNumberLike } from "../../../src/agents/cpp-sdb/derive/format-literals.ts";
import { punctuateLike } from "../../../src/agents/cpp-sdb/recipe/name-punctuation.ts";
import {
  changed,
  DB,
  DESIGN,
  type Edits,
  exampleTicket,
  LIB,
  RC,
  replaceLast,
  smallLegacyRepo,
  textAfter,
  work,
} from "./bench.ts";

const STEEL = exampleTicket("steel");
let dir: string;
beforeAll(async () => {
  dir = await smallLegacyRepo();
});

async function written(path: string, edits?: Edits, ticket = STEEL) {
  const outcome = changed(await work(dir, ticket, { edits }));
  const text = await textAfter(dir, outcome, path);
  return { ...outcome, text, added: /^\w+ \w+::\w+_ORION_2026\([\s\S]*?^\}/m.exec(text)?.[0] ?? "" };
}

const FU = "\t\tSteel.S_Fu =";
const inNearest = (line: string): Edits => ({ [DB]: (text) => replaceLast(text, FU, `\t\t${line}\r\n${FU}`) });
const inAll = (line: (index: number) => string): Edits => ({
  [DB]: (text) => text.split(FU).reduce((all, part, index) => `${all}\t\t${line(index)}\r\n${FU}${part}`),
});

it("copies the nearest sibling function, with the constructor that fits each grade", async () => {
  const { added } = await written(DB);
  expect(added).toContain("\tstruct GRADE_ORION_2026\n");
  expect(added.match(/(?<=OR\w+\), ).*(?=\)\);)/g)).toEqual([
    "385.0, 240.0, 228.0",
    "455.0, 310.0, 298.0, 284.0, 284.0",
    "560.0, 420.0",
  ]);
  expect(added).not.toContain("NORDVIK");
});

it("writes a strict bound, an open end and a single band in the sibling's manner", async () => {
  const { added } = await written(DESIGN);
  expect(added).toContain("\t\tif (UnitParam.IsLT(dThkMax, 12.0)) { return adFy[EN_FY_THK_1]; }\n");
  expect(added).toContain("45.0)) { return adFy[EN_FY_THK_2]; }\n\t\treturn adFy[EN_FY_THK_3];\n");
  expect(added).toContain("\t\treturn UnitParam.IsLE(dThkMax, 30.0) ? adFy[EN_FY_THK_1] : dOutOfRange;\n");
});

it("follows a record that is filled by position, with the order of its fields from a header", async () => {
  const positional = (text: string) =>
    text.replace(
      /\t\tSteel.MatlName = (.*);\r\n.*Elast = (.*);\r\n.*Poisson = (.*);/g,
      "\t\tT_HEAD Head = { $3, $2, $1 };\r\n\t\tSteel.Head = Head;",
    );
  const header = (text: string) => `${text}struct T_HEAD { double Poisson, Elast; CString MatlName; };\r\n`;
  const { added } = await written(DB, { [DB]: positional, "src/wg_db/MatlDB.h": header });
  expect(added).toContain("T_HEAD Head = { 0.3, 207000.0, Grade.strLabel };");
});

describe("a value or call that belongs to a sibling", () => {
  it.each([
    ["a number", "Steel.Damping = 0.02;"],
    ["a text", 'Steel.Country = _T("NO");'],
    ["a constant", "Steel.Region = REGION_NORTH;"],
    ["a factor", "Steel.Elast *= 0.9;"],
    ["a call", "ApplyNordicAnnex(Steel);"],
    ["a remark", "// Table 3 of the northern edition"],
    ["a table of its own", "Steel.Annex = s_Annex_NORDVIK_1983;"],
  ])("is not copied: %s", async (_, line) => {
    const { added, open, alerts } = await written(DB, inNearest(line));
    expect(added).toContain("OR240), 385.0");
    expect([added.includes(line), open, alerts]).toEqual([false, undefined, []]);
  });

  it.each(["Steel", "&Steel", "Steel.Elast"])(
    "is reported if each sibling hands %s to another function",
    async (given) => {
      const { alerts } = await written(
        DB,
        inAll((index) => `ApplyAnnex${index}(${given});`),
      );
      expect(alerts).toEqual([expect.stringMatching(/^`list-function` calls `ApplyAnnex8`/)]);
    },
  );

  it("is kept, and listed, if every sibling has it", async () => {
    const { added, alerts } = await written(
      DB,
      inAll(() => "Steel.Damping = 0.02;"),
    );
    expect(added).toContain("Steel.Damping = 0.02;");
    expect(alerts).toEqual([expect.stringMatching(/^`list-function` keeps .*`Steel.Damping = 0.02;`/)]);
  });

  it.each<[string, Edits, string]>([
    ["a number that differs", inAll((index) => `Steel.Gamma = 1.${index};`), "`1.8`"],
    ["a constant that differs", inAll((index) => `Steel.Region = ${index % 2 ? "EAST" : "WEST"};`), "`WEST`"],
    [
      "a mass that does not follow the weight",
      { [DB]: (text) => text.replaceAll("Steel.Density / GetGravity(SrcUnit)", "7.86E-09") },
      "suits",
    ],
    ["a setter for a constant that differs", inAll((index) => `Steel.SetLand(LAND_${index});`), "`LAND_8`"],
    [
      "a helper of the file that scales a value",
      {
        [DB]: (text) =>
          text
            .replace("BOOL CMatlDB::GetSteelList_", "static void Scale(T_MATL_LIST_STEEL& s) { s.S_Fu /= 1.1; }\r\n$&")
            .replaceAll("\t\tConvertUnit(SrcUnit, UnitIndex, Steel);", "\t\tScale(Steel);\r\n$&"),
      },
      "no sibling can be followed",
    ],
    ["a class that depends on the grade", inAll(() => "if (Steel.Elast > 0 && n % 2) Steel.nClass = 2;"), "follow"],
    ["their own ratio in a second place", inAll(() => "Steel.Shear = Steel.Elast / (1 + 0.29);"), "second place"],
    ["undeclared units", { [DB]: (text) => text.replace(/(Elast = \d{3})(\d{3})\.0/g, "$1.$2") }, "outside the range"],
  ])("leaves the site open if all have %s", async (_, edits, reason) => {
    expect((await written(DB, edits)).open).toEqual([
      expect.stringMatching(new RegExp(`^\`list-function\`.*${reason}`)),
    ]);
  });
});

describe("a statement", () => {
  it("skips a sibling that serves two members, or has a mistake of its own", async () => {
    const edits: Edits = {
      [LIB]: (text) =>
        text
          .replace("== MATLCODE_STL_NORDVIK_1983)", "== MATLCODE_STL_NORDVIK_1983 || strMatlDB == MATLCODE_STL_WIRE_7)")
          .replace("MERIDIAN_1982) strMatlNa", "MERIDIAN_1982) strMatlDB"),
    };
    const { text } = await written(LIB, edits);
    expect(text).toContain(
      '\telse if (strMatlDB == MATLCODE_STL_ORION_2026) strMatlNa = _T("OR310-2");\n\telse return',
    );
  });

  it.each<[string, string, Edits]>([
    [
      "an earlier test would catch the new name",
      "fy-call",
      {
        [DESIGN]: (text) =>
          text.replace(
            "\tif (strMatlCode == MATLCODE_STL_ARDEN_1981)",
            '\tif (strMatlCode.Left(2) == _T("OR")) return Get_Other(dThkMax);\r\n$&',
          ),
      },
    ],
    [
      "the strings stand in a second table",
      "resource-strings",
      { [RC]: (text) => `${text}\r\n${text.slice(text.indexOf("STRINGTABLE"))}` },
    ],
  ])("is left open where %s", async (_, site, edits) => {
    expect((await written(DB, edits)).open).toEqual([expect.stringMatching(new RegExp(`^\`${site}\``))]);
  });

  it("joins the chain where the only sibling is its first arm", async () => {
    const { text } = await written(LIB, {
      [LIB]: (all) => all.replace(/\telse if \(strMatlDB == MATLCODE_STL.*\r\n/g, ""),
    });
    expect(text).toContain("\telse if (strMatlDB == MATLCODE_STL_ORION_2026)");
  });

  it("names a default outside ASCII by its resource", async () => {
    const { text } = await written(LIB, undefined, STEEL.replaceAll("OR310-2", "OR310é"));
    expect(text).toContain("ORION_2026) strMatlNa = _LS(IDS_DB_MATLDB_ORION_2026_OR310e);");
  });

  it("is left open where a table's count would hide it", async () => {
    const table = (text: string) =>
      text.replace(/(\tif \(strStlMatlCode == \w+\) return \d+;\r\n)+/, (chain) => {
        const rows = chain.replace(/\tif \(strStlMatlCode == (\w+)\) return (\d+);/g, "\t\t{ $1, $2 },");
        return `\tstruct { const char* psz; int n; } a[] = {\r\n${rows}\t};\r\n\tfor (int i = 0; i < 8; i++) if (strStlMatlCode == a[i].psz) return a[i].n;\r\n`;
      });
    expect((await written(DESIGN, { [DESIGN]: table })).open).toEqual([
      expect.stringMatching(/^`band-count`.*would use a new entry/),
    ]);
  });
});

it.each([
  ["410.0", 385, "385.0"],
  ["410.", 385, "385."],
  ["410", 344.7378647, "344.7378647"],
  ["0.30", 0.3, "0.30"],
  ["0.285", 0.3, "0.3"],
  ["0.000012", 1.15e-7, "0.000000115"],
  ["2.05E+05", 199947.96, "1.9994796E+05"],
  ["1.2e-5", 1e-5, "1.0e-5"],
  ["16.0f", 3.9, "3.9f"],
  ["0x7530", 30001, "0x7531"],
])("spells a number beside %s", (example, value, expected) => {
  expect(formatNumberLike(example, value)).toBe(expected);
});

it.each([
  ["QP 16_2031 (L.C4)", ["QP16.2019t.C2", "RS08"], "QP16.2031(L.C4)"],
  ["QP_16_2031_L_C4", ["QP16_2019_TC2", "RS08"], "QP16_2031_LC4"],
  ["RS 2030", ["RS08", "AB-12", "CD-13", "EF-14"], "RS2030"],
  ["NEW 2030", ["RS08", "AB-12", "CD-13", "EF-14"], "NEW-2030"],
  ["NEW 2030", ["RS08", "AB-12"], "NEW 2030"],
  ["AB 100.2:2030", ["AB-12", "CD-13"], "AB 100.2:2030"],
])("spells the name %s beside %j", (name, examples, expected) => {
  expect(punctuateLike(name, examples)).toBe(expected);
});
