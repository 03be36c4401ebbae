/** Plain questions about a screen's nodes. */
import { areaOf, holdsPoint, type Point } from "../core/geometry.ts";
import type { Element, Role, Screen, ScreenNode } from "../core/screen.ts";
import { nameOf, quote, shortId } from "./text.ts";

/** Not the keyboard, the status bar or the navigation bar. */
export function isAppNode(node: ScreenNode): boolean {
  return node.windowKind === "app";
}

/** In their order, with "" for an element that has none. */
export function appNamesOn({ nodes }: Screen): string[] {
  return nodes.filter(isAppNode).map(nameOf);
}

/** The app's nodes that can be seen, parents first. */
export function visibleNodes(screen: Screen): ScreenNode[] {
  return screen.nodes.filter((node) => node.visible && isAppNode(node));
}

/** Those of them that have a name. */
export function namedOn(screen: Screen): ScreenNode[] {
  return visibleNodes(screen).filter((node) => nameOf(node) !== "");
}

/** True of a node and itself too. */
export function holds(outer: ScreenNode, inner: ScreenNode): boolean {
  return inner.index >= outer.index && inner.index < outer.end;
}

export function descendantsOf(screen: Screen, node: ScreenNode): ScreenNode[] {
  return screen.nodes.slice(node.index + 1, node.end);
}

/** The node and its descendants. */
export function subtreeOf(screen: Screen, node: ScreenNode): ScreenNode[] {
  return screen.nodes.slice(node.index, node.end);
}

/** The node itself or its nearest ancestor that fits. */
export function closest(
  node: ScreenNode | null,
  fits: (node: ScreenNode) => boolean,
): ScreenNode | undefined {
  while (node && !fits(node)) node = node.parent;
  return node ?? undefined;
}

export function isControl(node: ScreenNode): boolean {
  return node.clickable || node.checkable || node.role === "textfield" || node.role === "slider";
}

/** Its share of the screen's area, from 0 to 1. */
export function shareOf(screen: Screen, node: ScreenNode): number {
  return areaOf(node.visible ?? node.bounds) / (screen.size.width * screen.size.height);
}

/** A clickable page or sheet does not make all that is in it one control. */
export function isPageSized(screen: Screen, node: ScreenNode): boolean {
  return shareOf(screen, node) > 0.4;
}

/** The control that a touch on this node works: itself, or the one that it is a label of. */
export function ownerOf(screen: Screen, node: ScreenNode): ScreenNode {
  const owner = closest(node, (it) => isControl(it) || it.role === "button");
  return owner && !isPageSized(screen, owner) ? owner : node;
}

/** Compose and Material take the tap off the open tab, and leave it on those beside it. */
export function isOpenTab(tab: ScreenNode): boolean {
  if (!tab.selected || !tab.parent || tab.children.length === 0 || isControl(tab)) return false;
  return tab.parent.children.some((it) =>
    it.clickable && it.type === tab.type && it.bounds.top === tab.bounds.top
  );
}

export function isInOpenTab(node: ScreenNode): boolean {
  const tab = closest(node, (it) => isControl(it) || (it.selected && it.children.length > 0));
  return !!tab && isOpenTab(tab);
}

/** The app's control that a touch at this point works. */
export function controlAt(screen: Screen, point: Point): ScreenNode | undefined {
  if (screen.keyboard && holdsPoint(screen.keyboard, point)) return;
  const control = visibleNodes(screen).findLast((it) =>
    isControl(it) && holdsPoint(it.visible!, point)
  );
  return control && !isPageSized(screen, control) ? control : undefined;
}

/** A text, picture or box that takes taps is a button to its user. */
export function shownRole(node: ScreenNode): Role {
  const plain = node.role === "group" || node.role === "text" || node.role === "image";
  if (plain && node.checkable) return "checkbox";
  if (plain && node.clickable) return "button";
  return node.role === "group" && node.scrollable ? "scroll" : node.role;
}

/** React Native's disabled button is a plain box around its text, since it takes no taps. */
export function isEnabled(screen: Screen, node: ScreenNode): boolean {
  const owner = closest(node, (it) => isControl(it) || it.role === "button" || !it.enabled);
  return node.enabled && (!owner || owner.enabled || isPageSized(screen, owner));
}

/**
 * For a check. A web component or a tooltip may have the id on a box around the real button. An action
 * may still aim at that box, which shows the tooltip.
 */
export function isEnabledThroughout(screen: Screen, node: ScreenNode): boolean {
  const parts = descendantsOf(screen, node);
  const button = parts.find((it) => it.role === "button" || it.role === "link");
  const name = deepName(screen, node);
  const isOnlyWrapper = button && name !== "" && name === deepName(screen, button) &&
    parts.every((it) => holds(button, it) || holds(it, button) || !(nameOf(it) || isControl(it)));
  return isEnabled(screen, node) && (!isOnlyWrapper || button.enabled);
}

