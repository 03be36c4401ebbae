/** A JavaScript dialog stops the page, so it is shown as a screen of its own. */
import { Failure } from "../../core/failure.ts";
import { centerOf, holdsPoint, type Point, rectOf, type Size } from "../../core/geometry.ts";
import type { RawNode, Screen } from "../../core/screen.ts";
import { pageScreen } from "./read_page.ts";

export interface Dialog {
  type: "alert" | "confirm" | "prompt" | "beforeunload";
  message: string;
  url: string;
  /** What a prompt's field holds. */
  answer: string;
}

function partsOf(dialog: Dialog, { width, height }: Size) {
  const at = (x: number, y: number, across: number, down: number) =>
    rectOf(
      Math.round(width * x),
      Math.round(height * y),
      Math.round(width * across),
      Math.round(height * down),
    );
  const button = (text: string, x: number): RawNode => ({
    type: "button",
    role: "button",
    text,
    clickable: true,
    bounds: at(x, 0.56, 0.3, 0.07),
    native: { ownText: text, interactive: "true" },
  });
  const text = dialog.message || (dialog.type === "beforeunload" ? "Leave this page?" : "");
  const message: RawNode = {
    type: "p",
    role: "text",
    text,
    bounds: at(0.15, 0.37, 0.7, 0.1),
    native: { ownText: text },
  };
  const field: RawNode = {
    type: "input",
    role: "textfield",
    text: dialog.answer,
    clickable: true,
    focusable: true,
    focused: true,
    bounds: at(0.15, 0.48, 0.7, 0.06),
    native: { name: dialog.answer, interactive: "true" },
  };
  return {
    frame: at(0.1, 0.35, 0.8, 0.3),
    message,
    field: dialog.type === "prompt" ? field : undefined,
    cancel: dialog.type === "alert" ? undefined : button("Cancel", 0.15),
    ok: button("OK", 0.55),
  };
}

/** The page behind cannot be read, so the screen is partial: it proves nothing absent. */
export function dialogScreen(dialog: Dialog, size: Size): Screen {
  const { frame, message, field, cancel, ok } = partsOf(dialog, size);
  const children = [message, field, cancel, ok].filter((node) => node !== undefined)
    .map((node) => ({ ...node, hit: centerOf(node.bounds) }));
  const native = { role: "dialog" };
  return pageScreen({ type: "dialog", role: "dialog", bounds: frame, native, children }, {
    size,
    url: dialog.url,
    window: `${dialog.type} dialog`,
    atRest: true,
    partial: "a JavaScript dialog hides the page",
  });
}

/** True for OK, false for Cancel, and undefined for a tap on neither. */
export function answerAt(dialog: Dialog, size: Size, point: Point): boolean | undefined {
  const { ok, cancel } = partsOf(dialog, size);
  if (holdsPoint(ok.bounds, point)) return true;
  return cancel && holdsPoint(cancel.bounds, point) ? false : undefined;
}

export function blockedByDialog(action: string, unsent = true): Failure {
  return new Failure("DEVICE_REFUSED", `Cannot ${action}: a JavaScript dialog is open`, {
    hint: "mauto tap --text OK",
    unsent,
  });
}
