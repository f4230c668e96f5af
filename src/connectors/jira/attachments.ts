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

export async function attach(
  api: Api,
  key: string,
  { name, bytes }: { name: string; bytes: Uint8Array },
): Promise<void> {
  // The HTTP library that sends it does not know Node's own FormData, so Node writes the form out.
  const form = new FormData();
  form.append("file", new Blob([bytes]), name);
  const encoded = new Response(form);
  const headers = { "content-type": encoded.headers.get("content-type") ?? "", "x-atlassian-token": "no-check" };
  await api.send("POST", path`/issue/${key}/attachments`, {
    headers,
    body: new Uint8Array(await encoded.arrayBuffer()),
  });
}
