import type { Site } from "../../jobs/site.ts";

/** It has no bus and no sandbox, so a command can put one together with no service. */
export type ContextSite = Pick<
  Site,
  "policy" | "store" | "tracker" | "repositories" | "sources" | "model" | "search" | "scrub"
>;
