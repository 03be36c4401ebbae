/** Dividing an XCUITest tree into the app, the keyboard and the status bar. */
import { intersect, type Rect, rectOf, type Size } from "../../core/geometry.ts";
import type { RawNode, RawWindow } from "../../core/screen.ts";
import { narrowJoinedLabels } from "./joined_labels.ts";
import { shortType } from "./roles.ts";

export interface IosWindows {
  windows: RawWindow[];
  /** With the suggestion strip. */
  keyboard: Rect | null;
}

/** Takes the keyboard and the status bars out of `roots`, which it changes. */
export function splitWindows(roots: RawNode[], { width, height }: Size): IosWindows {
  const screen = rectOf(0, 0, width, height);
  for (const root of roots) {
    // The application's name is not on the screen, so no query for a text may find it.
    if (shortType(root.type) === "Application") Object.assign(root, { label: "", id: "" });
    narrowJoinedLabels(root, screen);
  }
  const inputViews = detach(roots, (node) => isInputView(node, screen));
  const statusBars = detach(roots, ({ type }) => shortType(type) === "StatusBar");
  const windows: RawWindow[] = [{ kind: "app", roots }];
  if (inputViews.length > 0) windows.push({ kind: "keyboard", roots: inputViews });
  if (statusBars.length > 0) windows.push({ kind: "system", roots: statusBars });
  return { windows, keyboard: inputViews[0] ? intersect(inputViews[0].bounds, screen) : null };
}

/**
 * A view around a keyboard that is smaller than the screen; the outermost has the suggestion strip
 * too. With a hardware keyboard, the soft one stays in the tree below the screen's edge.
 */
function isInputView(node: RawNode, screen: Rect): boolean {
  const holdsKeyboard = ({ role, bounds, children = [] }: RawNode): boolean =>
    role === "keyboard" ? intersect(bounds, screen) !== null : children.some(holdsKeyboard);
  return node.bounds.top > screen.top && holdsKeyboard(node);
}

/** Takes the outermost matches out of the trees. */
function detach(nodes: RawNode[], matches: (node: RawNode) => boolean): RawNode[] {
  return [...nodes].flatMap((node) =>
    matches(node) ? nodes.splice(nodes.indexOf(node), 1) : detach(node.children ?? [], matches)
  );
}
