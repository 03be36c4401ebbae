/** The open list of a page's dropdown. */
import type { Element, ScreenNode } from "../core/screen.ts";
import { closest, deepName, holds, subtreeOf, visibleNodes } from "./tree.ts";

/**
 * For an option that its dropdown does not show yet: the list's elements, which go whether or not
 * the app takes the choice. Empty for anything else.
 */
export function listOfNewChoice({ screen, node }: Element): ScreenNode[] {
  if (node.native?.pick !== undefined) return node.selected ? [] : node.parent?.children ?? [];
  const option = closest(node, (it) => it.native?.role === "option");
  const list = option && closest(option, (it) => it.role === "list");
  if (!list || option.selected) return [];
  const beside = visibleNodes(screen).filter((it) => !holds(list, it) && it.text !== "");
  // One with only an icon may set what the tree does not show, such as a theme.
  const showsChoices = beside.some((it) => closest(it, ({ role }) => role === "select"));
  const words = deepName(screen, option);
  return showsChoices && !beside.some(({ text }) => text === words) ? subtreeOf(screen, list) : [];
}
