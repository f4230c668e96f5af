import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { DASHBOARDS } from "../../deploy/grafana/dashboards.ts";
import { setStage } from "../../examples/demo/stage.ts";
import { tellStory } from "../../examples/demo/story.ts";
import { optionalProgram } from "../support/optional.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { ROOT } from "./programs.ts";
import { emptyOnes, shippedAlerts, shippedDashboards, startPrometheus } from "./prometheus.ts";

const read = (path: string) => readFileSync(join(ROOT, path), "utf8");

it("ships the dashboards that deploy/grafana/write.ts makes", () => {
  expect(shippedDashboards()).toEqual(JSON.parse(JSON.stringify(DASHBOARDS)));
});

it("documents every metric and alert, and asks for no metric that the code lacks", () => {
  const metrics = (text: string) => [
    ...new Set(text.match(/\baea_\w+/g)?.map((name) => name.replace(/_(total|bucket|count)$/, ""))),
  ];
  const made = metrics(read("src/telemetry/metrics.ts") + read("src/bus/bus.ts"));
  const page = read("docs/monitoring.md");
  expect(metrics(page).sort()).toEqual(made.sort());
  expect(made).toEqual(expect.arrayContaining(metrics(JSON.stringify([DASHBOARDS, shippedAlerts()]))));
  expect(shippedAlerts().filter(({ alert }) => !page.includes(alert))).toEqual([]);
});

describe.skipIf(!["prometheus", "promtool"].every(optionalProgram))("a real Prometheus", () => {
  it("raises each alert when it should, and only then", async () => {
    const cases = "test/deploy/alert-cases.yaml";
    await execa("promtool", ["test", "rules", cases], { cwd: ROOT });
    expect(shippedAlerts().filter(({ alert }) => !read(cases).includes(alert))).toEqual([]);
  });

  it("answers every query once it has scraped the demo", async () => {
    vi.spyOn(console, "log").mockImplementation(() => {});
    const stage = await setStage(scratch());
    onTestFinished(stage.close);
    const prometheus = await startPrometheus({ bot: stage.service.url }, stage.service.token);
    onTestFinished(async () => void (await prometheus.stop()));
    await tellStory(stage);
    await prometheus.scraped();

    const panels = await prometheus.panels();
    // The demo has no model. The test of the roles fills those panels too.
    expect(emptyOnes(panels)).toEqual(Object.keys(panels).filter((title) => title.startsWith("Model")));
    expect(panels).toMatchObject({
      "Pull requests opened": [1],
      Merged: [1],
      "Merged, of those that ended": [1],
      "Review rounds": [1],
      "Processes up": [1],
      "Dead letters": [0],
    });

    const rules = await until("the rules to be evaluated", async () => {
      const { rules } = (await prometheus.api("rules")).groups[0];
      return rules.every(({ health }) => health !== "unknown") && rules;
    });
    expect(rules.map(({ name, health }) => [name, health])).toEqual(shippedAlerts().map(({ alert }) => [alert, "ok"]));
    expect(rules.filter(({ state }) => state === "firing")).toEqual([]);
    for (const { alert, expr } of shippedAlerts()) {
      // The last message may still be in hand, which is why this one waits 45 minutes.
      if (alert !== "AeaQueueStuck") expect(await prometheus.query(expr), alert).toEqual([]);
    }
  }, 400_000);
});
