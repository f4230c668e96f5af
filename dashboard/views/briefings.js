import { get } from "../api.js";
import { h } from "../dom.js";
import { ago, badge, empty, facts, heading, listing, outside, pager } from "../parts.js";

/** @type {Record<BriefingHead["grade"], Tone>} */
const TONES = { excellent: "good", good: "good", fair: "waiting", poor: "bad" };

/** @type {View} */
export async function briefings({ query }) {
  /** @type {Page<BriefingHead>} */
  const { items, next } = await get("api/briefings", { after: query.get("after") });
  const table = listing("briefings", items, ({ ticket }) => ticket, {
    Ticket: ({ ticket }) => h("a", { class: "key", href: `#/briefings/${ticket}` }, ticket),
    Summary: ({ summary }) => summary,
    Quality: quality,
    Gaps: ({ gaps, failedSources }) => bullets([...gaps, ...failedSources.map((name) => `${name} could not be read.`)]),
    Built: ({ builtAt }) => ago(builtAt),
  });
  const none = empty(
    "No briefings yet",
    "One is built when a ticket of a project in context.projects, in aea.yaml, becomes ready for development.",
  );
  return {
    title: "Briefings",
    content: [heading("Briefings"), items.length > 0 ? table : none, pager("briefings", query, next)],
  };
}

/** @type {View} */
export async function briefing({ name }) {
  /** @type {Briefing} */
  const briefing = await get(`api/briefings/${name}`);
  const { ticket, summary, url, gaps, failures, sections, builtAt } = briefing;
  const failed = failures.map(({ source, reason }) => `${source}: ${reason}`);
  const parts = sections.map(({ title, statements }) => {
    const lines = statements.map(({ text, source }) => [text, " ", h("small", {}, outside(source.url, source.label))]);
    return lines.length > 0 && [h("h2", {}, title), bullets(lines)];
  });
  const warnings = [
    gaps.length > 0 && h("section", { class: "callout waiting" }, h("h2", {}, "Gaps"), bullets(gaps)),
    failed.length > 0 && h("section", { class: "callout bad" }, h("h2", {}, "Sources that failed"), bullets(failed)),
  ];
  const about = facts({
    Jira: outside(url, ticket),
    Quality: quality(briefing),
    Repository: briefing.repository,
    Built: ago(builtAt),
  });
  return {
    title: `Briefing for ${ticket}`,
    content: [
      heading([h("span", { class: "key" }, ticket), " ", summary]),
      h(
        "div",
        { class: "split" },
        warnings,
        h("aside", { class: "card" }, about),
        h("section", { class: "card briefing" }, parts),
      ),
    ],
  };
}

/** @param {BriefingHead} briefing */
function quality({ score, grade }) {
  return badge(`${score} of 100, ${grade}`, TONES[grade]);
}

/** @param {Content[]} items */
function bullets(items) {
  return (
    items.length > 0 &&
    h(
      "ul",
      {},
      items.map((item) => h("li", {}, item)),
    )
  );
}
