import { beforeAll, describe, expect, it } from "vitest";
import { parseSdbMemo } from "../../../src/agents/cpp-sdb/memo.ts";
import type { ChangedOutcome } from "../../../src/domain/expert.ts";
import { translatorIn } from "../../../src/domain/language.ts";
import { describeDeviation } from "../../../src/jobs/changes/change-report.ts";
import { withLocalRepository } from "../../../src/workspace/git/local.ts";
import {
  changed,
  DB,
  DESIGN,
  type Edits,
  edited,
  exampleTicket,
  expert,
  LIB,
  replaceLast,
  smallLegacyRepo,
  verified,
  work,
} from "./bench.ts";

let dir: string;
let whole: ChangedOutcome;
beforeAll(async () => {
  dir = await smallLegacyRepo("tables");
  whole = changed(await work(dir, exampleTicket("steel")));
});

const swap = (old: string, fresh: string) => (text: string) => replaceLast(text, old, fresh);

/** Verifies the whole change as if a person had written `site`. `house` edits the base too, and may hide the site. */
async function verdictOn(site: string, edits: Edits, house?: (text: string) => string) {
  const memo = parseSdbMemo(whole.memo);
  const requests = memo.requests.map((request) => ({
    ...request,
    open: [{ site, wasFound: !house, line: "open" }],
    code: {},
  }));
  const styled: Edits = house ? { "*": house } : {};
  const verdict = await withLocalRepository(dir, async (repository) =>
    expert.verify?.(
      { ...memo, requests },
      {
        base: edited(repository.snapshot(whole.change.base), styled),
        revised: edited(edited(repository.snapshot(await repository.treeOf(whole.change)), edits), styled),
      },
    ),
  );
  expect(verdict?.problems).toEqual([]);
  const said = verdict?.deviations.map(({ subject, inCode, inTicket = "" }) => `${subject}: ${inCode} ${inTicket}`);
  return [...(verdict?.open ?? []), ...(said ?? [])].map((line) => line.trim());
}

describe("a site that the recipe never found", () => {
  const UNFOUND = expect.stringContaining("the recipe does not find this site");

  it.each<[string, string, Edits, unknown[]]>([
    ["is said to be unchecked", "band-count", {}, [UNFOUND]],
    [
      "has a wrong digit",
      "band-count",
      { [DESIGN]: swap("ORION_2026) return 3", "ORION_2026) return 8") },
      ["Largest number of bands: 8 3", expect.stringContaining("it has 8, which the ticket does not give")],
    ],
    [
      "is only named in a comment",
      "band-count",
      { [DESIGN]: swap("if (strStlMatlCode == MATLCODE_STL_ORION_2026) return 3", "// MATLCODE_STL_ORION_2026") },
      ["open"],
    ],
    [
      "has another grade",
      "default-grade",
      { [LIB]: swap("ORION_2026_OR310_2", "ORION_2026_OR420") },
      ["Default grade: OR420 OR310-2", UNFOUND],
    ],
  ])("%s", async (_, site, edits, said) => {
    const one = site === "band-count" ? "GetChkKindStlMatl" : "GetDefaultStlMatl";
    expect(await verdictOn(site, edits, (text) => text.replaceAll(one, "Renamed"))).toEqual(said);
  });
});

describe("a function that a person wrote", () => {
  const CONVERT = "ConvertUnit(SrcUnit, UnitIndex, Steel);";

  it.each([
    ["hands its record to a helper by a pointer", `Reduce(&Steel); ${CONVERT}`, "it calls Reduce, ConvertUnit, which"],
    ["hands one value to a helper", `Reduce(Steel.S_Fu); ${CONVERT}`, "it calls Reduce, ConvertUnit, which"],
    ["calls what no sibling does", `ApplyAnnex(); ${CONVERT}`, "it calls ApplyAnnex, ConvertUnit, which"],
    ["leaves out a call", "", "it does not call ConvertUnit"],
    ["has a number of its own", `Steel.Damping = 0.05; ${CONVERT}`, "it has 0.05, which the ticket does not give"],
  ])("is shown if it %s", async (_, code, said) => {
    expect(await verdictOn("list-function", { [DB]: swap(CONVERT, code) })).toEqual([expect.stringContaining(said)]);
  });

  it("is said to be unchecked if neither it nor its sibling can be run, and must still have every value", async () => {
    const house = (text: string) => text.replaceAll("Steel.MatlName = Matl.csName", "Steel.SetName(Matl.csName)");
    expect(await verdictOn("list-function", { [DB]: swap("560.0", "565.0") }, house)).toEqual([
      "Fu of OR420: not found 560",
      expect.stringMatching(/the places of .*Fu, Fy.* cannot be read back.*it has .*565.0/),
    ]);
  });
});

it("names a helper that could change a corrected value, whether it was there or is added later", async () => {
  const reduce = swap("\t\tConvertUnit(", "\t\tReduce(&Steel);\r\n\t\tConvertUnit(");
  const ticket = "# Correct NORDVIK 1983\n\nEs should be 199000 for all grades";
  const { alerts } = changed(await work(dir, ticket, { edits: { [DB]: reduce } }));
  expect(alerts).toEqual([expect.stringContaining("calls `Reduce`")]);
  const { deviations = [] } = await verified(dir, changed(await work(dir, ticket)), { [DB]: reduce });
  expect(deviations.map((each) => describeDeviation(translatorIn("en"), each))).toEqual([
    expect.stringMatching(/^\*\*Check by eye:\*\* list-function in `.*`: it calls Reduce/),
  ]);
});
