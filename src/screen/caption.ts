/** Finding the control that a text stands beside as its caption. */
import { heightOf } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { sharesColumn, sharesRow } from "./rows.ts";
import { nameOf, normalize } from "./text.ts";
import { closest, descendantsOf, isControl, isField, ownerOf } from "./tree.ts";

/** The control itself, a nameless one on its line, the field under it, or the only one in its row. */
export function captioned(screen: Screen, node: ScreenNode, fits: (node: ScreenNode) => boolean) {
  const own = closest(node, fits);
  if (own) return own;
  const measured = fieldOfUnit(screen, node);
  if (measured && fits(measured)) return measured;
  const isNameless = (it: ScreenNode) => it.role === "textfield" || nameOf(it) === "";
  const counts = (it: ScreenNode) => fits(it) || nameOf(it) !== "";
  const following = screen.nodes.slice(node.index + 1).filter(counts);
  const next = fieldInColumnOf(node, following, fits) ?? following[0];
  const previous = screen.nodes.slice(0, node.index).findLast(counts);
  const [beside, other] = [next, previous].filter((it) =>
    it && fits(it) && isNameless(it) && !isControl(node) &&
    (it.role === "textfield" ? it === next && isOnOrUnder(node, it) : sharesRow(node, it))
  );
  if (beside && !other) return beside;
  const inRow = descendantsOf(screen, ownerOf(screen, node)).filter(fits);
  return inRow.length === 1 ? inRow[0] : undefined;
}

/** A placeholder such as `HH` or `0.00` has too few letters to be a name. */
const NAME = /\p{L}{4}/u;

/** On a line that reads `[ ] hours [ ] minutes`, each text names the field before it. */
function fieldOfUnit(screen: Screen, unit: ScreenNode): ScreenNode | undefined {
  const isWord = (it: ScreenNode) =>
    it.children.length === 0 && /\p{L}/u.test(nameOf(it)) && !isControl(ownerOf(screen, it));
  const isNameless = (it: ScreenNode) => isField(it) && it.label === "" && !NAME.test(it.hint);
  // A side bar at the same height is no part of the line.
  const group = closest(
    unit,
    (it) => !it.parent || descendantsOf(screen, it).filter(isField).length > 1,
  )!;
  const cells = descendantsOf(screen, group).filter((it) =>
    it.visible && (isField(it) || isWord(it))
  );
  const at = cells.indexOf(unit);
  if (at < 1) return;
  let [start, end] = [at, at + 1];
  while (start > 0 && sharesRow(cells[start - 1], unit)) start--;
  while (end < cells.length && sharesRow(cells[end], unit)) end++;
  const line = cells.slice(start, end);
  const alternates = line.length % 2 === 0 &&
    line.every((it, place) => place % 2 === 0 ? isNameless(it) : !isField(it));
  if (!alternates || isField(unit)) return;
  const [field, next] = [cells[at - 1], cells[at + 1]];
  const isNear = gapBetween(field, unit) <= 2 * heightOf(unit.bounds);
  const isOverNext = next && isField(next) && sharesColumn(unit, next) && isOnOrUnder(unit, next) &&
    !sharesColumn(field, next);
  return isNear && !isOverNext ? field : undefined;
}

function gapBetween({ bounds: a }: ScreenNode, { bounds: b }: ScreenNode): number {
  return Math.max(a.left, b.left) - Math.min(a.right, b.right);
}

/** A form with two columns may list both captions, and then both fields. */
function fieldInColumnOf(
  caption: ScreenNode,
  following: ScreenNode[],
  fits: (node: ScreenNode) => boolean,
) {
  for (const node of following) {
    if (sharesColumn(caption, node)) return isField(node) && fits(node) ? node : undefined;
    const isOtherCaption = !isField(node) && sharesRow(caption, node);
    const isOtherField = isField(node) && !sharesRow(caption, node) && isOnOrUnder(caption, node);
    if (!isOtherCaption && !isOtherField) return;
  }
}

/** The control of the page's `<label>` that this is or lies in. A touch on either works it. */
export function controlLabelledBy(screen: Screen, node: ScreenNode): ScreenNode | undefined {
  const label = closest(node, (it) => it.type === "label");
  if (!label || !screen.nodes.slice(label.index, label.end).some((it) => it.native?.caption)) {
    return;
  }
  const takesValue = (it: ScreenNode) => it.type !== "label" && (it.checkable || isField(it));
  // A link in a label is a control of its own.
  if (ownerOf(screen, node).role === "link") return;
  const inside = descendantsOf(screen, label).filter(takesValue);
  const controls = inside.length > 0
    ? inside
    : screen.nodes.filter((it) => takesValue(it) && normalize(it.label) === normalize(label.text));
  return controls.length === 1 ? controls[0] : undefined;
}

function isOnOrUnder({ bounds: caption }: ScreenNode, { bounds: control }: ScreenNode): boolean {
  return control.bottom > caption.top &&
    control.top - caption.bottom < caption.bottom - caption.top;
}
