/** An Android app through Appium's UiAutomator2 driver. */
import { type Key, KEYS } from "../../core/driver.ts";
import type { Rect } from "../../core/geometry.ts";
import type { RawNode } from "../../core/screen.ts";
import { buildScreen } from "../../screen/build.ts";
import { KEYCODES } from "../android/keycodes.ts";
import { parseAndroidTree } from "../android/tree.ts";
import { sendInTurn, unsupported } from "../host_program.ts";
import type { SessionMethods } from "./browser.ts";
import {
  enterText,
  mobile,
  NATIVE_INSTEAD,
  nativeMethods,
  sourceOf,
  windowSize,
} from "./native.ts";
import { ServerError } from "./server.ts";
import type { Send, Session } from "./session.ts";

function checkText(text: string): void {
  if (!/\\n$/m.test(text)) return;
  throw unsupported(
    "Cannot type a text that ends in a backslash and n: Appium takes that for enter",
    "Type it with one more character, then press BACKSPACE.",
  );
}

async function pressKey(send: Send, key: Key): Promise<void> {
  await mobile(send, "pressKey", { keycode: KEYCODES[key] });
}

/** A keyboard's root often spans the screen, of which it takes only the part with its keys. */
function keyboardFrame(root: RawNode): Rect {
  const topOf = ({ clickable, label, text, bounds, children = [] }: RawNode): number =>
    Math.min(clickable || label || text ? bounds.top : Infinity, ...children.map(topOf));
  const top = Math.min(...(root.children ?? []).map(topOf));
  return top < root.bounds.bottom ? { ...root.bounds, top } : root.bounds;
}

export function androidMethods(session: Session): SessionMethods {
  /** Without this setting the source holds only the active window, and never the keyboard. */
  let allWindows = false;
  session.prepare = async (send) => {
    const settings = { enableMultiWindows: true };
    allWindows = await send("POST", "/appium/settings", { settings }).then(() => true, (error) => {
      if (!(error instanceof ServerError)) throw error;
      return false;
    });
  };

  return {
    keys: KEYS,
    instead: NATIVE_INSTEAD,
    ...nativeMethods(session, "appId"),

    async readScreen(_, signal) {
      const send = session.sender(signal);
      const [source, size] = await Promise.all([sourceOf(send), windowSize(send)]);
      const { windows } = parseAndroidTree(source);
      const topmost = (kind: string) =>
        windows.findLast((window) => window.kind === kind)?.roots[0];
      const keys = topmost("keyboard");
      if (keys) keys.bounds = keyboardFrame(keys);
      const keyboard = keys?.bounds ?? (allWindows ? null : undefined);
      const app = topmost("app")?.app ?? "";
      return buildScreen({ platform: "android", size, app, keyboard, windows });
    },

    foregroundApp: async (_, signal) =>
      String(await mobile(session.sender(signal), "getCurrentPackage") ?? ""),
    checkText: ({ text }) => Promise.resolve(text).then(checkText),

    async typeText({ text }, signal) {
      checkText(text);
      const send = session.sender(signal);
      const parts = text.replace(/\r\n?/g, "\n").split(/(\n)/).filter(Boolean);
      await sendInTurn(
        parts,
        (part) => part === "\n" ? pressKey(send, "ENTER") : enterText(send, part),
      );
    },

    pressKey: ({ key, times }, signal) =>
      sendInTurn(Array.from({ length: times }), () => pressKey(session.sender(signal), key)),
    back: (_, signal) => pressKey(session.sender(signal), "BACK").then(() => "button:BACK"),
  };
}
