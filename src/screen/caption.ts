/** Finding the control that a text stands beside as its caption. */
import { centerOf, heightOf } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { sharesColumn, sharesRow } from "./rows.ts";
import { nameOf, normalize } from "./text.ts";
import { closest, descendantsOf, isControl, isField, ownerOf } from "./tree.ts";

/** The control itself, a nameless one on its line, the field under it, or the only one in its row. */
export function captioned(screen: Screen, node: ScreenNode, fits: (node: ScreenNode) => boolean) {
  const own = closest(node, fits);
  if (own) return own;
  const unit = fieldBefore(screen, node);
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

/** A unit follows its field, as in `[ ] hours [ ] minutes`. In `Min [ ] Max [ ]` none does. */
function fieldBefore(screen: Screen, caption: ScreenNode) {
  const height = heightOf(caption.bounds);
  const isLevel = ({ bounds }: ScreenNode) =>
    Math.abs(centerOf(bounds).y - centerOf(caption.bounds).y) < height / 2;
  const isCaption = (it: ScreenNode) =>
    it.children.length === 0 && nameOf(it) !== "" && !isControl(it);
  const line = screen.nodes.filter((it) =>
    it.visible && isLevel(it) && (isField(it) || isCaption(it))
  );
  const at = line.indexOf(caption);
  const [previous, next] = [line[at - 1], line[at + 1]];
  if (!previous || !isField(previous) || previous.label !== "") return;
  const gapTo = ({ bounds }: ScreenNode) =>
    Math.max(bounds.left, caption.bounds.left) - Math.min(bounds.right, caption.bounds.right);
  if (gapTo(previous) > height * 2) return;
  if (!next || !isField(next)) return { field: previous, isSure: true };
  if (isField(line.at(-1)!)) return;
  // `Height [ ] ft [ ] in` is built like `Min [ ] Max [ ] km`.
  const lead = isField(line[0]) ? Infinity : gapTo(next) - gapTo(previous);
  return lead < -1 ? undefined : { field: previous, isSure: lead > 1 };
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
