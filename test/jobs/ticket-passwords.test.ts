import { expect, it } from "vitest";
import { forgeScrubber, recordTicketPasswords } from "../../src/jobs/changes/ticket-passwords.ts";

it("keeps of a log's many passwords the last ones and those that the report quotes, and the ticket's own", async () => {
  const log = Buffer.from(Array.from({ length: 5000 }, (_, line) => `login pwd=k_${line}!q9\n`).join(""));
  const attachments = [{ id: "1", name: "access.log", bytes: log.length }];
  const ticket = { summary: "Login fails", description: "The password is Zr!9kk2m", comments: [], attachments };
  const leased = {
    services: {
      store: { records: { ticket: async () => ticket } },
      tracker: { download: async () => log },
      scrub: (text: string) => text,
    },
    job: {},
    update: async (changes: object) => (leased.job = changes),
  };
  const report = "It failed for k\\_7!q9.";
  await recordTicketPasswords(leased, { report });
  expect(leased.job.passwords).toHaveLength(201);
  expect(forgeScrubber(leased)(`${report} Try Zr!9kk2m.`)).toBe("It failed for [secret]. Try [secret].");
});
