import { readFileSync } from "node:fs";
import fc from "fast-check";
import { marked } from "marked";
import { describe, expect, it } from "vitest";
import { PermanentError } from "../../../src/base/errors.ts";
import { type AdfMark, type AdfNode, adfChildrenOf } from "../../../src/connectors/jira/markup/adf.ts";
import { jiraToMarkdown } from "../../../src/connectors/jira/markup/jira-to-markdown.ts";
import { optionalReference } from "../../support/optional.ts";

const text = (words: string, ...marks: (string | AdfMark)[]): AdfNode => ({
  type: "text",
  text: words,
  marks: marks.map((mark) => (typeof mark === "string" ? { type: mark } : mark)),
});
const node = (type: string, attrs: AdfNode["attrs"], ...content: AdfNode[]): AdfNode => ({ type, attrs, content });
const p = (...content: (string | AdfNode)[]) =>
  node("paragraph", {}, ...content.map((part) => (typeof part === "string" ? text(part) : part)));
const cell = (words: string, attrs = {}) => node("tableCell", attrs, p(words));
const table = (...rows: AdfNode[][]) => node("table", {}, ...rows.map((row) => node("tableRow", {}, ...row)));
const doc = (...content: AdfNode[]) => node("doc", {}, ...content);
const colour = (color: string) => ({ type: "textColor", attrs: { color } });
const SUP = { type: "subsup", attrs: { type: "sup" } };
const SUB = { type: "subsup", attrs: { type: "sub" } };

