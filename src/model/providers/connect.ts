import type { Profile } from "../profile.ts";
import type { Provider } from "../provider.ts";
import { anthropicProvider } from "./anthropic.ts";
import { chatProvider } from "./chat.ts";
import { responsesProvider } from "./responses.ts";
import { serviceAt } from "./service.ts";

const BY_API = { chat: chatProvider, responses: responsesProvider, messages: anthropicProvider };

export function connectProvider(profile: Profile, fetch: typeof globalThis.fetch): Provider {
  return BY_API[profile.api](profile, serviceAt(profile, fetch));
}
