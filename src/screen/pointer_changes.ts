/** What changes on a page only because the pointer comes to a control. That is no effect of a tap. */
import { areaOf, holdsRect, intersect } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { type Ignoring, movedBeside } from "./change.ts";
import { sharesRow } from "./rows.ts";
import { nameOf } from "./text.ts";
import { closest, holds, isField, visibleNodes } from "./tree.ts";

export function isButtonOrLink({ role }: ScreenNode): boolean {
  return role === "button" || role === "link";
}

/** Adds the changes that the pointer alone explains to those that do not count. */
export function withPointerChanges(ignoring: Ignoring, before: Screen, after: Screen): Ignoring {
  const { hovered } = ignoring;
  if (!hovered) return ignoring;
  const { was, now } = after.changedOnBlur ?? {};
  // The field that the press leaves may format its text.
  const isLeftField = (node: ScreenNode) => isField(node) && [was, now].includes(node.text);
  const isSameDom = before.revision !== undefined && before.revision === after.revision;
  if (isSameDom && !togglesMenu(hovered, before, after)) {
    // A card lifts, and a row shows its buttons until the pointer leaves it.
    return {
      ...ignoring,
      ignoreLayout: true,
      ignores: (it) => isLeftField(it) || isButtonOrBox(it),
    };
  }
  const ignoreLayout = ignoring.ignoreLayout || pushesOthersAside(hovered, before, after);
  return { ...ignoring, ignoreLayout, ignores: isLeftField };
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

/** Whether the control has gone with its menu, or buttons have come up outside its row. */
function togglesMenu(hovered: ScreenNode, before: Screen, after: Screen): boolean {
  const control = twinsOn(after)(hovered);
  if (!control) return true;
  const isInRow = (node: ScreenNode) => {
    const row = closest(control, (it) => holds(it, node));
    return !!row && sharesRow(node, control) && holdsRect(row.bounds, node.bounds);
  };
  const earlierTwinOf = twinsOn(before);
  return visibleNodes(after).some((it) => isButtonOrLink(it) && !earlierTwinOf(it) && !isInRow(it));
}

/** Only the control has another size, as when its border widens, and the rest has moved a little. */
function pushesOthersAside(hovered: ScreenNode, before: Screen, after: Screen): boolean {
  if (before.nodes.length !== after.nodes.length) return false;
  const isResized = ({ index, bounds }: ScreenNode) =>
    areaOf(bounds) !== areaOf(after.nodes[index]?.bounds ?? bounds);
  return isResized(hovered) && !movedBeside(hovered, before, after) &&
    !before.nodes.some((it) => it.children.length === 0 && !holds(hovered, it) && isResized(it));
}
