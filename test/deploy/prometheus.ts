import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { parse, stringify } from "yaml";
import { freePort } from "../support/port.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { CHART } from "./chart.ts";
import { answers, ROOT, startServer } from "./programs.ts";

export const ALERTS = join(CHART, "files/alerts.yaml");
const DASHBOARDS = join(CHART, "files/dashboards");

export function shippedDashboards() {
  return Object.fromEntries(
    readdirSync(DASHBOARDS).map((name) => [name, JSON.parse(readFileSync(join(DASHBOARDS, name), "utf8"))]),
  );
}

export function shippedAlerts(): { alert: string; expr: string }[] {
  return parse(readFileSync(ALERTS, "utf8")).groups[0].rules;
}

/** A real Prometheus with the settings of docker-compose.yml, where the roles named have these addresses. */
export async function startPrometheus(urls: Record<string, string>, token: string) {
  const dir = scratch();
  const settings = parse(readFileSync(join(ROOT, "deploy/compose/prometheus.yaml"), "utf8"));
  const [job] = settings.scrape_configs;
  job.static_configs = job.static_configs.flatMap(({ labels }) =>
    urls[labels.role] ? { labels, targets: [new URL(urls[labels.role]).host] } : [],
  );
  settings.global = { scrape_interval: "2s", evaluation_interval: "2s" };
  writeFileSync(join(dir, "prometheus.yaml"), stringify(settings));
  writeFileSync(join(dir, "token"), `${token}\n`);
  cpSync(ALERTS, join(dir, "alerts.yaml"));

  const address = `127.0.0.1:${await freePort()}`;
  const { stop } = await startServer(
    "prometheus",
    ["--config.file=prometheus.yaml", "--storage.tsdb.path=data", `--web.listen-address=${address}`],
    () => answers(`http://${address}/-/ready`),
    { cwd: dir },
  );

  async function api(path: string) {
    const { data, error } = await (await fetch(`http://${address}/api/v1/${path}`)).json();
    if (error) throw new Error(`${decodeURIComponent(path)}: ${error}`);
    return data;
  }
  async function query(expr: string): Promise<{ labels: object; value: number }[]> {
    const filled = expr.replace(/\$__(range|interval)/g, "1h").replaceAll("$namespace", ".*");
    const { result } = await api(`query?query=${encodeURIComponent(filled)}`);
    return result.map(({ metric, value }) => ({ labels: metric, value: Number(value[1]) }));
  }

  return {
    api,
    query,
    stop,
    /** Runs `check` once every process has been scraped from now on, and again if it fails: a scrape may time out. */
    async afterScrape(check: () => Promise<void>) {
      const fresh = `timestamp(up) > ${Date.now() / 1000} and up == 1`;
      await until("a scrape", async () => (await query(fresh)).length === Object.keys(urls).length);
      await vi.waitFor(check, { timeout: 60_000, interval: 500 });
    },
    /** What each panel shows, by title. A series counts if it is a number and has the labels that its legend names. */
    async panels() {
      const shown: Record<string, number[]> = {};
      for (const { title, targets } of Object.values(shippedDashboards()).flatMap(({ panels }) => panels)) {
        const [{ expr, legendFormat = "" }] = targets;
        const named: string[] = legendFormat.match(/\w+/g) ?? [];
        shown[title] = (await query(expr))
          .filter(({ labels, value }) => Number.isFinite(value) && named.every((label) => label in labels))
          .map(({ value }) => value);
      }
      return shown;
    },
  };
}

export function emptyOnes(panels: Record<string, number[]>) {
  return Object.keys(panels).filter((title) => panels[title].length === 0);
}
