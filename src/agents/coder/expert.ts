import type { Expert } from "../../domain/expert.ts";
import type { CoderSettings } from "./settings.ts";

/**
 * Creates the expert that makes any change with a model, and answers questions about the code. `workOnTask` has its
 * steps, and is loaded lazily.
 */
export function createCoderExpert(settings: CoderSettings): Expert {
  return {
    name: "coder",
    description:
      "Any change to code or documentation that no other expert covers: fixes bugs, builds small features and " +
      "writes documentation, in any language. It also answers questions about the code.",
    builds: true,
    async claimWithoutModel(ticket) {
      const [names] = (await import("./named-members.ts")).namedMembers(ticket);
      return names && `It asks for ${names.name}, like ${names.sibling}.`;
    },
    async work(task) {
      const { model, tester } = task;
      if (!tester) throw new Error("The coder was given no tester.");
      if (!model) return (await import("./without-model.ts")).draftWithoutModel(task, tester);
      return (await import("./work.ts")).workOnTask({ ...task, model, tester }, settings);
    },
    verify: async (memo, { revised }) => (await import("./without-model.ts")).verifyDraft(memo, revised),
    offers: (_service, { open = [] }) => open.length > 0,
  };
}
