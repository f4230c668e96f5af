import { Refusal } from "../../domain/errors.ts";
import type { Attachment } from "../../domain/ticket.ts";
import { path } from "../http/client.ts";
import type { Api } from "./api.ts";
import { refuseIfTooLarge } from "./issue.ts";

/** The address is built from the settings, and no redirect is followed, so the bytes can come from nowhere else. */
export async function download(api: Api, { id, name, bytes }: Attachment): Promise<Uint8Array> {
  refuseIfTooLarge(name, bytes);
  const call = { headers: { accept: "*/*" }, redirect: "manual" } as const;
  const response = await (api.isCloud
    ? api.send("GET", path`/attachment/content/${id}`, { ...call, query: { redirect: false } })
    : api.send("GET", api.siteUrl + path`/secure/attachment/${id}/${name}`, call));
  const content = new Uint8Array(await response.arrayBuffer());
  if (content.length === bytes) return content;
  throw new Refusal(
    `Jira sent ${content.length} bytes for ${name}, which has ${bytes}. Check that no sign-in page stands before attachments.`,
  );
}
