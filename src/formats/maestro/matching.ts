/** Which element a selector means, by Maestro's rules. */
import { areaOf, holdsRect, type Rect, sameRect, wholeOf } from "../../core/geometry.ts";
import type { Screen, ScreenNode } from "../../core/screen.ts";
import { isScroller } from "../../screen/build.ts";
import { closest, holds, isAppNode, ownerOf } from "../../screen/tree.ts";
import { type Reading, readingsOf } from "./attributes.ts";
import { type Criteria, SIDES, STATES, type Trait, type Wanted } from "./selector.ts";

/** The bounds of what each CSS selector matches. */
export type CssMatches = ReadonlyMap<string, Rect[]>;

const LEAST_SHARE = 0.1;

const TRAITS: Record<Trait, (node: ScreenNode) => boolean> = {
  "text": ({ text }) => text !== "",
  "long-text": ({ text }) => text.length > 200,
  "square": ({ bounds: b }) => Math.abs(1 - (b.right - b.left) / (b.bottom - b.top)) < 0.03,
};

export const LIES: Record<typeof SIDES[number], { edge: "top" | "left"; sign: number }> = {
  below: { edge: "top", sign: 1 },
  above: { edge: "top", sign: -1 },
  rightOf: { edge: "left", sign: 1 },
  leftOf: { edge: "left", sign: -1 },
};

export function bestMatch(
  screen: Screen,
  criteria: Criteria,
  css: CssMatches = new Map(),
): ScreenNode | undefined {
  return firstOf(screen, allMatches(screen, criteria, css));
}

export function allMatches(
  screen: Screen,
  criteria: Criteria,
  css: CssMatches = new Map(),
): ScreenNode[] {
  const shown = shownNodes(screen);
  const found = matchesIn({ screen, css }, shown, criteria);
  if (found.length > 0 || screen.platform === "chromium") return found;
  const kept = new Set(shown);
  const withFlat = screen.nodes.filter((node) => kept.has(node) || isFlat(screen, node));
  return withFlat.length > shown.length ? matchesIn({ screen, css }, withFlat, criteria) : [];
}

/** A match that scrolling would bring into view. */
export function matchOutOfView(screen: Screen, criteria: Criteria, css: CssMatches) {
  const drawn = screen.nodes.filter((node) => !node.hidden && areaOf(node.bounds) > 0);
  return matchesIn({ screen, css }, drawn, criteria).find((node) => !node.visible);
}

/**
 * Maestro takes an element with no height, or no width, for visible. A row that its list has cut
 * down to nothing is left out here.
 */
export function isFlat({ size }: Screen, { bounds, hidden, parent }: ScreenNode): boolean {
  const { left, top, right, bottom } = bounds;
  const sides = [right - left, bottom - top];
  if (hidden || Math.min(...sides) !== 0 || Math.max(...sides) === 0) return false;
  const port = closest(parent, isScroller)?.bounds;
  const isCut = port &&
    (top === bottom
      ? top <= port.top || top >= port.bottom
      : left <= port.left || left >= port.right);
  return !isCut && holdsRect(wholeOf(size), bounds);
}

/** A key of the keyboard, or the status bar, is meant only if nothing in the app matches. */
function firstOf(screen: Screen, matches: ScreenNode[]): ScreenNode | undefined {
  const among = matches.some(isAppNode) ? matches.filter(isAppNode) : matches;
  // On the web the words of a button are most often an element inside it.
  const takesTaps = (node: ScreenNode) =>
    (screen.platform === "chromium" ? ownerOf(screen, node) : node).clickable;
  return among.find(takesTaps) ?? among[0];
}

function shownNodes(screen: Screen): ScreenNode[] {
  const whole = wholeOf(screen.size);
  // Android gives a toast no bounds.
  const shows = ({ visible, bounds, role }: ScreenNode) =>
    visible
      ? areaOf(visible) >= areaOf(bounds) * LEAST_SHARE || holdsRect(bounds, whole)
      : role === "toast" && areaOf(bounds) === 0;
  const kept = new Set<ScreenNode | null>();
  for (const node of screen.nodes.toReversed()) {
    if (kept.has(node) || shows(node)) kept.add(node).add(node.parent);
  }
  return screen.nodes.filter((node) => kept.has(node));
}

