export interface Panel {
  readonly type: "stat" | "timeseries";
  readonly title: string;
  /** In Grafana's 24 columns. */
  readonly width: number;
  readonly height: number;
  readonly targets: readonly { readonly expr: string; readonly legendFormat?: string; readonly instant?: boolean }[];
  readonly fieldConfig: object;
  readonly options: object;
  readonly interval?: string;
}

type Window = "$__range" | "$__interval";

const LEGEND = { legend: { displayMode: "list", placement: "bottom", showLegend: true }, tooltip: { mode: "multi" } };

export function series(name: string, filter?: string): string {
  return `${name}{job="aea", namespace=~"$namespace"${filter ? `, ${filter}` : ""}}`;
}

/**
 * A counter first appears with its first event counted, and `increase` misses that one. For a bot that opens a few pull
 * requests a day it matters, so the first value of a series that is new in the window is added.
 */
export function gained(counter: string, window: Window, by = ""): string {
  const first = `min_over_time(${counter}[${window}]) unless ${counter} offset ${window}`;
  return `sum by (${by}) (increase(${counter}[${window}]) or label_replace(${first}, "first", "yes", "", ""))`;
}

export function total(name: string, filter?: string): string {
  return gained(series(name, filter), "$__range");
}

export function stat(title: string, expr: string, unit = "short"): Panel {
  const defaults = {
    unit,
    decimals: unit === "currencyUSD" ? 2 : 0,
    noValue: "–",
    color: { mode: "fixed", fixedColor: "text" },
  };
  const options = { graphMode: "none", reduceOptions: { calcs: ["lastNotNull"] } };
  return {
    type: "stat",
    title,
    width: 4,
    height: 4,
    targets: [{ expr, instant: true }],
    fieldConfig: { defaults },
    options,
  };
}

export function lines(title: string, expr: string, by: string, unit = "short"): Panel {
  return chart(title, expr, by, { unit, custom: { drawStyle: "line", showPoints: "auto" } });
}

/** A counter's events, as stacked bars. */
export function events(title: string, counter: string, by: string, unit = "short"): Panel {
  const custom = { drawStyle: "bars", fillOpacity: 80, stacking: { mode: "normal" } };
  return chart(title, gained(counter, "$__interval", by), by, { unit, custom });
}

export function percentile(title: string, rank: number, buckets: string, by: string, unit = "s"): Panel {
  const expr = `histogram_quantile(${rank / 100}, ${gained(buckets, "$__interval", `le, ${by}`)})`;
  // Steps are rare, and a value with none beside it draws no line.
  return chart(title, expr, by, { unit, custom: { drawStyle: "line", showPoints: "always" } });
}

function chart(title: string, expr: string, by: string, defaults: object): Panel {
  const targets = [{ expr, legendFormat: by.replace(/\w+/g, "{{$&}}") }];
  const fieldConfig = { defaults: { min: 0, ...defaults } };
  return { type: "timeseries", title, width: 12, height: 8, targets, fieldConfig, options: LEGEND, interval: "2m" };
}

/** Lays the panels out from left to right. */
export function dashboard(uid: string, title: string, from: string, panels: readonly Panel[]): object {
  const datasource = { type: "prometheus", uid: "$datasource" };
  const variables = [
    { name: "datasource", label: "Data source", type: "datasource", query: "prometheus" },
    {
      ...{ name: "namespace", label: "Namespace", type: "query", datasource, refresh: 2 },
      query: 'label_values(up{job="aea"}, namespace)',
      // Outside Kubernetes there is no such label, and this matches all the same.
      ...{ includeAll: true, allValue: ".*", current: { text: "All", value: "$__all" } },
    },
  ];
  let [x, y] = [0, 0];
  const placed = panels.map(({ width, height, targets, ...panel }, index) => {
    const gridPos = { x, y, w: width, h: height };
    x = (x + width) % 24;
    if (x === 0) y += height;
    return { id: index + 1, ...panel, datasource, gridPos, targets: targets.map((each) => ({ refId: "A", ...each })) };
  });
  return {
    ...{ uid, title, tags: ["aea"], schemaVersion: 39, time: { from, to: "now" }, refresh: "1m" },
    links: [{ type: "dashboards", tags: ["aea"], keepTime: true, includeVars: true }],
    templating: { list: variables },
    panels: placed,
  };
}
