/** Telling a dialog, a title, a toast and a loading screen from the tree. */
import { intersect, widthOf } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { nameOf, shortId } from "../screen/text.ts";
import {
  closest,
  descendantsOf,
  holds,
  inReadingOrder,
  isAppNode,
  isControl,
  ownerOf,
  shareOf,
  subtreeOf,
  visibleNodes,
} from "../screen/tree.ts";
import { showsOnlyDialog } from "../screen/visibility.ts";

const DIALOG_ID = /^(parentPanel|grant_dialog|dialog_container)$/;
const DIALOG_PART_ID = /(^android:id\/(alertTitle|button1|aerr_\w+)|:id\/permission_message)$/;
const BAR_ID = /(^|_)(toolbar|action_?bar|app_?bar|top_?bar|nav_?bar)$/i;
const TITLE_ID = /^((toolbar|action_?bar|app_?bar|screen|page|header|nav)[_-]?)?title$/i;
export function isToast(node: ScreenNode): boolean {
  return node.role === "toast" || (!isControl(node) && /toast|snackbar/i.test(shortId(node.id)));
}

export function dialogOf(screen: Screen): ScreenNode | undefined {
  const nodes = visibleNodes(screen);
  const part = nodes.findLast((node) => DIALOG_PART_ID.test(node.id));
  return nodes.findLast((node) => node.role === "dialog" || DIALOG_ID.test(shortId(node.id))) ??
    (part && closest(part, (node) => node.parent === null)) ??
    screen.roots.findLast((root) => isAppNode(root) && isDialogWindow(screen, root));
}

/** A small window in the middle that has something to press. A menu hangs at one side. */
function isDialogWindow(screen: Screen, root: ScreenNode): boolean {
  const { left, right, top, bottom } = root.bounds;
  const { width, height } = screen.size;
  return left > 0 && Math.abs(left - (width - right)) < width * 0.02 &&
    top < height / 2 && bottom > height / 2 && shareOf(screen, root) < 0.8 &&
    descendantsOf(screen, root).some(isControl);
}

/** Flutter, React Native and web pages draw dialogs as plain views over a tappable barrier. */
export function mayHoldDialog(screen: Screen): boolean {
  if (screen.platform === "ios" && showsOnlyDialog(screen)) return true;
  const whole = Math.max(...screen.roots.map((root) => shareOf(screen, root)));
  return visibleNodes(screen).some((node) =>
    (node.clickable || !!node.native?.backdrop) && shareOf(screen, node) > whole * 0.8 ||
    !!node.native?.underBackdrop || /dialog|modal|popup/i.test(shortId(node.id))
  );
}

/** The texts in a box, without the captions of its controls. */
export function proseIn(screen: Screen, box: ScreenNode): ScreenNode[] {
  return subtreeOf(screen, box).filter((it) => it.visible && isProse(screen, it));
}

function isProse(screen: Screen, node: ScreenNode): boolean {
  if (nameOf(node) === "" || isControl(node) || node.role === "image") return false;
  const owner = ownerOf(screen, node);
  // A panel that only swallows touches has other controls in it.
  return owner === node ? node.role !== "button" : descendantsOf(screen, owner).some(isControl);
}

/** A page's top bar may be a `nav` too, and its drawer an `aside`. */
function isSidebar({ size }: Screen, { type, role, bounds }: ScreenNode): boolean {
  return (type === "aside" || type === "nav") && role !== "dialog" &&
    widthOf(bounds) < size.width / 2;
}

/** The texts near the top that could be a title, in reading order. */
export function headlinesOf(screen: Screen): ScreenNode[] {
  const bars = visibleNodes(screen).filter(({ type }) => type.endsWith("NavigationBar"));
  // On iOS, a sheet's own bar lies over that of the screen behind it.
  const hiddenBars = bars.filter((bar) =>
    bars.some((other) => other.index >= bar.end && intersect(other.bounds, bar.bounds))
  );
  return inReadingOrder(
    visibleNodes(screen).filter((node) =>
      !hiddenBars.some((bar) => holds(bar, node)) &&
      node.bounds.top < screen.size.height * 0.25 && shareOf(screen, node) < 0.3 &&
      isProse(screen, node) && !closest(node, (it) => it.role === "list" || isSidebar(screen, it))
    ),
  );
}

/** `sure` unless it is only the first text at the top. */
export function titleOf(screen: Screen): { node: ScreenNode; sure: boolean } | undefined {
  const texts = headlinesOf(screen);
  const isBar = (node: ScreenNode) => node.role === "toolbar" || BAR_ID.test(shortId(node.id));
  const headings = texts.filter((node) => node.role === "heading");
  const marked = texts.find((node) => closest(node, isBar)) ??
    texts.find((node) => TITLE_ID.test(shortId(node.id))) ??
    headings.find((node) => closest(node, (it) => it.role === "dialog")) ?? headings[0];
  if (marked) return { node: marked, sure: true };
  const [first] = texts;
  return first?.bounds.top < screen.size.height * 0.12 ? { node: first, sure: false } : undefined;
}
