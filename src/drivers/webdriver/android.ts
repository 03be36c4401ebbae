/** An Android app through Appium's UiAutomator2 driver. */
import { type Key, KEYS } from "../../core/driver.ts";
import type { Rect } from "../../core/geometry.ts";
import type { RawNode, Screen } from "../../core/screen.ts";
import { buildScreen } from "../../screen/build.ts";
import { KEYCODES } from "../android/keycodes.ts";
import { ERROR_BUTTONS } from "../android/readiness.ts";
import { focusedField } from "../android/screen_reader.ts";
import { SYSTEM_UI } from "../android/snapshot.ts";
import { parseAndroidTree } from "../android/tree.ts";
import { sendInTurn } from "../host_program.ts";
import { androidApps } from "./android_apps.ts";
import { append } from "./android_typing.ts";
import type { SessionMethods } from "./browser.ts";
import {
  applySettings,
  mobile,
  NATIVE_INSTEAD,
  nativeMethods,
  sourceOf,
  windowSize,
} from "./native.ts";
import { appMethods } from "./native_apps.ts";
import type { Send, Session } from "./session.ts";

const SETTINGS = {
  // Without it the source holds only the active window, and never the keyboard.
  enableMultiWindows: true,
  // Each read would wait up to 10 s for the app to be idle. mauto does its own waiting.
  waitForIdleTimeout: 0,
};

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
  let allWindows = false;
  session.prepare = async (send) =>
    void (allWindows = await applySettings(session, send, SETTINGS));

  async function readScreen(send: Send): Promise<Screen> {
    const [source, size] = await Promise.all([sourceOf(send), windowSize(send)]);
    const { windows } = parseAndroidTree(source);
    const topmost = (kind: string) => windows.findLast((window) => window.kind === kind)?.roots[0];
    const keys = topmost("keyboard");
    if (keys) keys.bounds = keyboardFrame(keys);
    const keyboard = keys?.bounds ?? (allWindows ? null : undefined);
    const app = topmost("app")?.app ?? "";
    const systemUi = SYSTEM_UI.test(app);
    const screen = buildScreen({ platform: "android", size, app, keyboard, systemUi, windows });
    const offers = (button: string) => screen.nodes.some(({ id }) => id === button);
    if (offers(ERROR_BUTTONS.close)) {
      // Its words name the app only by its label, so it is not known whose it is.
      screen.errorDialog = { app: "", kind: offers(ERROR_BUTTONS.wait) ? "anr" : "crash" };
      screen.blocked = "a system dialog says that an app has crashed or is not responding";
    }
    return screen;
  }

  return {
    keys: KEYS,
    instead: NATIVE_INSTEAD,
    ...nativeMethods(session),
    ...appMethods(session, androidApps(session)),

    readScreen: (_, signal) => readScreen(session.sender(signal)),

    async typeText({ text }, signal) {
      const send = session.sender(signal);
      const parts = text.replace(/\r\n?/g, "\n").split(/(\n)/).filter(Boolean);
      await sendInTurn(parts, async (part) => {
        if (part === "\n") await pressKey(send, "ENTER");
        else await append(send, focusedField(await readScreen(send)), part);
      });
    },

    pressKey: ({ key, times }, signal) =>
      sendInTurn(Array.from({ length: times }), () => pressKey(session.sender(signal), key)),
    back: (_, signal) => pressKey(session.sender(signal), "BACK").then(() => "button:BACK"),
  };
}
