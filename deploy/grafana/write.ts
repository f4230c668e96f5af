import { writeFileSync } from "node:fs";
import { DASHBOARDS } from "./dashboards.ts";

// They go into the chart, which can read no file outside itself. docker-compose.yml mounts them from there.
for (const [name, dashboard] of Object.entries(DASHBOARDS)) {
  writeFileSync(new URL(`../helm/files/dashboards/${name}`, import.meta.url), JSON.stringify(dashboard));
}
