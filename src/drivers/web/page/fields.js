/** What a field needs before keys can give it the text that was asked for. */
/** @import { Point } from "./shapes.js" */
import { summarize } from "./facts.js";
import { tailAtClick } from "./field_events.js";
import { elementAt, focusedElement, matches } from "./flat_tree.js";
import { announceInput, hasFreshFocus } from "./motion.js";

/** @param {Element | null} element */
export function isCalendar(element) {
  return element instanceof HTMLInputElement && /^(date|time|month|week)/.test(element.type);
}

/**
 * A date or time field takes keys in the order of the browser's locale. A value in the standard form
 * is therefore put in as its picker would. Gives false for any other text or field.
 * @param {string} value
 */
function pickValue(value) {
  const field = focusedElement();
  if (!(field instanceof HTMLInputElement) || !isCalendar(field) || field.readOnly) return false;
  const trial = Object.assign(document.createElement("input"), { type: field.type, value });
  if (trial.value !== value) return false;
  putValue(field, value);
  return true;
}

/** @param {HTMLInputElement} field @param {string} value */
function putValue(field, value) {
  announceInput(field);
  // Not through a setter that a framework has put on the element to tell its own writes.
  Reflect.set(HTMLInputElement.prototype, "value", value, field);
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Sets the input at a point, or the one that the element there is drawn in place of. Gives the reason
 * why it has not, if so.
 * @param {Point} at @param {string} value
 */
export function setValueAt(at, value) {
  const hit = elementAt(at);
  const isThere = (/** @type {Element} */ input) => {
    const { left, top, right, bottom } = input.getBoundingClientRect();
    return at.x >= left - 1 && at.x <= right + 1 && at.y >= top - 1 && at.y <= bottom + 1;
  };
  // The page itself holds every input, also one that a dialog has made inert.
  const inner = hit && !matches(hit, "html, body") ? [...hit.querySelectorAll("input")] : [];
  const field = hit instanceof HTMLInputElement ? hit : inner.find(isThere);
  if (!field) return `it is covered by ${summarize(hit)}`;
  if (field.readOnly) return "it is read-only";
  const trial = Object.assign(document.createElement("input"), { type: field.type, value });
  if (field.type !== "range" && trial.value !== value.toLowerCase() && trial.value !== value) {
    return `a ${field.type} input takes no such value`;
  }
  field.focus();
  putValue(field, value);
  return null;
}

/** Blanks that a mask writes as letters: `dd/mm/yyyy`, `TT.MM.JJJJ`, `HH:MM`. */
const LETTER_BLANKS = /^(\p{L})\1+([/.: -](\p{L})\3+)+$/u;

/** An amount's blanks are zeros. @param {HTMLInputElement | HTMLTextAreaElement} field */
function wasPutBeforeCents({ value, selectionStart }) {
  const tail = value.slice(selectionStart ?? 0);
  return tail !== tailAtClick && !/[1-9]/.test(value) && /^[.,]0+\D*$/.test(tail);
}

/**
 * The tap that gives the focus leaves the caret wherever it landed. A selection stays, as does a
 * caret that a mask has put before its blanks.
 */
function caretToEnd() {
  const field = focusedElement();
  const selection = getSelection();
  if (!hasFreshFocus()) return;
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    if (!/[\p{L}\p{N}]/u.test(field.value.slice(field.selectionStart ?? 0))) return;
    if (LETTER_BLANKS.test(field.value) || wasPutBeforeCents(field)) return;
    if (CSS.supports("-moz-appearance", "none")) return fieldCaretToEnd(field);
  }
  if (selection?.type === "Caret") selection.modify("move", "forward", "documentboundary");
}

/**
 * In Firefox a field has a selection of its own, which an email field shows only as a text field.
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 */
function fieldCaretToEnd(field) {
  const { type, value: { length } } = field;
  const disguised = type === "email" || type === "number";
  if (disguised) field.setAttribute("type", "text");
  const { selectionStart: start, selectionEnd: end } = field;
  if (start !== null && start === end) field.setSelectionRange(length, length);
  if (disguised) field.setAttribute("type", type);
}

/**
 * Gives whether the text is in already, so that no keys are to be sent.
 * @param {string} text
 */
export function prepareTyping(text) {
  if (pickValue(text)) return true;
  caretToEnd();
  return false;
}
