/** What changes on a page only because the pointer comes to a control. That is no effect of a tap. */
import { areaOf, heightOf, holdsRect, intersect, type Rect, widthOf } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { type Ignoring, movedBeside } from "./change.ts";
import { sharesRow } from "./rows.ts";
import { nameOf } from "./text.ts";
import { closest, holds, visibleNodes } from "./tree.ts";

export function isButtonOrLink({ role }: ScreenNode): boolean {
  return role === "button" || role === "link";
}

/** Adds the changes that the pointer alone explains to those that do not count. */
export function withPointerChanges(given: Ignoring, before: Screen, after: Screen): Ignoring {
  const { hovered } = given;
  if (!hovered) return given;
  const ignoring = { ...given, changedOnBlur: after.changedOnBlur };
  const isSameDom = before.revision !== undefined && before.revision === after.revision;
  if (isSameDom && togglesRowButtons(hovered, before, after)) {
    return { ...ignoring, ignoreLayout: true, ignores: isButtonOrBox };
  }
  const ignoreLayout = given.ignoreLayout || (isSameDom && onlyLifts(before, after)) ||
    pushesOthersAside(hovered, before, after);
  return { ...ignoring, ignoreLayout };
}

/** A button comes and goes with all that is in it, and with the boxes around it. */
function isButtonOrBox(node: ScreenNode): boolean {
  return !node.checkable && (node.role === "group" || !!closest(node, isButtonOrLink));
}

/** Gives a search for the button of that screen with another's name and about its place. */
function twinsOn(screen: Screen): (node: ScreenNode) => ScreenNode | undefined {
  const byName = Map.groupBy(visibleNodes(screen).filter(isButtonOrLink), nameOf);
  return (node) => byName.get(nameOf(node))?.find((it) => intersect(it.bounds, node.bounds));
}

function buttonsOnlyOn(screen: Screen, other: Screen): ScreenNode[] {
  const twinOf = twinsOn(other);
  return visibleNodes(screen).filter((it) => isButtonOrLink(it) && !twinOf(it));
}

/** A row shows its buttons until the pointer leaves it. Any others that come or go are a menu's. */
function togglesRowButtons(hovered: ScreenNode, before: Screen, after: Screen): boolean {
  const control = twinsOn(after)(hovered);
  if (!control) return false;
  const isInRow = (node: ScreenNode) => {
    const row = closest(control, (it) => holds(it, node));
    return !!row && sharesRow(node, control) && holdsRect(row.bounds, node.bounds);
  };
  const [gone, come] = [buttonsOnlyOn(before, after), buttonsOnlyOn(after, before)];
  return gone.length + come.length > 0 && come.every(isInRow) &&
    gone.every((it) => sharesRow(it, gone[0]));
}

/** A card lifts by no more than this, and its picture grows by no more than this share at each edge. */
const LIFT_PX = 16;
const ZOOM = 0.1;

function onlyLifts(before: Screen, after: Screen): boolean {
  return before.nodes.length === after.nodes.length && before.nodes.every(({ bounds }, at) => {
    const now = after.nodes[at].bounds;
    const staysNear = (size: number) => (edge: keyof Rect) =>
      Math.abs(bounds[edge] - now[edge]) <= Math.max(LIFT_PX, size * ZOOM);
    return (["left", "right"] as const).every(staysNear(widthOf(bounds))) &&
      (["top", "bottom"] as const).every(staysNear(heightOf(bounds)));
  });
}

/** Only the control has another size, as when its border widens, and the rest has moved a little. */
function pushesOthersAside(hovered: ScreenNode, before: Screen, after: Screen): boolean {
  if (before.nodes.length !== after.nodes.length) return false;
  const isResized = ({ index, bounds }: ScreenNode) =>
    areaOf(bounds) !== areaOf(after.nodes[index]?.bounds ?? bounds);
  return isResized(hovered) && !movedBeside(hovered, before, after) &&
    !before.nodes.some((it) => it.children.length === 0 && !holds(hovered, it) && isResized(it));
}
