import type { ZodType } from "zod";
import type { Tool } from "../../domain/model.ts";
import { clip } from "../../workspace/sandbox/clip.ts";

export const LONGEST_OUTPUT = 12_000;

export function tool<Input>(
  name: string,
  description: string,
  input: ZodType<Input>,
  run: Tool<Input>["run"],
): Tool<Input> {
  return { name, description, input, run: async (given) => clip(await run(given), LONGEST_OUTPUT) || "Nothing found." };
}
