const HANDLERS = /** @type {const} */ (["onclick", "onchange", "onsubmit", "onkeydown"]);

/** @type {WeakMap<Element, () => void>} */
const whenPlaced = new WeakMap();

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...Content} content
 */
export function h(tag, attributes = {}, ...content) {
  return filled(document.createElement(tag), attributes, content);
}

/** @type {(tag: keyof SVGElementTagNameMap, attributes: Attributes, ...content: Content[]) => SVGElement} */
export function svg(tag, attributes, ...content) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);
}

/**
 * An element that is filled once, when it reaches the page, and is then left alone for as long as its key stays.
 * @param {string} key
 * @param {(element: HTMLElement) => void} fill
 */
export function island(key, fill) {
  const element = h("div", { "data-key": key, "data-island": true });
  whenPlaced.set(element, () => fill(element));
  return element;
}

/**
 * Makes an element show this content, and keeps the nodes that it can, with their focus, selection and open state.
 * @param {Element} parent
 * @param {Content} content
 */
export function paint(parent, content) {
  reconcile(parent, nodesOf(content));
  for (const element of parent.querySelectorAll("[data-island]")) {
    const fill = whenPlaced.get(element);
    whenPlaced.delete(element);
    fill?.();
  }
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}.`);
  return element;
}

/** @type {<Made extends Element>(element: Made, attributes: Attributes, content: Content) => Made} */
function filled(element, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") Object.assign(element, { [name]: value });
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const node of nodesOf(content)) element.append(node);
  return element;
}

/** @type {(content: Content) => Node[]} */
function nodesOf(content) {
  if (content instanceof Node) return [content];
  if (content === false || content === null || content === undefined || content === "") return [];
  return typeof content === "object" ? content.flatMap(nodesOf) : [document.createTextNode(String(content))];
}

/** @type {(parent: Element, wanted: Node[]) => void} */
function reconcile(parent, wanted) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const node of [...parent.childNodes].reverse()) {
    const alike = spare.get(keyOf(node)) ?? [];
    spare.set(keyOf(node), alike);
    alike.push(node);
  }
  const placed = wanted.map((node) => {
    const kept = spare.get(keyOf(node))?.pop();
    if (kept) update(kept, node);
    return kept ?? node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of placed) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** @param {Node} node */
function keyOf(node) {
  return `${node.nodeName} ${node instanceof Element ? node.getAttribute("data-key") : ""}`;
}

/** @type {(kept: Node, wanted: Node) => void} */
function update(kept, wanted) {
  if (!(kept instanceof Element && wanted instanceof Element)) {
    if (kept.nodeValue !== wanted.nodeValue) kept.nodeValue = wanted.nodeValue;
    return;
  }
  if (kept.hasAttribute("data-island")) return;
  for (const name of new Set([...kept.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    // Whether a section is open is the reader's choice.
    if (name === "open" || value === kept.getAttribute(name)) continue;
    if (value === null) kept.removeAttribute(name);
    else kept.setAttribute(name, value);
  }
  if (wanted instanceof HTMLElement) for (const name of HANDLERS) Object.assign(kept, { [name]: wanted[name] });
  reconcile(kept, [...wanted.childNodes]);
}
