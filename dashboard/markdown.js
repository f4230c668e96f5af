import { h } from "./dom.js";
import { Lexer } from "./marked.js";
import { outside } from "./parts.js";

/** @typedef {import("./marked.js").Token} Token */

/**
 * Markdown as elements that are made here, one by one. HTML in it stays text, and an image is a link, so nothing in a
 * ticket or from a model can run or be fetched.
 * @param {string} text
 */
export function markdown(text) {
  return h("div", { class: "prose" }, all(Lexer.lex(text)));
}

/** @type {(tokens?: Token[]) => Content} */
function all(tokens = []) {
  return tokens.map((token) => one(/** @type {import("./marked.js").MarkedToken} */ (token)));
}

/** @type {(token: import("./marked.js").MarkedToken) => Content} */
function one(token) {
  switch (token.type) {
    case "paragraph":
      return h("p", {}, all(token.tokens));
    case "heading":
      return h("h3", {}, all(token.tokens));
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, {}, all(token.tokens));
    case "br":
    case "hr":
      return h(token.type);
    case "list": {
      const items = token.items.map((item) => h("li", {}, all(item.tokens)));
      return token.ordered ? h("ol", { start: token.start }, items) : h("ul", {}, items);
    }
    case "table": {
      const head = h(
        "tr",
        {},
        token.header.map((cell) => h("th", {}, all(cell.tokens))),
      );
      const rows = token.rows.map((row) =>
        h(
          "tr",
          {},
          row.map((cell) => h("td", {}, all(cell.tokens))),
        ),
      );
      return h("div", { class: "scroll", tabindex: 0 }, h("table", {}, h("thead", {}, head), h("tbody", {}, rows)));
    }
    case "code":
      return h("pre", { tabindex: 0 }, token.text);
    case "codespan":
      return h("code", {}, token.text);
    case "link":
      return outside(token.href, all(token.tokens));
    case "image":
      return outside(token.href, token.text || "image");
    case "text":
      return token.tokens ? all(token.tokens) : token.text;
    case "escape":
      return token.text;
    default:
      return token.raw;
  }
}
