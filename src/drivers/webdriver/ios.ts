/** An iOS app through Appium's XCUITest driver. */
import type { Key } from "../../core/driver.ts";
import { buildScreen } from "../../screen/build.ts";
import { sendInTurn, unsupported } from "../host_program.ts";
import { parseIosSource } from "../ios/source.ts";
import type { SessionMethods } from "./browser.ts";
import { perform, swipeActions } from "./gestures.ts";
import {
  enterText,
  mobile,
  NATIVE_INSTEAD,
  nativeMethods,
  sourceOf,
  windowSize,
} from "./native.ts";
import type { Send, Session } from "./session.ts";

const BUTTONS = new Map<Key, string>([
  ["HOME", "home"],
  ["VOLUME_UP", "volumeup"],
  ["VOLUME_DOWN", "volumedown"],
]);
const TYPED = new Map<Key, string>([
  ["ENTER", "\n"],
  ["TAB", "\t"],
  ["SPACE", " "],
  ["BACKSPACE", "\b"],
]);
const EDGE_SWIPE_MS = 300;

async function appInFront(send: Send): Promise<string> {
  return String(
    (await mobile<{ bundleId?: string } | null>(send, "activeAppInfo"))?.bundleId ?? "",
  );
}

export function iosMethods(session: Session): SessionMethods {
  return {
    keys: [...BUTTONS.keys(), ...TYPED.keys()],
    instead: NATIVE_INSTEAD,
    ...nativeMethods(session, "bundleId"),

    async readScreen(_, signal) {
      const send = session.sender(signal);
      const source = parseIosSource(await sourceOf(send));
      return buildScreen({ platform: "ios", ...source, app: source.app || await appInFront(send) });
    },

    foregroundApp: (_, signal) => appInFront(session.sender(signal)),
    typeText: ({ text }, signal) => enterText(session.sender(signal), text.replace(/\r\n?/g, "\n")),

    async pressKey({ key, times }, signal) {
      const send = session.sender(signal);
      const [name, typed] = [BUTTONS.get(key), TYPED.get(key)];
      if (typed) return await enterText(send, typed.repeat(times));
      if (!name) throw unsupported(`Cannot press ${key}: iOS has no such key`);
      await sendInTurn(Array.from({ length: times }), () => mobile(send, "pressButton", { name }));
    },

    async back(_, signal) {
      const send = session.sender(signal);
      const { width, height } = await windowSize(send);
      const [from, to] = [1, width * 0.7].map((x) => ({ x, y: height / 2 }));
      const swipe = { from, to, durationMs: EDGE_SWIPE_MS, momentum: true };
      await perform(send, "touch", swipeActions(swipe, false));
      return "edge_swipe";
    },
  };
}
