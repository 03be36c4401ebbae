/** Material's snackbar: a toast that is part of the app's tree, and goes by itself. */
import type { Screen, ScreenNode } from "../core/screen.ts";
import { nameOf, shortId } from "./text.ts";
import { descendantsOf } from "./tree.ts";

export function isSnackbarText({ id }: ScreenNode): boolean {
  return shortId(id) === "snackbar_text";
}

/** With the layouts around its text and its button, which have no ids. Empty if none shows. */
export function snackbarNodes(screen: Screen): ScreenNode[] {
  const holdsNothingElse = (box: ScreenNode) =>
    descendantsOf(screen, box).every((it) =>
      shortId(it.id).startsWith("snackbar_") || (it.id === "" && nameOf(it) === "")
    );
  let top = screen.nodes.find(isSnackbarText);
  while (top?.parent && holdsNothingElse(top.parent)) top = top.parent;
  return top ? [top, ...descendantsOf(screen, top)] : [];
}
