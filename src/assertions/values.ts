/** The value that a caption or a fixed label names, on a phone. */
import { centerOf } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { nameOf, tidy } from "../screen/text.ts";
import { closest, descendantsOf, isField, ownerOf } from "../screen/tree.ts";
import { textOf } from "./subject.ts";

/** Its text, but Compose's label, which lies inside its field, stands for what that holds. */
export function valueOf(screen: Screen, node: ScreenNode): string {
  const field = ownerOf(screen, node);
  if (screen.platform !== "android" || node.id || !isField(field)) return textOf(screen, node);
  const parts = descendantsOf(screen, field);
  // An icon may come first. A helper text, an error or a counter lies at the field's bottom.
  const isLabel = node === (parts.find((it) => it.text) ?? parts.find(nameOf)) &&
    node.bounds.top < centerOf(field.bounds).y;
  return textOf(screen, isLabel ? field : node);
}

/**
 * For a check that says what it expects: its own text if that fits, else the value that it names.
 * A capture cannot choose so, since "Shirt size" over "Large" is built like a name over its initials.
 */
export function textFor(screen: Screen, node: ScreenNode, fits: (text: string) => boolean): string {
  const own = textOf(screen, node);
  if (fits(own) || screen.platform === "chromium") return own;
  const named = valueOfCell(node) ?? textUnderLabel(screen, node);
  return named && fits(named) ? named : valueOf(screen, node);
}

/** An iOS cell has its title as its label. */
function valueOfCell(title: ScreenNode): string | undefined {
  const cell = closest(title.parent, (it) => it.role === "item");
  return cell?.label === nameOf(title) ? tidy(cell.text) : undefined;
}

function textUnderLabel(screen: Screen, node: ScreenNode): string | undefined {
  if (node.text !== "" || !node.clickable || isField(node)) return;
  return tidy(
    descendantsOf(screen, node).filter((it) => it.visible).map((it) => it.text).join(" "),
  );
}
