import { readFileSync } from "node:fs";
import { join } from "node:path";
import { GUIDES } from "./guides.ts";

export const VERSION: string = JSON.parse(readFileSync(join(GUIDES, "..", "package.json"), "utf8")).version;
