import { createHash } from "node:crypto";

// The dashboard's own files need the token, so this page carries all that it uses.
const STYLE = `
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }
body { margin: 0; background: light-dark(#f6f6f4, #131517); color: light-dark(#1c2024, #e4e6e8); }
main { max-width: 22rem; margin: 18vh auto 0; padding: 0 1.25rem; }
h1 { font-size: 1.35rem; margin: 0 0 1.25rem; }
label { font-weight: 600; }
input, button { box-sizing: border-box; width: 100%; margin-top: .4rem; padding: .6rem .7rem; font: inherit; border-radius: 6px; }
input { border: 1px solid light-dark(#858b92, #6b727a); background: light-dark(#fff, #1b1e21); }
button { margin-top: .8rem; border: 0; font-weight: 600; background: light-dark(#1f5fbf, #82b1f5); color: light-dark(#fff, #131517); }
p { font-size: .875rem; color: light-dark(#596068, #a0a7af); }
[role=alert] { margin: .4rem 0 0; color: light-dark(#b3261e, #f4958d); }
`;

/** What a content security policy must allow for the page. */
export const SIGN_IN_STYLE = `'sha256-${createHash("sha256").update(STYLE).digest("base64")}'`;

/** The form posts to the address that it is shown at, so the browser keeps the part after the `#`. */
export function signInPage({ wrongToken }: { wrongToken: boolean }): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Sign in · AEA</title>
<style>${STYLE}</style>
<main>
  <h1>Sign in to AEA</h1>
  <form method="post">
    <label for="token">Token</label>
    <input id="token" name="token" type="password" autocomplete="current-password" aria-describedby="where" required autofocus>
    ${wrongToken ? '<p role="alert">That is not this installation’s token.</p>' : ""}
    <button>Sign in</button>
  </form>
  <p id="where">It is the value of <code>AEA_TOKEN</code>, or else the content of the file <code>token</code> in the data folder.</p>
</main>
</html>`;
}