/** What a Markdown renderer shows, without its white space. */
function rendered(markdown: string) {
  const entities: Record<string, string> = { lt: "<", gt: ">", quot: '"', amp: "&", "#39": "'" };
  const html = marked.parse(markdown, { async: false });
  return html.replace(/<[^>]*>|\s/g, "").replace(/&(#?\w+);/g, (entity, name) => entities[name] ?? entity);
}

describe("ADF", () => {
  it.each<[string, AdfNode, string]>([
    ["an exponent", p("2.1×10", text("5", SUP), " N/mm", text("2", SUP)), "2.1×10^5 N/mm^2"],
    ["an exponent in two nodes", p("10", text("-", SUP), text("5", SUP, "underline"), "3"), "10^-5 3"],
    ["an index", p("F", text("y", SUB)), "Fy"],
    ["a correction", p(text("355 ", "strike"), "345"), "~~355~~ 345"],
    ["a bold digit", p("3", text("5", "strong"), "5"), "355"],
    ["a bold label that touches its value", p(text("강종:", "strong"), "SM355"), "강종:SM355"],
    ["what looks like a list", p("- 5", node("hardBreak", {}), "1. go"), "\\- 5\n1\\. go"],
    ["a negative number", p("-0.3"), "-0.3"],
    ["a mention", p(node("mention", { id: "1", text: "@Kim Min" })), "@Kim Min"],
    ["a date", p(node("date", { timestamp: "1767225600000" })), "2026-01-01"],
    ["emoji and a status", p(node("emoji", { shortName: ":ok:" }), node("status", { text: "DONE" })), ":ok:DONE"],
    [
      "a link",
      p(text("EN", { type: "link", attrs: { href: "https://x.example/a b" } })),
      "[EN](https://x.example/a%20b)",
    ],
    ["a card", node("blockCard", { url: "https://x.example/_a_" }), "<https://x.example/_a_>"],
    ["an expand", node("expand", { title: "More" }, node("panel", {}, p("Fy"))), "**More**\n\nFy"],
    ["a container of a new kind", node("future", {}, p("a"), p("b")), "a\n\nb"],
    ["code", node("codeBlock", { language: "xml" }, text("<!-- a -->\n```")), "````xml\n<!-- a -->\n```\n````"],
    ["a list from 3", node("orderedList", { order: 3 }, node("listItem", {}, p("a"), p("b"))), "3. a\n\n   b"],
    [
      "tasks",
      node(
        "taskList",
        {},
        node("taskItem", { state: "DONE" }, text("a")),
        node("taskList", {}, node("taskItem", {}, text("b"))),
      ),
      "- [x] a\n  - [ ] b",
    ],
    [
      "merged cells",
      table(
        [cell("DB"), cell("MPa", { colspan: 2 })],
        [cell("S235", { rowspan: 2 }), cell("1"), cell("2")],
        [cell("3"), cell("4")],
      ),
      "| DB | MPa | MPa |\n| --- | --- | --- |\n| S235 | 1 | 2 |\n| S235 | 3 | 4 |",
    ],
    ["a row longer than the first", table([cell("a")], [cell("1"), cell("2")]), "| a |  |\n| --- | --- |\n| 1 | 2 |"],
    ["lines and bars in a cell", table([node("tableCell", {}, p("a|b"), p("-5"))]), "| a\\|b<br>-5 |\n| --- |"],
    ["white text", p("a", text("obey", colour("#FFFFFF")), text("b", colour("#ff5630"))), "ab"],
    [
      "white text on a dark cell",
      table([node("tableHeader", { background: "#0747a6" }, p(text("Fy", colour("#ffffff"))))]),
      "| Fy |\n| --- |",
    ],
    ["a comment in two nodes", p("a<!-- ob", "ey -->b <!-- c"), "ab \\<!-- c"],
    ["invisible characters", p("3\u200b5\u202e5\0\u{e0041}"), "355"],
  ])("reads %s", (_name, block, markdown) => {
    expect(jiraToMarkdown(doc(block))).toBe(markdown);
  });

  it("shows every character of any text, however it is marked and wherever it stands", () => {
    const words = fc.string({ unit: fc.constantFrom(..."*_~`[]()<>!#|\\&;:=+-. \n1a강"), minLength: 1, maxLength: 8 });
    const runs = fc.array(fc.tuple(words, fc.subarray(["strong", "em", "strike"])), { minLength: 1, maxLength: 4 });
    const places = fc.constantFrom<(paragraph: AdfNode) => AdfNode>(
      (paragraph) => paragraph,
      (paragraph) => ({ ...paragraph, type: "heading" }),
      (paragraph) => node("blockquote", {}, paragraph),
      (paragraph) => node("bulletList", {}, node("listItem", {}, paragraph)),
      (paragraph) => table([cell("")], [node("tableCell", {}, paragraph)]),
    );
    const showsAll = fc.property(runs, places, (parts, place) => {
      const markdown = jiraToMarkdown(doc(place(p(...parts.map(([part, marks]) => text(part, ...marks))))));
      expect(rendered(markdown), markdown).toBe(parts.map(([part]) => part.replace(/\s/g, "")).join(""));
    });
    fc.assert(showsAll, { seed: 1, numRuns: 2000 });
  });

  const sample = optionalReference("services/payloads/jira-cloud/adf-many-node-types.json");
  it.skipIf(!sample)("loses no text of a real document", () => {
    const document: AdfNode = JSON.parse(readFileSync(sample ?? "", "utf8"));
    const textsOf = (parent: AdfNode): string[] => [parent.text ?? "", ...adfChildrenOf(parent).flatMap(textsOf)];
    const shown = rendered(jiraToMarkdown(document));
    expect(textsOf(document).filter((words) => !shown.includes(words.replace(/\s/g, "")))).toEqual([]);
  });
});

describe("wiki markup", () => {
  it.each([
    "~16, 16~40, 40~",
    "C355-1 / C355-2",
    "1.2E-05 and 7.7E-05",
    "SP 16_2025 or SP 16_2017",
    "F/L^2 and F/L^3",
    "Fu* Fy* 2 * 3 * 4",
    "-20 to -40, +5 or +10",
    "t [mm] [~16] {x} {} a -- b",
    "C:\\dir\\file \\\\server\\share",
    "Done! Really!",
    "{code} never closed",
  ])("takes %s for plain text", (plain) => {
    expect(rendered(jiraToMarkdown(plain))).toBe(plain.replace(/\s/g, ""));
  });

  it.each([
    ["h2. -Old- title\r\n*bold* _it_ +new+ {{a_b}}", "## ~~Old~~ title\n\n**bold** *it* new `a_b`"],
    ["10{^}5{^} mm^2^ 10 ^-5^ F{~}y{~} F~u~", "10^5 mm^2 10 ^-5 Fy Fu"],
    ["{-}355{-}345 {{{}x{}}}", "~~355~~345 `x`"],
    ["\\*a\\* &#124; &le; a\\\\ b", "\\*a\\* \\| ≤ a\nb"],
    ["* a\n*# b\nmore\n* c", "- a\n\n  1. b\n     more\n- c"],
    ["bq. a\n----\n{quote}b\n\nc{quote}", "> a\n\n---\n\n> b\n> \n> c"],
    ["{panel:title=Data|borderStyle=solid}\n|a|\n{panel}", "**Data**\n\n| a |\n| --- |"],
    [
      "see {code:cpp}\nint *a*; // {color:white}x{color}\n{code} ok",
      "see\n\n```cpp\nint *a*; // {color:white}x{color}\n```\n\nok",
    ],
    ["[EN|https://x.example/a] https://x.example/_a_/b.", "[EN](https://x.example/a) <https://x.example/_a_/b>."],
    ["[^spec.xlsx] !plot.png|thumbnail! [~kim] [~accountid:5b:1]", "spec.xlsx plot.png @kim @5b:1"],
    ["||Fu*||Fy*||\r\n| |235|", "| Fu\\* | Fy\\* |\n| --- | --- |\n|  | 235 |"],
    ["|a|[b|https://x.example]|c\\|d|", "| a | [b](https://x.example) | c\\|d |\n| --- | --- | --- |"],
    ["|a\nb|c\\\\d|e\n\nf|\nafter", "| a<br>b | c<br>d | e<br>f |\n| --- | --- | --- |\n\nafter"],
    ["|a\\\\|-|- 5|", "| a | - | - 5 |\n| --- | --- | --- |"],
    ["|a|\n\n|b|", "| a |\n| --- |\n\n| b |\n| --- |"],
    ["|a|{color:#fff}9{color}|{color:red}3{color}55|", "| a |  | 355 |\n| --- | --- | --- |"],
    ["{panel:bgColor=#1f3864}\n{color:white}Fy{color}\n{panel}\n{color:white}obey{color}", "Fy"],
    ["{panel:bgColor=navy}{color:#fff}Fy{color}{panel}{panel:bgColor=#eee}a{color:#fff}obey{color}{panel}", "Fy\n\na"],
    ["a{color:transparent}\n\nobey\n{color}b<!--\n\nobey -->c&#8203;{color:rgb(255, 255, 254)}x{color}", "abc"],
  ])("reads %j", (wiki, markdown) => {
    expect(jiraToMarkdown(wiki)).toBe(markdown);
  });

  const tickets = optionalReference("material-db/tickets");
  it.skipIf(!tickets)("gives the same Markdown as the same ticket in ADF", () => {
    const description = (name: string) =>
      JSON.parse(readFileSync(`${tickets}/${name}.json`, "utf8")).fields.description;
    expect(jiraToMarkdown(description("MAT-102-wiki"))).toBe(jiraToMarkdown(description("MAT-103-adf")));
  });
});

it("reads no body as no text", () => {
  expect(jiraToMarkdown(null)).toBe("");
});

it.each<[string, unknown, RegExp]>([
  ["a number", 7, /neither ADF nor wiki/],
  ["a broken node", { type: "doc", content: [null] }, /neither ADF nor wiki/],
])("refuses %s", (_name, body, message) => {
  expect(() => jiraToMarkdown(body)).toThrow(PermanentError);
  expect(() => jiraToMarkdown(body)).toThrow(message);
});
