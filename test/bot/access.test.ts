import { expect, it } from "vitest";
import { accessBy } from "../../src/bot/dashboard/access.ts";

const tokens = { installation: "the-installations-token", local: "this-processes-token" };
const HOUR = 3_600_000;
const at = (hours: number, own = tokens) => accessBy(own, () => hours * HOUR);
const [cookie = ""] = at(0).openSession({ secure: false }).split(";");

it.each([
  ["the token", "POST", { authorization: `Bearer ${tokens.installation}` }, true],
  ["the local token", "GET", { authorization: `bearer ${tokens.local}` }, true],
  ["nothing", "GET", {}, false],
  ["the start of the token", "GET", { authorization: "Bearer the-installations" }, false],
  ["an empty token", "GET", { authorization: "Bearer " }, false],
  ["a session among other cookies", "GET", { cookie: `a=1; ${cookie}; b=2` }, true],
  ["a session alone, for a write", "POST", { cookie }, false],
  ["a session and the dashboard's header", "DELETE", { cookie, "x-requested-with": "aea" }, true],
  ["that header alone", "POST", { "x-requested-with": "aea" }, false],
  ["a session with a later end written in", "GET", { cookie: cookie.replace("=", "=9") }, false],
  ["a session as a token", "GET", { authorization: `Bearer ${cookie.split("=")[1]}` }, false],
])("given %s", (_what, method, headers, admitted) => {
  expect(at(1).admits({ method, headers })).toBe(admitted);
});

it("ends a session after twelve hours or with its token, and honours it on another replica", () => {
  const request = { method: "GET", headers: { cookie } };
  expect(at(11.9, { ...tokens, local: "another-replicas-token" }).admits(request)).toBe(true);
  expect(at(12).admits(request)).toBe(false);
  expect(at(1, { ...tokens, installation: "a-new-installation-token" }).admits(request)).toBe(false);
});

it("keeps the token out of the cookie, and the cookie from scripts and from plain HTTP", () => {
  const set = at(0).openSession({ secure: true });
  expect(set).not.toContain(tokens.installation);
  expect(set).toMatch(/HttpOnly; SameSite=Lax; Secure$/);
});
