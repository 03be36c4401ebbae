/** What a page's style alone changes as the pointer comes to a control. That is no effect of a tap. */
import { areaOf, heightOf, holdsRect, intersect, type Rect } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { type Ignoring, movedBeside } from "./change.ts";
import { sharesRow } from "./rows.ts";
import { nameOf } from "./text.ts";
import { closest, holds, visibleNodes } from "./tree.ts";

export function isButtonOrLink({ role }: ScreenNode): boolean {
  return role === "button" || role === "link";
}

/** Adds the changes that the pointer alone explains to those that do not count. */
export function withHoverStyles(ignoring: Ignoring, before: Screen, after: Screen): Ignoring {
  const { hovered } = ignoring;
  if (!hovered) return ignoring;
  if (onlyRowButtonsDiffer(hovered, before, after)) {
    return { ...ignoring, ignoreLayout: true, ignores: isButtonOrBox };
  }
  return pushesOthersAside(hovered, before, after) ? { ...ignoring, ignoreLayout: true } : ignoring;
}

/** A button comes and goes with all that is in it, and with the boxes around it. */
function isButtonOrBox(node: ScreenNode): boolean {
  return !node.checkable && (node.role === "group" || !!closest(node, isButtonOrLink));
}

/**
 * A row may show its buttons only under the pointer. Those that come up outside the control's row
 * are a menu, which the tap may be meant to open.
 */
function onlyRowButtonsDiffer(hovered: ScreenNode, before: Screen, after: Screen): boolean {
  if (before.revision === undefined || before.revision !== after.revision) return false;
  const [was, now] = [before, after].map((it) => visibleNodes(it).filter(isButtonOrLink));
  const [wasByName, nowByName] = [was, now].map((all) => Map.groupBy(all, nameOf));
  const twinIn = (others: typeof wasByName, node: ScreenNode) =>
    others.get(nameOf(node))?.find((it) => intersect(it.bounds, node.bounds));
  const control = twinIn(nowByName, hovered);
  if (!control) return false;
  const came = now.filter((it) => !twinIn(wasByName, it));
  const isInRow = (node: ScreenNode) => {
    const row = closest(control, (it) => holds(it, node));
    return !!row && sharesRow(node, control) && holdsRect(row.bounds, node.bounds);
  };
  return came.length > 0 ? came.every(isInRow) : now.length < was.length;
}

/** The control has another size, as when its border widens, and the rest has only moved a little. */
function pushesOthersAside(hovered: ScreenNode, before: Screen, after: Screen): boolean {
  if (before.nodes.length !== after.nodes.length) return false;
  const differsIn = (sizeOf: (rect: Rect) => number, { index, bounds }: ScreenNode) =>
    sizeOf(bounds) !== sizeOf(after.nodes[index]?.bounds ?? bounds);
  return differsIn(areaOf, hovered) && !movedBeside(hovered, before, after) &&
    !before.nodes.some((it) =>
      it.children.length === 0 && !holds(hovered, it) && differsIn(heightOf, it)
    );
}
