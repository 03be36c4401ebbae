/**
 * Types only. This folder runs in a page, so check.json checks it against the DOM.
 *
 * @typedef {{ x: number, y: number }} Point
 * @typedef {{ left: number, top: number, right: number, bottom: number }} Box
 * @typedef {Record<"view" | "flow" | "absolute" | "fixed", Box>} Clips
 * @typedef {CSSStyleDeclaration} Style
 * @typedef {Document | ShadowRoot} Root
 */

/**
 * @typedef {"enabled" | "clickable" | "checkable" | "checked" | "selected" | "focused"
 *   | "focusable" | "scrollable" | "password" | "hidden" | "matched"} Flag
 * @typedef {"role" | "text" | "label" | "hint" | "id" | "invalid"} Name
 * @typedef {{ type: string, maxLength?: number, native: Record<string, string | undefined> }
 *   & Partial<Record<Flag, boolean> & Record<Name, string>>} Facts
 */

/**
 * What `read_page.ts` receives.
 * @typedef {object} Place
 * @property {Box} bounds
 * @property {Box} clip
 * @property {Point | { cover: string }} [hit]
 * @property {PageNode[]} [children]
 * @property {Point & { index: number, scaleX: number, scaleY: number }} [frame]
 *
 * @typedef {Facts & Place} PageNode
 */

/**
 * A filled box, and the fixed or sticky element that it is or lies in.
 * @typedef {Entry & { pinned: Element }} Float
 *
 * @typedef {object} Entry
 * @property {Element} element
 * @property {PageNode} node
 * @property {Element} [owner] The nearest clickable element around it.
 * @property {Element | Range} [standIn] What is drawn in its place.
 */

/**
 * What `work.js` says of its document. Times are in ms since 1970.
 * @typedef {object} Work
 * @property {boolean} rendering
 * @property {boolean} [watchesView] The page may have an `IntersectionObserver`.
 * @property {number} inputAt
 * @property {number} [answeredAt] When an input's request that writes or fails was last answered.
 * @property {{ name: string, causedAt: number }[]} requests
 * @property {{ name: string, causedAt: number }[]} sequels
 * @property {number} [quietForMs]
 * @property {number} [beatMs]
 * @property {boolean} [onlyOlderTimers]
 */

export {};
