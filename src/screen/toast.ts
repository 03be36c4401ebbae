/** Messages that go by themselves: the system's toasts, Material's snackbars and a page's toasts. */
import type { Screen, ScreenNode } from "../core/screen.ts";
import { nameOf, shortId } from "./text.ts";
import { closest, descendantsOf, subtreeOf } from "./tree.ts";
import { isSystemToast } from "./visibility.ts";

export function isMessage(node: ScreenNode): boolean {
  return node.role === "toast" || isSnackbarText(node);
}

/** A page's toast has a number. Where that is of the box for all its toasts, a new one adds a text. */
export function toastOf(node: ScreenNode): string | undefined {
  if (isSystemToast(node) || isSnackbarText(node)) return node.text;
  const toast = node.visible && node.text && closest(node, (it) => !!it.native?.toast);
  return toast ? `${toast.native!.toast} ${node.text}` : undefined;
}

/** The same for all parts of a toast while it shows. A page numbers its toasts anew at each load. */
export function toastKeyOf({ response }: Screen, node: ScreenNode): string | undefined {
  const number = closest(node, (it) => !!it.native?.toast)?.native?.toast;
  return number ? `${response?.at} ${number}` : toastOf(node);
}

export function showsToast(screen: Screen, key: string): boolean {
  return screen.nodes.some((node) => toastOf(node) && toastKeyOf(screen, node) === key);
}

/** By its text too, since a toast may turn into the next one. */
export function showsOtherToast(screen: Screen, earlier: Screen): boolean {
  const known = new Set(earlier.nodes.map(toastOf));
  return screen.nodes.map(toastOf).some((toast) => toast && !known.has(toast));
}

function isSnackbarText({ id }: ScreenNode): boolean {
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
  return top ? subtreeOf(screen, top) : [];
}
