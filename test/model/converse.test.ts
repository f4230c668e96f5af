import { expect, it } from "vitest";
import { z } from "zod";
import { TransientError } from "../../src/base/errors.ts";
import { PicturesRefused } from "../../src/domain/model.ts";
import { toToolJsonSchema } from "../../src/model/json.ts";
import { LOOK, looking, modelWith, PROFILE, SUM, scripted, watchedLedger } from "./bench.ts";

const calling = (...places: string[]) => ({ toolCalls: places.map((at) => ({ id: at, ...looking(at) })) });

/** A task that is over once the model has looked at `last`. */
function lookingFor(last: string) {
  const seen: string[] = [];
  const look = { ...LOOK, run: async ({ at }) => `saw ${seen[seen.push(at) - 1]}` };
  return { prompt: SUM.prompt, variables: SUM.variables, tools: [look], isOver: () => seen.includes(last), seen };
}

it("runs no call after the task is over, and goes on from the transcript only with the same model", async () => {
  const first = lookingFor("b");
  const transcript = await modelWith(scripted(calling("a", "b", "c"))).converse(first);
  expect(first.seen).toEqual(["a", "b"]);

  const [same, other] = [scripted(calling("d")), scripted(calling("d"))];
  await modelWith(same).converse({ ...lookingFor("d"), transcript, news: "Go on." });
  await modelWith({ ...other, profile: { ...PROFILE, model: "other" } }).converse({ ...lookingFor("d"), transcript });
  expect(same.requests[0].messages.slice(3).map(({ text }) => text)).toEqual(["saw a", "saw b", "Not run.\n\nGo on."]);
  expect(other.requests[0].messages.map(({ role }) => role)).toEqual(["system", "user"]);
});

it("pays for no turn again after an outage in the middle", async () => {
  const { ledger, charges } = watchedLedger();
  const { provider, requests } = scripted(calling("a"), calling("b"), calling("c"));
  const failing: typeof provider = (request, bounds) =>
    requests.length === 2 ? Promise.reject(new TransientError("Down.")) : provider(request, bounds);
  await expect(modelWith({ provider: failing, ledger }).converse(lookingFor("c"))).rejects.toThrow("Down.");
  await modelWith({ provider, ledger }).converse(lookingFor("c"));
  expect(charges).toHaveLength(3);
});

it("warns before the last turns, and then gives up", async () => {
  const script = scripted(...["a", "b", "c", "d"].map((at) => calling(at)));
  await expect(modelWith(script).converse({ ...lookingFor("z"), maxTurns: 4 })).rejects.toThrow("after 4 turns");
  expect(script.requests.map(({ last }) => last.includes("3 turns left"))).toEqual([false, true, false, false]);
});

it.each([
  ["image input is not supported", true],
  ["The server is busy.", false],
])("a server's error %j is put down to the pictures: %s", async (message, expected) => {
  const pictures = [{ mediaType: "image/png", base64: "UE5H", width: 1, height: 1 }] as const;
  const model = modelWith({ provider: () => Promise.reject(new TransientError(message)) });
  const error = await model.converse({ ...lookingFor("a"), pictures }).catch((thrown) => thrown);
  expect([error.message, error instanceof PicturesRefused]).toEqual([message, expected]);
});

it("shows a tool's input without nulls, defaults and lower bounds", () => {
  const input = z.object({ minimum: z.int().min(1).nullish(), names: z.array(z.string().min(1)).default([]) });
  expect(toToolJsonSchema(input)).toEqual({
    type: "object",
    properties: { minimum: { type: "integer" }, names: { type: "array", items: { type: "string" } } },
  });
});
