/** Which elements are toasts, and which toast each one belongs to. */
import { ancestry, shadowOf } from "./flat_tree.js";

/** Libraries wrap a toast in a few boxes, of which the outermost floats. */
const TOAST_DEPTH = 6;
const TOAST_NAME = /toast|snackbar/i;
const NO_TOAST = "header, nav, form, input, h1, dialog, [role=dialog], [role=alertdialog]";

/** @type {WeakMap<Element, string>} */
const toastNumbers = new WeakMap();
let toastCount = 0;

/**
 * Numbers a message that floats over the page, so that a second one with the same words can be told
 * from the first.
 * @param {Element} element @param {string | undefined} role
 */
export function toastNumberOf(element, role) {
  const isNamed = TOAST_NAME.test(element.getAttribute("class") ?? "");
  if (role !== "toast" && !isNamed) return;
  const box = ancestry(element).slice(0, TOAST_DEPTH).find(isFloatingBox);
  // Vant gives its toast the role of a dialog.
  const isInOther = element.closest(`:is(${NO_TOAST}):not(.van-toast)`);
  if (!box || isInOther || box.querySelector(NO_TOAST)) return;
  // A status in a bar, such as a cart's count, stays. A box for toasts lets taps through.
  const isInBar = box !== element &&
    getComputedStyle(box).pointerEvents !== "none";
  if (!isNamed && element.getAttribute("role") === "status" && isInBar) return;
  // Ionic draws the parts of its toast again once it has opened.
  const toast = shadowOf(box) === element.getRootNode() && TOAST_NAME.test(box.localName)
    ? box
    : element;
  if (!toastNumbers.has(toast)) toastNumbers.set(toast, String(++toastCount));
  return toastNumbers.get(toast);
}

/** Ionic's toast lies in an app that does not scroll, so it need not be fixed. @param {Element} box */
function isFloatingBox(box) {
  const { position } = getComputedStyle(box);
  return position === "fixed" || (position === "absolute" && TOAST_NAME.test(box.localName));
}
