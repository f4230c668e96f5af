import { once } from "node:events";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { createMcpServer } from "../../bot/mcp/server.ts";
import { collectSecrets } from "../../config/secrets.ts";
import { VERSION } from "../../config/version.ts";
import { createScrubber } from "../../telemetry/scrub.ts";
import { openServedRepository } from "../check/served-repository.ts";
import { type BriefingAccessOptions, openBriefingAccess } from "../context/briefing-access.ts";
import { flushAndExit } from "../terminal.ts";

interface McpOptions extends BriefingAccessOptions {
  readonly repo?: string;
  readonly unsandboxed?: boolean;
}

/**
 * `aea mcp` serves briefings and a repository's tools by MCP over standard input and output, so nothing else may be
 * printed there. The editor ends the session by closing standard input.
 */
export async function mcpCommand({ repo, unsandboxed = false, ...installation }: McpOptions): Promise<void> {
  // First, since opening the installation changes the current folder.
  const repository = repo === undefined ? undefined : await openServedRepository(repo, unsandboxed);
  const hasInstallation = !repository || installation.dir || installation.config || process.env.AEA_URL;
  const briefings = hasInstallation ? await openBriefingAccess(installation) : undefined;
  const scrub = briefings?.scrub ?? createScrubber(collectSecrets(process.env));
  const server = createMcpServer({ version: VERSION, scrub, withBriefings: briefings?.withBriefings, repository });
  const ended = once(process.stdin, "end");
  await server.connect(new StdioServerTransport());
  await ended;
  await flushAndExit(0);
}
