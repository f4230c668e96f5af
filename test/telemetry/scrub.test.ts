import fc from "fast-check";
import { expect, it } from "vitest";
import { secretsIn } from "../../src/cli/settings/secrets.ts";
import { scrubber } from "../../src/telemetry/scrub.ts";

const SECRET = 'p@ss/"word"+\\비밀';

it.each([
  [`${SECRET} and ${SECRET}`, "[secret] and [secret]"],
  [JSON.stringify({ key: SECRET }), '{"key":"[secret]"}'],
  [`https://bot:${encodeURIComponent(SECRET)}@host/`, "https://bot:[secret]@host/"],
])("blanks a secret in %s", (text, clean) => expect(scrubber([SECRET])(text)).toBe(clean));

it("blanks a secret inside base64, wherever it starts", () => {
  fc.assert(
    fc.property(fc.string(), fc.string({ minLength: 12 }), fc.string(), (before, secret, after) => {
      expect(scrubber([secret])(btoa(before + secret + after))).toContain("[secret]");
    }),
  );
});

it("leaves nothing of a secret that holds another", () => {
  expect(scrubber(["token-123", "token-123-and-more"])("token-123-and-more")).toBe("[secret]");
});

it("leaves ordinary text alone when a key is a short word", () => {
  expect(scrubber(["none", "", "ollama"])("none of ollama")).toBe("none of ollama");
});

it("finds the secrets among settings, and nothing else", () => {
  const variables = {
    ANTHROPIC_API_KEY: "one",
    LANGFUSE_SECRET_KEY: "two",
    DATABASE_URL: "postgres://aea:three@db/aea",
    LANGFUSE_PUBLIC_KEY: "public",
    OPENAI_MODEL: "model",
  };
  const models = { coder: { apiKey: "four", maxOutputTokens: 4096 } };
  expect(secretsIn([variables, models])).toEqual(["one", "two", "three", "four"]);
});
