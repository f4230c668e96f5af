import type { Role } from "../roles.ts";

const TESTS = "(?:unit ?)?tests?|test coverage";
const DOCUMENTS = "docs?|documentation|readme|changelog|manual|tutorial";
const VERBS = "add|write|update|improve|correct|clarify|extend|missing|outdated|flaky|typos? in";

/** As in "Add unit tests for…", "docs: …" or "[Test] …". A fault that only shows in tests or documents is not meant. */
function askingFor(nouns: string, more: string): RegExp {
  const request = String.raw`\b(?:${VERBS})\s+(?:(?!(?:for|to|of|in|when|with|support)\b)\S+\s+){0,2}(?:${nouns})\b`;
  return new RegExp(String.raw`^\W?(?:${nouns})(?:\([^)]*\))?[:\]]|${request}|${more}`, "i");
}

const REQUESTS: readonly (readonly [Role, RegExp])[] = [
  ["test", askingFor(TESTS, String.raw`\btests? (?:is|are) flaky|테스트(?: 코드| 케이스)?[를을]? ?(?:추가|작성|보완)`)],
  [
    "document",
    askingFor(
      DOCUMENTS,
      "^document (?:the|how|that)\\b|\\breadme\\b|문서화|(?:문서|매뉴얼)[를을]? ?(?:작성|보완|업데이트)",
    ),
  ],
];

const OTHER_ROLE = 0.5;
/** Tests are written, and documents corrected, with the source at hand. */
const SOURCE_IN_SECOND_PLACE = 0.6;

/** What each kind of file's score is multiplied by. Sources come first, unless the title asks for something else. */
export function roleFactors(title: string): (role: Role) => number {
  const asked = REQUESTS.filter(([, request]) => request.test(title)).map(([role]) => role);
  const isAlsoCode = asked.length === 0 || /\b(?:and|&) (?:add|write|update)\b/i.test(title);
  return (role) => {
    if (role === "source") return isAlsoCode ? 1 : SOURCE_IN_SECOND_PLACE;
    return asked.includes(role) ? 1 : OTHER_ROLE;
  };
}
