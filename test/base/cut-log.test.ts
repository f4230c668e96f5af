import { describe, expect, it } from "vitest";
import { cutLog } from "../../src/base/cut-log.ts";

const repeat = (count: number, line: (at: number) => string) => Array.from({ length: count }, (_, at) => line(at));
const noise = repeat(1000, (at) => `12:00:${at} INFO request ${at} served, 0 errors`);
const word = (at: number) => at.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[Number(digit)] ?? "");

describe("cutLog", () => {
  it("leaves a short log alone", () => {
    expect(cutLog("one\ntwo\n", 100)).toBe("one\ntwo\n");
  });

  it.each([
    ["Python", ["Traceback (most recent call last):", '  File "a.py", line 3, in f', "    g()", "KeyError: 'x'"]],
    ["Java", ["java.lang.NullPointerException", "\tat a.B.c(B.java:3)", "Caused by: a.Odd", "\tat a.D.e(D.java:9)"]],
    ["Go", ["panic: index out of range", "", "goroutine 1 [running]:", "main.f()", "\t/src/f.go:12 +0x1d"]],
    ["time stamps", ["12:01 TypeError: x is null", "12:01     at f (a.js:1:2)", "12:01     at g (b.js:3:4)"]],
    ["a compiler", ["a.cpp:3:5: error: no member 'b'", "    3 | a.b();", "      |   ^"]],
    ["Korean", ["단면 계산 중 오류 발생: 두께 0"]],
  ])("keeps an error from the middle whole: %s", (_, error) => {
    const cut = cutLog(["version 1.2", ...noise, "opening b.dat", ...error, ...noise, "bye"].join("\n"), 3000);
    expect(cut).toContain(["opening b.dat", ...error].join("\n"));
    expect(cut).toMatch(/^version 1\.2\n.*\nbye$/s);
    expect(cut.length).toBeLessThan(1500);
  });

  it("shows a repeated error once, with its count", () => {
    const flood = repeat(500, (at) => `ERROR timeout after ${at} ms`);
    expect(cutLog([...noise, ...flood, ...noise].join("\n"), 3000).match(/ERROR.*/g)).toEqual([
      "ERROR timeout after 0 ms [500 like this in all]",
    ]);
  });

  it("finds the one odd error in a flood of errors that all differ", () => {
    const flood = repeat(2000, (at) => `ERROR unknown user ${word(at)}`).toSpliced(900, 0, "ERROR disk is full");
    const cut = cutLog(flood.join("\n"), 3000);
    expect(cut).toContain("ERROR disk is full");
    expect(cut).not.toContain("characters left out");
  });

  it("keeps both ends of a deep stack", () => {
    const stack = ["Traceback:", ...repeat(300, (at) => `  File "m${at}.py"`), "RecursionError"];
    expect(cutLog([...noise, ...stack, ...noise].join("\n"), 3000)).toMatch(/m0\.py.*m299\.py"\nRecursionError/s);
  });

  it("numbers the lines that it leaves out", () => {
    const cut = cutLog(repeat(1000, (at) => `line ${at + 1}`).join("\n"), 500);
    const [before, first, last, after] = /(\d+)\n\[… lines (\d+)-(\d+) .*\nline (\d+)/.exec(cut)?.slice(1) ?? [];
    expect([Number(first) - Number(before), Number(after) - Number(last)]).toEqual([1, 1]);
  });

  it.each([20, 200, 3000])("stays within %i characters on one endless line", (limit) => {
    expect(cutLog("error ".repeat(50_000), limit).length).toBeLessThanOrEqual(limit);
  });
});

it("keeps a message of several lines that stands between an error and its stack", () => {
  const noise = "INFO loaded a file\n".repeat(500);
  const error = "ERROR could not load:\n[a]\nb = 1\n[c]\nd = 2\n[e]\nf = 3\nTraceback (most recent call last):\n";
  expect(cutLog(noise + error + noise, 2000)).toContain(error);
});