/** The first node in it that has a name. The node itself if none has. */
export function firstNamedIn({ nodes }: Screen, node: ScreenNode): ScreenNode {
  for (let index = node.index; index < node.end; index++) {
    if (nameOf(nodes[index])) return nodes[index];
  }
  return node;
}

/** Its own name, else the first one inside it. */
export function deepName(screen: Screen, node: ScreenNode): string {
  return nameOf(firstNamedIn(screen, node));
}

/** For messages: `button "Pay" #pay`. */
export function describe(screen: Screen, node: ScreenNode): string {
  const caption = node.role === "textfield" ? node.label || node.hint : "";
  const name = caption || (node.password ? "" : deepName(screen, node));
  const parts = [shownRole(node), name && quote(name), node.id && `#${shortId(node.id)}`];
  return parts.filter(Boolean).join(" ");
}

/** Top to bottom, and left to right among those that share a line. */
export function inReadingOrder(nodes: ScreenNode[]): ScreenNode[] {
  const lines: ScreenNode[][] = [];
  for (const node of nodes.toSorted((a, b) => a.bounds.top - b.bounds.top || a.index - b.index)) {
    const line = lines.at(-1);
    const height = Math.min(...[node, line?.[0] ?? node].map(({ bounds: b }) => b.bottom - b.top));
    if (line && node.bounds.top - line[0].bounds.top < height / 2) line.push(node);
    else lines.push([node]);
  }
  return lines.flatMap((line) => line.sort((a, b) => a.bounds.left - b.bounds.left));
}

/** False for a game, a canvas, a blank page or a screen that is off: it proves nothing. */
export function hasUsableTree(screen: Screen): boolean {
  return visibleNodes(screen).some((node) =>
    node.role === "progress" || node.role === "textfield" || node.text.trim() !== "" ||
    ((isControl(node) || nameOf(node) !== "") && shareOf(screen, node) < 0.8)
  );
}

export const NO_ELEMENTS = "the screen has no readable elements";

/** Why an absence cannot be told from this screen, if it cannot. */
export function whyUnproven(screen: Screen): string | undefined {
  if (screen.blocked) return screen.blocked;
  if (screen.partial) return `only part of the screen could be read (${screen.partial})`;
  if (!hasUsableTree(screen)) return NO_ELEMENTS;
}

/** The same for what may be scrolled out of view, and for a count of it. */
export function whyUncounted(screen: Screen): string | undefined {
  return whyUnproven(screen) ??
    (screen.cutOff ? "the page has too many elements off screen to read them all" : undefined);
}

/**
 * A box that stands for a list of boxes is `mixed` while only some of them are ticked. A component
 * may say so only on the element around its input.
 */
export function toggleState(node: ScreenNode): "checked" | "not_checked" | "mixed" {
  if (node.checkable && closest(node, (it) => !!it.native?.mixed)) return "mixed";
  return node.checked ? "checked" : "not_checked";
}

/** It has the role, and only draws its tick. */
export function isStatelessBox(screen: Screen, node: ScreenNode): boolean {
  return screen.platform === "chromium" && ["checkbox", "radio", "switch"].includes(node.role) &&
    !subtreeOf(screen, node).some((it) => it.checkable);
}

export function isWheel(node: ScreenNode): boolean {
  return /(PickerWheel|NumberPicker)$/.test(node.type);
}

export function isField(node: ScreenNode): boolean {
  return node.role === "textfield";
}

/** Its name is no part of its value, so it still names it when that is what a check reads. */
export function hasNameApart(node: ScreenNode): boolean {
  return isField(node) || (node.checkable && node.text === "");
}

/** A text field, or a select. */
export function takesEntry(node: ScreenNode): boolean {
  return isField(node) || node.type === "select";
}

export function focusedField(screen: Screen): Element | undefined {
  const node = screen.nodes.findLast((it) => it.focused && isAppNode(it) && isField(it));
  return node && { screen, node };
}

/** The launchers of Android's makers, and those of Vega and iOS. */
export function isHomeScreen({ app, platform }: Screen): boolean {
  if (platform === "vega") return app.endsWith("launcherapp");
  return platform !== "chromium" && /launcher\d*(\.|$)|\.home$|\.springboard$/i.test(app);
}

/** The item of a list, or the row of a table, that a node is, or lies in. */
export function rowOf(node: ScreenNode): ScreenNode | undefined {
  return closest(node, (it) => it.parent?.role === "list" || it.type === "tr");
}
