import { afterAll, describe, expect, it } from "vitest";
import { createJiraTracker } from "../../../src/connectors/jira/tracker.ts";
import { startJira } from "../../standins/jira/index.ts";

describe.each(["cloud", "data-center"] as const)("Jira %s", async (kind) => {
  const jira = await startJira(kind);
  afterAll(jira.close);
  const tracker = createJiraTracker(jira.settings, fetch);
  const keys = ["MAT-1", "MAT-2", "MAT-3", "MAT-4", "MAT-5"];
  for (const key of [...keys, "OPS-1"]) jira.createTicket({ key, summary: key });

  it("gives a ticket's details, with each link read from its own side", async () => {
    jira.setDetails("MAT-1", { components: ["Steel"], criteria: "- It **adds** up", blocks: ["MAT-2"] });
    jira.setDetails("MAT-2", { parent: "MAT-3", securityLevel: "Managers" });
    expect(await tracker.details("MAT-1", "ACCEPTANCE CRITERIA")).toEqual({
      restricted: false,
      components: ["Steel"],
      criteria: "- It **adds** up",
      criteriaField: kind === "cloud" ? "customfield_10050" : "Acceptance criteria",
      links: [{ relation: "blocks", key: "MAT-2" }],
    });
    expect(await tracker.details("MAT-2", "No such field")).toEqual({
      restricted: true,
      components: [],
      criteria: "",
      links: [
        { relation: "is part of", key: "MAT-3" },
        { relation: "is blocked by", key: "MAT-1" },
      ],
    });
    expect((await tracker.details("MAT-1", "customfield_10050"))?.criteria).toContain("adds");
    expect(await tracker.details("MAT-99", "")).toBeUndefined();
  });

  it("lists the tickets in a status, over several pages", async () => {
    jira.setStatus("MAT-5", "Done");
    expect((await tracker.inStatus(["MAT"], "to do", 5)).toSorted()).toEqual(keys.slice(0, 4));
    await expect(tracker.inStatus(["MAT"], 'Ready" OR x', 5)).rejects.toThrow('no status Ready" OR x in MAT');
  });
});
