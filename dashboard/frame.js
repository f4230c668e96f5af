import { send } from "./api.js";
import { showFailure } from "./dialog.js";
import { h } from "./dom.js";
import { due } from "./format.js";
import { tally } from "./parts.js";

const THEME = "aea-theme";

/** @type {(current: string, counts: Installation["counts"]) => Content} */
export function topBar(current, counts) {
  /** @type {[view: string, label: Content, href?: string][]} */
  const sections = [
    ["jobs", ["Jobs", tally(counts.needsPerson, "waiting")]],
    ["trends", "Trends"],
    ["agents", "Agents"],
    ["briefings", "Briefings"],
    ["dead-letters", ["Dead letters", tally(counts.deadLetters, "bad")]],
    ["classify", "Classify"],
    ["docs", "API", "docs"],
  ];
  const links = sections.map(([view, label, href = `./#/${view}`]) =>
    h("a", { href, "aria-current": view === current && "page" }, label),
  );
  return [
    h("a", { class: "brand", href: "./#/jobs" }, "AEA"),
    h("nav", { "aria-label": "Sections" }, links),
    h("button", { type: "button", class: "quiet", onclick: switchTheme }, "Theme"),
    h("button", { type: "button", class: "quiet", onclick: signOut }, "Sign out"),
  ];
}

/** What every page says about the installation. @type {(installation: Installation) => Content} */
export function notices({ bus, down, failing, missing }) {
  /** @type {(headline: string, effect: Content) => HTMLElement} */
  const outage = (headline, effect) =>
    h("p", { class: "callout bad", role: "alert" }, h("strong", {}, headline), " ", effect);
  return [
    !bus && outage("NATS is down.", "No job moves on, and webhooks are turned away, until it is back."),
    down.length > 0 &&
      outage(`Not running: ${down.join(", ")}.`, [
        `${down.length > 1 ? "Their" : "Its"} work waits. `,
        h("a", { href: "./#/agents" }, "See the agents"),
      ]),
    failing.map(({ error, nextAt }) => outage("Something is failing.", `${error} The next try is due ${due(nextAt)}.`)),
    setUpNotice(missing),
  ];
}

/** @param {readonly string[]} missing */
function setUpNotice(missing) {
  const list = h(
    "ul",
    {},
    missing.map((sentence) => h("li", {}, sentence)),
  );
  return (
    missing.length > 0 && h("aside", { class: "callout waiting" }, h("strong", {}, "Set-up is not finished"), list)
  );
}

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? "system";
}

/** Switching back to what the system has means following the system again. */
function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (localStorage.getItem(THEME) ?? system) === "dark" ? "light" : "dark";
  if (next === system) localStorage.removeItem(THEME);
  else localStorage.setItem(THEME, next);
  applyTheme();
}

async function signOut() {
  try {
    await send("POST", "sign-out");
    location.reload();
  } catch (error) {
    showFailure("Sign out", error);
  }
}
