/** An element's names without what only decorates them. They count where no full name matches. */
import type { ScreenNode } from "../core/screen.ts";
import { takesEntry } from "./tree.ts";

const REQUIRED_MARK = /^\s*[*＊]\s*|\s*[*＊]\s*$/g;

/** "Email" for the field "Email *", and "Pay" for a button whose icon is drawn from `payment`. */
export function plainNamesOf(node: ScreenNode): Pick<ScreenNode, "text" | "label" | "hint"> {
  const [label, hint] = [node.label, node.hint]
    .map((name) => takesEntry(node) ? name.replace(REQUIRED_MARK, "") : name);
  return { text: node.native?.textBesideIcons ?? node.text, label, hint };
}

export function isDecorated(node: ScreenNode): boolean {
  // A query that finds nothing asks this of every node, on each read of its wait.
  if (!takesEntry(node) && !node.native?.textBesideIcons) return false;
  const { text, label, hint } = plainNamesOf(node);
  return text !== node.text || label !== node.label || hint !== node.hint;
}
