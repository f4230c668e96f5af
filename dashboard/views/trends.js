import { get } from "../api.js";
import { barChart } from "../chart.js";
import { h } from "../dom.js";
import { counted, duration, money, percent } from "../format.js";
import { heading, tabs } from "../parts.js";

const PERIODS = ["7", "30", "90"];

/** @type {View} */
export async function trends({ query }) {
  const period = query.get("days") ?? "30";
  /** @type {Trends} */
  const { total, days, rounds } = await get("api/trends", { days: period });
  const periods = PERIODS.map((days) => ({
    href: `#/trends?days=${days}`,
    label: `${days} days`,
    current: days === period,
  }));

  /** @param {(day: Trends["days"][number]) => (number | undefined)[]} valuesOf */
  const byDay = (valuesOf) => ({
    axis: "Day (UTC)",
    bars: days.map((day) => ({ label: dayName(day.day), values: valuesOf(day) })),
  });

  const panels = [
    panel(
      "Merge rate",
      figure(total.mergeRate, percent),
      `${total.merged} merged, ${total.closed} closed without a merge`,
      {
        ...byDay(({ merged, closed }) => [merged, closed]),
        series: ["Merged", "Closed"],
        format: String,
      },
    ),
    panel(
      "Time to pull request",
      figure(total.secondsToPull, duration),
      `median of ${counted(total.opened, "pull request")}`,
      {
        ...byDay(({ secondsToPull }) => [secondsToPull]),
        series: ["Median"],
        format: duration,
      },
    ),
    panel(
      "Review rounds",
      figure(total.meanRounds, (mean) => mean.toFixed(1)),
      "on average, for a merged pull request",
      {
        axis: "Rounds",
        bars: rounds.map((count, index) => ({
          label: `${index}${index === rounds.length - 1 ? "+" : ""}`,
          values: [count],
        })),
        series: ["Pull requests"],
        format: String,
      },
    ),
    panel(
      "Model cost",
      money(total.dollars),
      total.estimatedDollars > 0 ? `${money(total.estimatedDollars)} of it estimated` : "in all",
      {
        ...byDay(({ dollars }) => [dollars]),
        series: ["Cost"],
        format: money,
      },
    ),
  ];
  return {
    title: "Trends",
    content: [heading("Trends", tabs("Period", periods)), h("div", { class: "halves" }, panels)],
  };
}

/** @type {(title: string, headline: string, remark: string, chart: Omit<Parameters<typeof barChart>[0], "description">) => Content} */
function panel(title, headline, remark, chart) {
  return h(
    "section",
    { class: "card chart" },
    h("h2", {}, title),
    h("p", {}, h("strong", {}, headline), " ", h("small", {}, remark)),
    barChart({ ...chart, description: `${title}: ${headline}, ${remark}. A table follows.` }),
  );
}

/** @type {(value: number | undefined, format: (value: number) => string) => string} */
function figure(value, format) {
  return value === undefined ? "–" : format(value);
}

/** @param {string} day */
function dayName(day) {
  return new Date(day).toLocaleDateString("en", { month: "short", day: "numeric", timeZone: "UTC" });
}
