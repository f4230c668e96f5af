import { once } from "node:events";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { mcpServer } from "../../bot/mcp/server.ts";
import { type DeskOptions, deskAccess } from "../context/desk.ts";
import { exitOnceWritten } from "../exit.ts";
import { VERSION } from "../version.ts";

/** Standard output belongs to the protocol. The editor ends the session by closing standard input. */
export async function mcp(options: DeskOptions): Promise<void> {
  const server = mcpServer({ version: VERSION, ...(await deskAccess(options)) });
  const ended = once(process.stdin, "end");
  await server.connect(new StdioServerTransport());
  await ended;
  await exitOnceWritten(0);
}
