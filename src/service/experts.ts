import { withDraftsCompleted } from "../agents/coder/complete-drafts.ts";
import { createCoderExpert } from "../agents/coder/expert.ts";
import type { CoderSettings } from "../agents/coder/settings.ts";
import { createCppSdbExpert } from "../agents/cpp-sdb/expert.ts";
import { GUIDES_DIR } from "../config/package-files.ts";
import type { Expert } from "../domain/expert.ts";

/** Creates the experts that ship with AEA, in the order in which they may claim a ticket. */
export function builtInExperts(settings: { readonly coder: CoderSettings }): Expert[] {
  const coder = createCoderExpert(settings.coder);
  return [withDraftsCompleted(createCppSdbExpert({ guides: GUIDES_DIR }), coder), coder];
}
