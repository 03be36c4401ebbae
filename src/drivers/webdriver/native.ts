/** What Appium's Android and iOS drivers have in common. */
import type { Changes, Reads } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import type { Size } from "../../core/geometry.ts";
import { isJsonObject } from "../../parsing/json.ts";
import { unsupported } from "../host_program.ts";
import {
  fingerActions,
  pathActions,
  perform,
  pressActions,
  swipeActions,
  tapActions,
} from "./gestures.ts";
import { isServerError, ServerError, withoutSecrets } from "./server.ts";
import { ELEMENT, pathOf, type Send, type Session, type WebElement } from "./session.ts";

export function mobile<T = unknown>(send: Send, name: string, argument = {}): Promise<T> {
  return send<T>("POST", "/execute/sync", { script: `mobile: ${name}`, args: [argument] });
}

function unreadable(why: string): Failure {
  return new Failure("SCREEN_UNREADABLE", `Cannot read the screen: ${why}`);
}

export async function sourceOf(send: Send): Promise<string> {
  const source = await send("GET", "/source").catch((error) => {
    throw error instanceof ServerError ? unreadable(error.said) : error;
  });
  if (typeof source !== "string") throw unreadable("the server sent no source");
  return source;
}

export async function windowSize(send: Send): Promise<Size> {
  const { width = 0, height = 0 } = await send<Partial<Size> | null>("GET", "/window/rect") ?? {};
  if (width > 0 && height > 0) return { width, height };
  throw unreadable("the server gave no size");
}

/**
 * Sets `settings`, where a capability wins over the value here. Gives whether the server took them: an old
 * one, or a cloud, may not.
 */
export async function applySettings(
  session: Session,
  send: Send,
  settings: Record<string, unknown>,
): Promise<boolean> {
  const { wanted } = session;
  const together = isJsonObject(wanted["appium:settings"]) ? wanted["appium:settings"] : {};
  const own = (name: string) =>
    together[name] ?? wanted[`appium:settings[${name}]`] ?? wanted[`appium:${name}`];
  const entries = Object.entries(settings).map(([name, value]) => [name, own(name) ?? value]);
  try {
    await send("POST", "/appium/settings", { settings: Object.fromEntries(entries) });
    return true;
  } catch (error) {
    if (!(error instanceof ServerError)) throw error;
    session.notices.push(`${Object.keys(settings).join(", ")} could not be set: ${error.said}`);
    return false;
  }
}

async function focusedElement(send: Send): Promise<WebElement> {
  const element = await send<WebElement | null>("GET", "/element/active").catch((error) => {
    if (!isServerError(error, "no such element")) throw error;
  });
  if (element && pathOf(element)) return element;
  throw new Failure("DEVICE_REFUSED", "Cannot type: no field has the focus", {
    hint: "Tap the field first.",
    unsent: true,
  });
}

/** Appium quotes the text, which may be a secret, in its errors. */
async function withoutText(text: string, request: Promise<unknown>): Promise<void> {
  await request.catch((error) => {
    if (!(error instanceof ServerError)) throw error;
    throw error.with({}, withoutSecrets(error.message, [text]));
  });
}

export async function enterText(send: Send, text: string): Promise<void> {
  await withoutText(text, send("POST", `${pathOf(await focusedElement(send))}/value`, { text }));
}

/** Android only. */
export async function replaceText(send: Send, text: string): Promise<void> {
  const elementId = (await focusedElement(send))[ELEMENT];
  await withoutText(text, mobile(send, "replaceElementValue", { elementId, text }));
}

export function nativeMethods(session: Session) {
  const touch = (signal: AbortSignal, ...fingers: Record<string, unknown>[][]) =>
    perform(session.sender(signal), "touch", ...fingers);

  return {
    screenshot: (_, signal) => session.screenshot(session.sender(signal)),
    screenSize: (_, signal) => windowSize(session.sender(signal)),
    keyboardShown: async (_, signal) =>
      await mobile(session.sender(signal), "isKeyboardShown") === true,

    tap: ({ at, count }, signal) => touch(signal, tapActions(at, count, "touch")),
    longPress: ({ at, durationMs }, signal) => touch(signal, pressActions(at, durationMs)),
    swipe: (swipe, signal) => touch(signal, swipeActions(swipe, false)),
    twoFingers: ({ paths, durationMs }, signal) =>
      touch(signal, ...paths.map((path) => fingerActions(path, durationMs))),

    async touchPath({ events }, signal) {
      if (events[0]?.type !== "down" || events.at(-1)?.type !== "up") {
        throw unsupported(
          "Cannot hold a finger down between steps: Appium takes only whole gestures",
          "Put the gesture, from Down to Up, in one step.",
        );
      }
      await touch(signal, pathActions(events));
    },

    async clearText(_, signal) {
      const send = session.sender(signal);
      await send("POST", `${pathOf(await focusedElement(send))}/clear`);
    },

    async hideKeyboard(_, signal) {
      await mobile(session.sender(signal), "hideKeyboard");
      return "appium:hideKeyboard";
    },

    async openUrl({ url }, signal) {
      await mobile(session.sender(signal), "deepLink", { url });
    },

    async setOrientation({ orientation }, signal) {
      if (orientation !== "portrait" && orientation !== "landscape") {
        throw unsupported(
          `Cannot rotate to ${orientation} over WebDriver`,
          "Use portrait or landscape.",
        );
      }
      const body = { orientation: orientation.toUpperCase() };
      await session.sender(signal)("POST", "/orientation", body);
    },
  } satisfies Partial<Reads & Changes>;
}

export const NATIVE_INSTEAD = {
  install: "Name the app in the capability appium:app, and the server installs it.",
};
