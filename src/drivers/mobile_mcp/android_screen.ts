/** An Android screen from mobile-mcp's list, which says nothing of the size, keyboard or app. */
import type { RawNode, Screen } from "../../core/screen.ts";
import { buildScreen } from "../../screen/build.ts";
import type { AdbDevice } from "../adb/device.ts";
import { Call } from "../android/call.ts";
import * as display from "../android/display.ts";
import { androidRole } from "../android/roles.ts";
import { type ListedElement, nest } from "./elements.ts";

const CONTROLS = ["button", "textfield", "checkbox", "radio", "switch", "select", "tab", "item"];

export async function androidScreen(
  elements: ListedElement[],
  adb: AdbDevice,
  signal: AbortSignal,
): Promise<Screen> {
  const call = new Call(adb, "read the screen", signal);
  const [natural, state, shown] = await Promise.all([
    display.naturalSize(call),
    display.windowState(call),
    display.inputShown(call),
  ]);
  const reachesPast = elements.some(({ bounds }) =>
    bounds.right > natural.width || bounds.bottom > natural.height
  );
  const size = display.upright(natural, state.rotation ?? (reachesPast ? 1 : 0));
  const frame = state.keyboard === undefined ? display.likelyKeyboard(size) : state.keyboard;
  const roots = nest(elements.map((element) => nodeOf(element, state.app)), "children first");
  return buildScreen({
    platform: "android",
    size,
    app: state.app,
    window: state.focus || undefined,
    keyboard: shown === undefined ? undefined : shown ? frame : null,
    windows: [{ kind: "app", roots }],
  });
}

function nodeOf(element: ListedElement, app: string): RawNode {
  const { type, text, label, bounds, focused } = element;
  const role = androidRole(type, { hasText: text !== "" });
  const isField = role === "textfield";
  return {
    type,
    role,
    bounds,
    app,
    focused,
    id: element.identifier,
    // The label is the description, else the hint, and an empty field gives its hint as its text.
    text: isField && text === label ? "" : text,
    label,
    hint: isField ? label : "",
    password: isField && /^•+$/.test(text),
    focusable: isField,
    clickable: CONTROLS.includes(role),
    scrollable: role === "list" || role === "scroll",
    native: { text, label, unreported: "checked selected enabled" },
  };
}
