import { confluenceSource } from "../../connectors/confluence/source.ts";
import { firefliesSource } from "../../connectors/fireflies/source.ts";
import type { Fetch } from "../../connectors/http/transport.ts";
import { slackSource } from "../../connectors/slack/search.ts";
import type { ContextSource } from "../../domain/context-source.ts";
import type { ContextSourceSettings } from "../settings/context-sources.ts";

export function contextSources({ confluence, slack, fireflies }: ContextSourceSettings, fetch: Fetch): ContextSource[] {
  return [
    confluence && confluenceSource(confluence, fetch),
    slack && slackSource(slack, fetch),
    fireflies && firefliesSource(fireflies, fetch),
  ].filter((source) => source !== undefined);
}
