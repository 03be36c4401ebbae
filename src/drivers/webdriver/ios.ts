/** An iOS app through Appium's XCUITest driver. */
import type { Key } from "../../core/driver.ts";
import { centerOf, holdsPoint, rectOf } from "../../core/geometry.ts";
import type { Screen } from "../../core/screen.ts";
import { buildScreen } from "../../screen/build.ts";
import { isField, visibleNodes } from "../../screen/tree.ts";
import { sendInTurn, unsupported } from "../host_program.ts";
import { launchArguments } from "../ios/apps.ts";
import { SPRINGBOARD } from "../ios/raw_tree.ts";
import { parseIosSource } from "../ios/source.ts";
import type { SessionMethods } from "./browser.ts";
import { perform, swipeActions } from "./gestures.ts";
import {
  applySettings,
  enterText,
  mobile,
  NATIVE_INSTEAD,
  nativeMethods,
  sourceOf,
  windowSize,
} from "./native.ts";
import { type AppCommands, appMethods } from "./native_apps.ts";
import { ServerError } from "./server.ts";
import { pathOf, type Send, type Session, type WebElement } from "./session.ts";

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
const ACCESS = { allow: "yes", deny: "no", unset: "unset" };
const SETTINGS = {
  // Without it the source shows the app as if no system prompt lay over it.
  respectSystemAlerts: true,
  // Each call would wait up to 10 s for the app to be idle. mauto does its own waiting.
  waitForIdleTimeout: 0,
  animationCoolOffTimeout: 0,
};

async function appInFront(send: Send): Promise<string> {
  return String(
    (await mobile<{ bundleId?: string } | null>(send, "activeAppInfo"))?.bundleId ?? "",
  );
}

type Frame = Record<"x" | "y" | "width" | "height", number>;

/** The source does not say which field has the focus. Unmarked, keys could go to the one before. */
async function markFocus(send: Send, screen: Screen): Promise<void> {
  const fields = visibleNodes(screen).filter(isField);
  if (!screen.keyboard || fields.length < 2) return;
  try {
    const path = pathOf(await send<WebElement | null>("GET", "/element/active"));
    const frame = path && await send<Frame | null>("GET", `${path}/rect`);
    if (!frame) return;
    const middle = centerOf(rectOf(frame.x, frame.y, frame.width, frame.height));
    const field = fields.findLast(({ bounds }) => holdsPoint(bounds, middle));
    if (field) field.focused = true;
  } catch (error) {
    if (!(error instanceof ServerError)) throw error;
  }
}

const APPS: AppCommands = {
  key: "bundleId",
  appInFront,

  async launchWith(send, { app, activity, extras = {} }) {
    if (activity) throw unsupported("Cannot launch an activity: iOS has none");
    await mobile(send, "launchApp", { bundleId: app, arguments: launchArguments(extras) });
  },

  async setPermission(send, { app, name, state }) {
    const service = name.toLowerCase().replace("medialibrary", "media-library");
    await mobile(send, "setPermission", { bundleId: app, access: { [service]: ACCESS[state] } });
  },
};

export function iosMethods(session: Session): SessionMethods {
  session.prepare = async (send) => void await applySettings(session, send, SETTINGS);

  return {
    keys: [...BUTTONS.keys(), ...TYPED.keys()],
    instead: NATIVE_INSTEAD,
    ...nativeMethods(session),
    ...appMethods(session, APPS),

    async readScreen(_, signal) {
      const send = session.sender(signal);
      const source = parseIosSource(await sourceOf(send));
      const app = source.app || await appInFront(send);
      const screen = buildScreen({
        platform: "ios",
        ...source,
        app,
        systemUi: app === SPRINGBOARD,
      });
      await markFocus(send, screen);
      return screen;
    },

    clearKeychain: async (_, signal) => void await mobile(session.sender(signal), "clearKeychains"),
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