interface Search {
  screen: Screen;
  css: CssMatches;
}

/** In tree order, as `nodes` are. */
function matchesIn(search: Search, nodes: ScreenNode[], criteria: Criteria): ScreenNode[] {
  if (criteria.childOf) {
    const parent = firstOf(search.screen, matchesIn(search, nodes, criteria.childOf));
    nodes = parent ? nodes.filter((node) => holds(parent, node)) : [];
  }
  let found: ScreenNode[] = [];
  for (const reading of readingsOf(search.screen)) {
    const tests = ownTests(criteria, search.css, reading);
    found = tests.length === 0 ? nodes : nodes
      .filter((node) => tests.every((test) => test(node)))
      .filter((node, at, all) => !(all[at + 1]?.index < node.end));
    if (found.length > 0) break;
  }
  for (const test of found.length > 0 ? relationTests(search, nodes, criteria) : []) {
    found = found.filter(test);
  }
  if (criteria.index === undefined) return found;
  const chosen = found
    .toSorted((a, b) => a.bounds.top - b.bounds.top || a.bounds.left - b.bounds.left)
    .at(criteria.index);
  return chosen ? [chosen] : [];
}

type NodeTest = (node: ScreenNode) => boolean;

function ownTests(criteria: Criteria, cssMatches: CssMatches, reading: Reading): NodeTest[] {
  const { text, id, width, height, tolerance = 0, traits = [], css } = criteria;
  const near = (length: number, wanted: number) => Math.abs(length - wanted) <= tolerance;
  const tests: (NodeTest | false)[] = [
    ...STATES.map((state) =>
      criteria[state] !== undefined && ((node: ScreenNode) => node[state] === criteria[state])
    ),
    width !== undefined && (({ bounds }) => near(bounds.right - bounds.left, width)),
    height !== undefined && (({ bounds }) => near(bounds.bottom - bounds.top, height)),
    ...traits.map((trait) => TRAITS[trait]),
    css !== undefined &&
    (({ bounds }) => !!cssMatches.get(css)?.some((rect) => sameRect(rect, bounds))),
    !!id && ((node) => hasId(reading.ids(node), id)),
    !!text && ((node) => hasText(reading.texts(node), text)),
  ];
  return tests.filter((test) => test !== false);
}

function* relationTests(
  search: Search,
  nodes: ScreenNode[],
  criteria: Criteria,
): Generator<NodeTest> {
  for (const side of SIDES.filter((side) => criteria[side])) {
    const { edge, sign } = LIES[side];
    const nearest = matchesIn(search, nodes, criteria[side]!)
      .reduce((least, anchor) => Math.min(least, anchor.bounds[edge] * sign), Infinity);
    yield (node) => node.bounds[edge] * sign > nearest;
  }
  if (criteria.containsChild) {
    const parents = new Set(
      matchesIn(search, nodes, criteria.containsChild).map((it) => it.parent),
    );
    yield (node) => parents.has(node);
  }
  for (const descendant of criteria.containsDescendants ?? []) {
    const ancestors = new Set<ScreenNode>();
    for (const match of matchesIn(search, nodes, descendant)) {
      for (let up = match.parent; up && !ancestors.has(up); up = up.parent) ancestors.add(up);
    }
    yield (node) => ancestors.has(node);
  }
}

function fits(value: string, { written, pattern }: Wanted): boolean {
  return value === written || pattern.test(value);
}

/** A no-break space cannot be told from a plain one by whoever wrote the flow. */
function hasText(texts: string[], wanted: Wanted): boolean {
  return texts.some((value) => {
    const spaced = value.replace(/[\n\p{Zs}]/gu, " ");
    return fits(value, wanted) || (spaced !== value && fits(spaced, wanted));
  });
}

function hasId(ids: string[], wanted: Wanted): boolean {
  return ids.some((id) => fits(id, wanted) || fits(id.slice(id.lastIndexOf("/") + 1), wanted));
}
