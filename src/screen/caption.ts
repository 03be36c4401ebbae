/** Finding the control that a text stands beside as its caption. */
import { heightOf } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { sharesColumn, sharesRow } from "./rows.ts";
import { nameOf, normalize } from "./text.ts";
import { closest, descendantsOf, isControl, isField, ownerOf, subtreeOf } from "./tree.ts";

/** The control itself, a nameless one on its line, the field under it, or the only one in its row. */
export function captioned(screen: Screen, node: ScreenNode, fits: (node: ScreenNode) => boolean) {
  const own = closest(node, fits);
  if (own) return own;
  const unit = readAsUnit(screen, node);
  if (unit && fits(unit.field)) return unit.isSure ? unit.field : undefined;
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

/**
 * In `[ ] hours [ ] minutes` and `[ ] kg`, each text names the field before it. That is not sure where
 * the text could as well be the caption of the field after it.
 */
function readAsUnit(screen: Screen, text: ScreenNode) {
  const { cells, line } = lineOf(screen, text);
  const isNameless = (it: ScreenNode) => isField(it) && it.label === "" && !NAME.test(it.hint);
  const alternates = line.length > 0 && line.length % 2 === 0 &&
    line.every((it, place) => place % 2 === 0 ? isNameless(it) : !isField(it));
  if (!alternates || isField(text)) return;
  const [field, next] = [-1, 1].map((step) => cells[cells.indexOf(text) + step]);
  const isNear = gapBetween(field, text) <= 2 * heightOf(text.bounds);
  if (line.length > 2) return { field, isSure: isNear || text === line.at(-1) };
  const mayNameNext = !!next && isField(next) && isOnOrUnder(text, next);
  const headsOtherColumn = mayNameNext && sharesColumn(text, next) && !sharesColumn(field, next);
  return isNear && !headsOtherColumn ? { field, isSure: !mayNameNext } : undefined;
}

/** The fields and words around a text, and those of them that follow one another on its line. */
function lineOf(screen: Screen, text: ScreenNode) {
  const isWord = (it: ScreenNode) =>
    it.children.length === 0 && /\p{L}/u.test(nameOf(it)) && !isControl(ownerOf(screen, it));
  // A side bar at the same height is no part of the line.
  const holdsFields = (it: ScreenNode) => descendantsOf(screen, it).filter(isField).length > 1;
  const group = closest(text, (it) => !it.parent || holdsFields(it))!;
  const cells = descendantsOf(screen, group).filter((it) =>
    it.visible && (isField(it) || isWord(it))
  );
  const at = cells.indexOf(text);
  if (at < 0) return { cells, line: [] };
  let [start, end] = [at, at + 1];
  while (start > 0 && sharesRow(cells[start - 1], text)) start--;
  while (end < cells.length && sharesRow(cells[end], text)) end++;
  return { cells, line: cells.slice(start, end) };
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
  if (!label || !subtreeOf(screen, label).some((it) => it.native?.caption)) {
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
