import { cppSdb } from "../agents/cpp-sdb/expert.ts";
import type { Expert } from "../domain/expert.ts";
import { GUIDES } from "./guides.ts";

/** In the order in which they may claim a ticket. */
export function builtInExperts(): Expert[] {
  return [cppSdb({ guides: GUIDES })];
}
