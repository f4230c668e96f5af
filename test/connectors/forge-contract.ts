import { afterAll, beforeAll, describe } from "vitest";
import type { ForgeDriver } from "../standins/forge-driver.ts";
import type { Abilities } from "./forge-promises/abilities.ts";
import { ciPromises } from "./forge-promises/ci.ts";
import { failurePromises, webhookPromises } from "./forge-promises/delivery.ts";
import { pullPromises, repositoryPromises } from "./forge-promises/pulls.ts";
import { readingPromises, writingPromises } from "./forge-promises/threads.ts";
import { type Stage, startStage } from "./forge-stage.ts";

/** What `Forge` and `ForgeHost` promise, checked the same way on every forge. */
export function forgeContract<Driver extends ForgeDriver>(
  name: string,
  start: () => Promise<Driver>,
  abilities: Abilities = {},
  particulars?: (stage: Stage<Driver>) => void,
) {
  describe(`${name} keeps the forge contract`, () => {
    // Filled before the first test.
    const stage = {} as Stage<Driver>;
    beforeAll(async () => void Object.assign(stage, await startStage(await start())));
    afterAll(() => stage.close?.());

    describe("repository", () => repositoryPromises(stage, abilities));
    describe("pull requests", () => pullPromises(stage));
    describe("reading threads", () => readingPromises(stage, abilities));
    describe("writing comments", () => writingPromises(stage, abilities));
    describe("CI", () => ciPromises(stage, abilities));
    describe("webhooks", () => webhookPromises(stage));
    describe("failures", () => failurePromises(stage));
    if (particulars) describe("its own ways", () => particulars(stage));
  });
}
