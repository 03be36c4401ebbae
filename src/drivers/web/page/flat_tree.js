/** The tree as it is drawn: shadow roots in place of their hosts' children, slots filled. */

/** Roots that a script cannot reach from their host. The driver hands them in. */
export const closedRoots = new WeakMap();

/** A form's own `matches` may be one of its fields. */
export function matches(element, selector) {
  return Element.prototype.matches.call(element, selector);
}

export function shadowOf(element) {
  return element.shadowRoot ?? closedRoots.get(element);
}

export function drawnChildren(element) {
  const shadow = shadowOf(element);
  if (shadow) return shadow.childNodes;
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  if (element.localName === "details" && !element.open) {
    return element.querySelectorAll(":scope > summary:first-of-type");
  }
  return element.childNodes;
}

export function composedParent(node) {
  const parent = node.parentNode;
  return parent instanceof ShadowRoot ? parent.host : parent;
}

function drawnParent(node) {
  if (node.assignedSlot) return node.assignedSlot;
  const slots = node.parentNode && closedRoots.get(node.parentNode)?.querySelectorAll("slot");
  return [...slots ?? []].find((slot) => slot.assignedNodes().includes(node)) ??
    composedParent(node);
}

/** The node, then all that it is drawn inside. */
export function ancestry(node) {
  const chain = [];
  for (let at = node; at instanceof Element; at = drawnParent(at)) chain.push(at);
  return chain;
}

export function elementAt({ x, y }) {
  let element = document.elementFromPoint(x, y);
  while (element) {
    const inner = shadowOf(element)?.elementFromPoint(x, y);
    if (!inner || inner === element || !ancestry(inner).includes(element)) break;
    element = inner;
  }
  return element;
}

export function focusedElement() {
  let element = document.activeElement;
  while (element && shadowOf(element)?.activeElement) element = shadowOf(element).activeElement;
  return element === document.body ? null : element;
}

const MAY_HOST =
  /-|^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;
const probed = new WeakMap();
export const suspects = new Map();

/** Notes an element that may have gained a closed root, or a frame, since it was last probed. */
export function suspect(element, box) {
  if (shadowOf(element) || !MAY_HOST.test(element.localName)) return;
  // Attaching a root causes no mutation record, but it comes with an upgrade or a new size.
  const state = element.firstChild ? matches(element, ":defined") : box.bottom - box.top;
  if (probed.get(element) !== state) suspects.set(element, state);
}

/** The smallest subtree that holds every suspect. */
export function suspectSubtree() {
  let chain;
  for (const element of suspects.keys()) {
    if (!element.isConnected) continue;
    const own = [];
    for (let at = element; at; at = composedParent(at)) own.push(at);
    chain = chain ? chain.slice(chain.findIndex((at) => own.includes(at))) : own;
  }
  return chain?.[0] ?? document.head ?? document;
}

export function clearSuspects() {
  for (const [element, state] of suspects) probed.set(element, state);
  suspects.clear();
}
