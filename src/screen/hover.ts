/** What a page's style alone changes as the pointer comes to a control. That is no effect of a tap. */
import { intersect } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import type { Ignoring } from "./change.ts";
import { sharesRow } from "./rows.ts";
import { nameOf } from "./text.ts";
import { closest, visibleNodes } from "./tree.ts";

export function isButtonOrLink({ role }: ScreenNode): boolean {
  return role === "button" || role === "link";
}

/** Adds the changes that the pointer alone explains to those that do not count. */
export function withHoverStyles(ignoring: Ignoring, before: Screen, after: Screen): Ignoring {
  const { hovered } = ignoring;
  const isOnlyRestyled = before.revision !== undefined && before.revision === after.revision;
  if (!hovered || !isOnlyRestyled || opensMenu(hovered, before, after)) return ignoring;
  // A border that widens, or a button that comes, pushes its neighbours aside.
  return { ...ignoring, ignoreLayout: true, ignores: mayBeRowAction };
}

/** A row may show its buttons only under the pointer, each with the boxes around it. */
function mayBeRowAction(node: ScreenNode): boolean {
  return !node.checkable && (node.role === "group" || !!closest(node, isButtonOrLink));
}

/** Buttons that come up outside the control's row are a menu, which the tap may be meant to open. */
function opensMenu(hovered: ScreenNode, before: Screen, after: Screen): boolean {
  const [was, now] = [before, after].map((it) => visibleNodes(it).filter(isButtonOrLink));
  const isNew = (node: ScreenNode) =>
    !was.some((it) => nameOf(it) === nameOf(node) && intersect(it.bounds, node.bounds));
  return now.some((it) => !sharesRow(it, hovered) && isNew(it));
}
