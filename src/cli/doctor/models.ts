import { z } from "zod";
import type { Fetch } from "../../connectors/http/transport.ts";
import { type Diagnosis, diagnose, type Observation } from "../../domain/diagnosis.ts";
import { grouped } from "../../domain/grouped.ts";
import { jsonSchemaOf } from "../../model/json.ts";
import type { Profile } from "../../model/profile.ts";
import type { Request } from "../../model/provider.ts";
import { connectProvider } from "../../model/providers/connect.ts";
import { embedderFrom } from "../embedder.ts";
import { profileFor, ROLES } from "../settings/models.ts";
import type { Settings } from "../settings/settings.ts";

/** Leaves a model that reasons first enough room to get to its call. */
const MOST_OUTPUT_TOKENS = 2000;

const TRIAL: Request = {
  messages: [
    { role: "system", text: "This is a test of the connection. Call the tool `ping` once, before any JSON answer." },
    { role: "user", text: 'Call `ping` with the word "hello".' },
  ],
  tools: [{ name: "ping", description: "Sends a word.", parameters: jsonSchemaOf(z.object({ word: z.string() })) }],
  answer: jsonSchemaOf(z.object({ done: z.boolean() })),
};

/** One short call to each model that a role uses. */
export async function* diagnoseModels({ model, variables }: Settings, fetch: Fetch): AsyncGenerator<Diagnosis> {
  for (const [profile, roles] of grouped(ROLES, (role) => profileFor(model, role))) {
    const mend = "Check the model's name, address and key (docs/models.md).";
    yield await diagnose(`Model for ${roles.join(", ")}`, mend, () => tryModel(profile, fetch));
  }

  if (!variables.EMBEDDING_MODEL && !variables.EMBEDDING_BASE_URL) return;
  yield await diagnose("Embeddings", "Check the EMBEDDING_ variables (docs/search.md).", async () => {
    const embedder = await embedderFrom(variables);
    await embedder?.embed(["hello"]);
    return embedder ? `${embedder.name} answers.` : "They are off.";
  });
}

async function tryModel(profile: Profile | undefined, fetch: Fetch): Promise<Observation> {
  if (!profile) {
    const mend = "For other work, set OPENAI_API_KEY or another service's variables (docs/models.md).";
    return { result: "warning", detail: "None is set up. Recipes and suggestion blocks need none.", mend };
  }
  const outputTokens = Math.min(profile.maxOutputTokens, MOST_OUTPUT_TOKENS);
  const { reply } = await connectProvider(profile, fetch)(TRIAL, { outputTokens, ms: profile.timeoutSeconds * 1000 });
  const answers = `${profile.model} at ${new URL(profile.url).host} answers`;
  if (reply.toolCalls.length > 0) return `${answers}, and calls tools.`;
  return {
    result: "warning",
    detail: `${answers}, but did not call the tool that it was asked to.`,
    mend: "The coder and the reviewer need a model and a server that support tools (docs/models.md).",
  };
}
