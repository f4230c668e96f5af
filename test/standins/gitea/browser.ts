import { PASSWORD } from "./server.ts";

/** Signs in and gives a way to submit forms, for what people can do in Gitea's pages and not through its API. */
export async function signIn(url: string, user: string) {
  const cookies = new Map<string, string>();
  async function visit(target: string, form?: Record<string, string>) {
    const response = await fetch(url + target, {
      redirect: "manual",
      headers: { cookie: [...cookies].map((cookie) => cookie.join("=")).join("; ") },
      ...(form && { method: "POST", body: new URLSearchParams({ ...form, _csrf: cookies.get("_csrf") ?? "" }) }),
    });
    for (const cookie of response.headers.getSetCookie()) {
      const [, name = "", value = ""] = /^([^=]+)=([^;]*)/.exec(cookie) ?? [];
      cookies.set(name, value);
    }
    const page = await response.text();
    if (response.status >= 400)
      throw new Error(`Gitea answered ${response.status} to ${target}: ${page.slice(0, 200)}`);
  }
  await visit("/user/login", { user_name: user, password: PASSWORD });
  await visit("/user/settings");
  return visit;
}
