/** Whether two reads show the same screen. The system's bars never count. */
import { edgesOf } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { deepName, isAppNode } from "./tree.ts";

/** Elements whose text changes by itself, such as a countdown, by `placeOf`. */
export type Ticking = ReadonlySet<string>;

const CLOCK = /\d{1,2}:\d\d(:\d\d)?/g;

function placeOf(node: ScreenNode): string {
  return `${node.type}\0${node.id}\0${node.id ? "" : node.bounds.top}`;
}

function wordsOf(node: ScreenNode): string {
  return `${node.text}\0${node.label}\0${node.hint}`;
}

/** Equal for screens that differ only in a clock or in `ticking` elements. */
export function signatureOf(screen: Screen, ticking?: Ticking): string {
  const parts = [screen.app, screen.window, !!screen.keyboard, screen.size.width];
  for (const node of screen.nodes) {
    if (!isAppNode(node)) continue;
    if (ticking?.size && ticking.has(placeOf(node))) continue;
    const words = node.role === "textfield" ? wordsOf(node) : wordsOf(node).replace(CLOCK, "#");
    const { enabled, checked, selected, focused, hidden } = node;
    const flags = [enabled, checked, selected, focused, hidden].map(Number).join("");
    parts.push(node.type, node.id, words, flags, edgesOf(node.bounds).join());
  }
  return parts.join("\n");
}

export function sameScreen(a: Screen, b: Screen, ticking?: Ticking): boolean {
  return a === b || signatureOf(a, ticking) === signatureOf(b, ticking);
}

/** The elements that differ between two reads only in their digits. */
export function tickingBetween(a: Screen, b: Screen): Set<string> {
  const ticking = new Set<string>();
  const [before, after] = [a, b].map((screen) => screen.nodes.filter(isAppNode));
  if (before.length !== after.length) return ticking;
  const digitless = (node: ScreenNode) => wordsOf(node).replace(/\d+/g, "#");
  after.forEach((node, at) => {
    const was = before[at];
    if (wordsOf(was) !== wordsOf(node) && digitless(was) === digitless(node)) {
      ticking.add(placeOf(node));
    }
  });
  return ticking;
}

/** Nothing moved, came or went, though numbers may have ticked. */
export function isStill(a: Screen, b: Screen): boolean {
  return sameScreen(a, b) || sameScreen(a, b, tickingBetween(a, b));
}

/** A ring or bar that states its percentage is content, not a sign of loading. */
export function spinnersOf(screen: Screen): ScreenNode[] {
  return screen.nodes.filter((it) =>
    it.role === "progress" && it.visible && isAppNode(it) && !/\d/.test(deepName(screen, it))
  );
}
