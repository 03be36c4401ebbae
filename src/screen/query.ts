/** Naming an element by what it is, and finding all that the name fits. */
import { byLikeness } from "../core/nearest.ts";
import type { Role, Screen, ScreenNode } from "../core/screen.ts";
import { isDecorated, plainNamesOf } from "./plain_name.ts";
import { hasId, type MatchMode, nameOf, quote, textMatcher, tidy } from "./text.ts";
import {
  holds,
  inReadingOrder,
  isAppNode,
  isControl,
  isField,
  ownerOf,
  shownRole,
  visibleNodes,
} from "./tree.ts";
import { isSystemToast } from "./visibility.ts";
import { keepWithin } from "./within.ts";

export interface Query {
  text?: string;
  label?: string;
  id?: string;
  role?: Role;
  within?: string;
  /** Applied by whoever picks one match, not by `findAll`. */
  nth?: number;
  match?: MatchMode;
}

export function describeQuery(query: Query): string {
  const verb = { contains: "containing ", regex: "matching ", exact: "", normalized: "" };
  const how = verb[query.match ?? "normalized"];
  return [
    query.role && `role ${query.role}`,
    query.text !== undefined && `text ${how}${quote(query.text)}`,
    query.label !== undefined && `label ${how}${quote(query.label)}`,
    query.id !== undefined && `id ${quote(query.id)}`,
  ].filter(Boolean).join(" and ") + (query.within ? ` within ${quote(query.within)}` : "");
}

/** The system's toasts that match. They show, but have no place to be touched at. */
export function findToasts(screen: Screen, query: Query): ScreenNode[] {
  if (query.within !== undefined) return [];
  return screen.roots.filter(isSystemToast).filter(matcherFor(screen, query, false));
}

/**
 * The visible matches in reading order, each element once. `offScreen` gives the others.
 * `loosely` adds those that may or may not be `within`.
 */
export function findAll(
  screen: Screen,
  query: Query,
  { offScreen = false, loosely = false } = {},
): ScreenNode[] {
  const byName = query.text !== undefined || query.label !== undefined;
  const pool = screen.nodes.filter((node) => isAppNode(node) && !node.visible === offScreen);
  const matches = matcherFor(screen, query, byName);
  let found = pool.filter(matches);
  if (byName && found.length === 0 && query.match !== "exact") {
    found = pool.filter((it) => isDecorated(it) && matches({ ...it, ...plainNamesOf(it) }));
  }
  if (query.within !== undefined) found = keepWithin(screen, found, query.within, { loosely });
  if (query.text !== undefined) found = preferNames(found, query);
  return inReadingOrder(byName ? oneEach(screen, found) : found);
}

function matcherFor(screen: Screen, query: Query, byName: boolean): (node: ScreenNode) => boolean {
  const { text, label, id, role, match = "normalized" } = query;
  const isText = text === undefined ? undefined : textMatcher(text, match);
  const isLabel = label === undefined ? undefined : textMatcher(label, match);
  return (node) => {
    if (isText && ![node.text, node.label, node.hint].some(isText)) return false;
    if (isLabel && !isLabel(node.label)) return false;
    // A label answers for the id and the role of the control that it sits in.
    const faces = byName ? [node, ownerOf(screen, node)] : [node];
    return (id === undefined || faces.some((face) => hasId(face, id))) &&
      (role === undefined || faces.some((face) => face.role === role || shownRole(face) === role));
  };
}

/** A label or hint hidden behind another text counts only when nothing shows the words. */
function preferNames(
  found: ScreenNode[],
  { text = "", match = "normalized" }: Query,
): ScreenNode[] {
  const fits = textMatcher(text, match);
  const named = found.filter((node) => fits(nameOf(node)) || node.role === "textfield");
  return named.length > 0 ? named : found;
}

/**
 * Of matches in tree order, drops an ancestor that only repeats a descendant's text, and keeps one
 * for each control however many of its parts match.
 */
export function oneEach(screen: Screen, found: ScreenNode[]): ScreenNode[] {
  const innermost = found.filter((node, at) => !found[at + 1] || !holds(node, found[at + 1]));
  const byOwner = new Map<ScreenNode, ScreenNode>();
  for (const node of innermost) {
    const owner = ownerOf(screen, node);
    const kept = byOwner.get(owner);
    if (!kept || (kept.text === "" && node.text !== "")) byOwner.set(owner, node);
  }
  const labels = new Set(found.filter(isControl).map((node) => tidy(node.label)));
  // A web form's <label> stands beside the control that it names, not inside it.
  return [...byOwner.values()].filter((it) => !it.native?.caption || !labels.has(tidy(it.text)));
}

const MOST_COMPARED = 1000;

/** The texts on screen that are most like `wanted`. */
export function nearestTexts(screen: Screen, wanted: string, count = 5): string[] {
  // A field with so few characters may hold a part of a secret code.
  const mayBeSecret = (node: ScreenNode) =>
    node.password || (isField(node) && /^.{1,3}$/.test(node.text));
  const names = visibleNodes(screen).filter((node) => !mayBeSecret(node)).map(nameOf).filter(
    Boolean,
  );
  return byLikeness(wanted, names.slice(0, MOST_COMPARED).map(tidy)).slice(0, count);
}
