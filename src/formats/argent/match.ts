/** Which nodes a selector means, by Argent's rules: ambiguity is no error, and covering is ignored. */
import { areaOf, type Rect } from "../../core/geometry.ts";
import type { Screen } from "../../core/screen.ts";
import { normalize, shortId, testIdOf, textMatcher } from "../../screen/text.ts";
import type { Fields, FlowSelector } from "./flow.ts";
import { type FlowNode, flowNodes } from "./nodes.ts";

/** In fractions of the screen. */
export const TOLERANCE = 0.005;

export interface Match extends FlowNode {
  /** How many of the selector's fields it matches in full. */
  exact: number;
}

interface FieldTest {
  holds(node: FlowNode): boolean;
  inFull(node: FlowNode): boolean;
}

/** Patterns remember their answers, so each selector's tests are made once. */
const tests = new WeakMap<Fields, FieldTest[]>();

function testsOf(fields: Fields): FieldTest[] {
  if (!tests.has(fields)) {
    const { id, text, role } = fields;
    tests.set(fields, [
      ...(id === undefined ? [] : [idTest(id.toLowerCase())]),
      ...(text === undefined ? [] : [textTest(text, (node) => node.texts)]),
      ...(role === undefined ? [] : [textTest(role, (node) => [node.role])]),
    ]);
  }
  return tests.get(fields)!;
}

function idTest(wanted: string): FieldTest {
  const is = (id?: string) => id?.toLowerCase() === wanted;
  return {
    holds: ({ node }) => is(node.id) || is(shortId(node.id)) || is(testIdOf(node)),
    inFull: ({ node }) => is(node.id) || is(testIdOf(node)),
  };
}

function textTest(
  wanted: NonNullable<Fields["text"]>,
  textsOf: (node: FlowNode) => string[],
): FieldTest {
  const [part, whole] = typeof wanted === "string"
    ? [textMatcher(wanted, "contains"), (text: string) => normalize(text) === normalize(wanted)]
    : [textMatcher(wanted.matches, "regex"), textMatcher(`^(?:${wanted.matches})$`, "regex")];
  return { holds: (node) => textsOf(node).some(part), inFull: (node) => textsOf(node).some(whole) };
}

/** Visible or not, in the tree's order. */
export function allMatches(screen: Screen, selector: FlowSelector): Match[] {
  if (typeof selector === "string") {
    const byId = allMatches(screen, { id: selector });
    if (byId.some((match) => match.visible)) return byId;
    return [...allMatches(screen, { text: selector }), ...byId];
  }
  const fields = testsOf(selector);
  let found = flowNodes(screen).filter((node) => fields.every(({ holds }) => holds(node)));
  const anchors = (scope: FlowSelector) => found.length > 0 ? visibleMatches(screen, scope) : [];
  for (
    const [scope, relates] of [[selector.within, isWithin], [selector.after, isAfter]] as const
  ) {
    if (scope === undefined) continue;
    const others = anchors(scope);
    found = found.filter((node) => others.some((other) => relates(node, other)));
  }
  if (selector.next !== undefined) {
    const nearest = new Set(anchors(selector.next).map((anchor) => nextAfter(anchor, found)));
    found = found.filter((node) => nearest.has(node));
  }
  return found.map((node) => ({ ...node, exact: fields.filter((it) => it.inFull(node)).length }));
}

export function visibleMatches(screen: Screen, selector: FlowSelector): Match[] {
  return allMatches(screen, selector).filter((match) => match.visible);
}

/** The one that an action takes. Of two with one frame, the later is the inner or the upper. */
export function bestMatch(screen: Screen, selector: FlowSelector): Match | undefined {
  return least(
    visibleMatches(screen, selector),
    ({ exact, node }) => [-exact, ...sizeAndPlace(node.visible!), -node.index],
  );
}

function sizeAndPlace(rect: Rect): number[] {
  return [areaOf(rect), rect.top, rect.left];
}

/** The one that a text condition reads. */
export function firstMatch(screen: Screen, selector: FlowSelector): Match | undefined {
  return least(visibleMatches(screen, selector), ({ frame }) => [frame.top, frame.left]);
}

function least<T>(items: T[], rank: (item: T) => number[]): T | undefined {
  let best: { item: T; keys: number[] } | undefined;
  for (const item of items) {
    const keys = rank(item);
    const order = best && keys.map((key, at) => key - best!.keys[at]).find(Boolean);
    if (!best || (order ?? 0) < 0) best = { item, keys };
  }
  return best?.item;
}

export function liesInside(inner: Rect, outer: Rect): boolean {
  return inner.left >= outer.left - TOLERANCE && inner.right <= outer.right + TOLERANCE &&
    inner.top >= outer.top - TOLERANCE && inner.bottom <= outer.bottom + TOLERANCE;
}

function isWithin(node: FlowNode, other: FlowNode): boolean {
  return node.node !== other.node && liesInside(node.frame, other.frame);
}

function isBelow({ frame }: FlowNode, other: FlowNode): boolean {
  return frame.top >= other.frame.bottom - TOLERANCE;
}

function isAfter(node: FlowNode, other: FlowNode): boolean {
  if (node.node === other.node) return false;
  return isBelow(node, other) ||
    !isBelow(other, node) && node.frame.left >= other.frame.right - TOLERANCE;
}

function nextAfter(anchor: FlowNode, nodes: FlowNode[]): FlowNode | undefined {
  return least(nodes.filter((node) => node.visible && isAfter(node, anchor)), (node) => {
    const { top, left } = node.frame;
    return [...isBelow(node, anchor) ? [1, top, left] : [0, left, top], areaOf(node.frame)];
  });
}
