import { h } from "../dom.js";
import { counted } from "../format.js";

/** Longer files start folded, and their rows are made when they are opened. */
const LINES_SHOWN_AT_ONCE = 300;

/** @param {JobDiff} diff */
export function diffView({ of, files }) {
  const what = of === "branch" ? "on the branch" : "in the expert's last proposal, which may not have been pushed";
  return [h("p", { class: "muted" }, `${counted(files.length, "file")} ${what}.`), files.map(fileView)];
}

/** @param {JobDiff["files"][number]} file */
function fileView({ path, encoding, added, removed, diff }) {
  const counts = [h("span", { class: "good" }, `+${added}`), " ", h("span", { class: "bad" }, `−${removed}`)];
  const summary = h("summary", {}, h("code", {}, path), " ", h("small", {}, encoding, " ", counts));
  const details = h("details", { class: "card file", open: added + removed <= LINES_SHOWN_AT_ONCE }, summary);
  details.addEventListener("toggle", () => details.append(linesView(path, diff, encoding)), { once: true });
  return details;
}

/** @type {(path: string, diff: string | undefined, encoding: string) => HTMLElement} */
function linesView(path, diff, encoding) {
  if (encoding === "binary") return h("p", {}, "This file is not text.");
  if (diff === undefined) return h("p", {}, "This difference is too large to show.");
  let [before, after] = [0, 0];
  /** @type {(kind: string, ...cells: Content[]) => HTMLElement} */
  const row = (kind, ...cells) =>
    h(
      "tr",
      { class: kind },
      cells.map((cell) => h("td", {}, cell)),
    );
  // The first two lines name the file.
  const rows = diff
    .split("\n")
    .slice(2, -1)
    .map((line) => {
      if (line.startsWith("+")) return row("added", "", after++, line);
      if (line.startsWith("-")) return row("removed", before++, "", line);
      if (line.startsWith(" ")) return row("", before++, after++, line);
      const hunk = /^@@ -(\d+),\d+ \+(\d+)/.exec(line);
      if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
      return row("hunk", "", "", line);
    });
  const region = { class: "scroll", tabindex: 0, role: "group", "aria-label": `Changes to ${path}` };
  return h("div", region, h("table", { class: "diff" }, h("tbody", {}, rows)));
}
