/** What a browser is made to pretend. It is kept here, so that every new tab gets the same. */
import type { Orientation } from "../../core/driver.ts";
import type { Size } from "../../core/geometry.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Params } from "./connection.ts";

const PHONE: Size = { width: 390, height: 844 };
const NARROWEST_DESKTOP = 600;
/** More than the tabs and the address bar take of a window, which has them also when it is headless. */
const BARS_HEIGHT = 200;

export interface Display extends Size {
  /** A phone has a touch screen, and lays a page out by its viewport meta tag. */
  phone: boolean;
}

export interface Pretence {
  /** Absent for a browser that was attached to, whose size is left alone. */
  display?: Display;
  orientation?: Orientation;
  /** Null goes back to the browser's own. */
  location?: { latitude: number; longitude: number } | null;
  /** Only noted here. `Overrides` applies it. */
  offline?: boolean;
  /** The network log is being kept. */
  keepsBodies?: boolean;
}

/** Whether the browser is our own, and not a user's that was attached to. */
export function isLaunched({ display }: Pretence): boolean {
  return display !== undefined;
}

export type Command = [method: string, params: Params];

export const KEEP_BODIES: Command = ["Network.enable", { maxTotalBufferSize: LIMITS.logBytes.max }];

const TURNS: Record<Orientation, { type: string; angle: number }> = {
  portrait: { type: "portraitPrimary", angle: 0 },
  landscape: { type: "landscapePrimary", angle: 90 },
  upside_down: { type: "portraitSecondary", angle: 180 },
  landscape_right: { type: "landscapeSecondary", angle: 270 },
};

export function displayFor(viewport: Size = PHONE): Display {
  return { ...viewport, phone: viewport.width < NARROWEST_DESKTOP };
}

export function turnedSize({ width, height }: Size, orientation?: Orientation): Size {
  const swap = orientation && orientation.startsWith("landscape") !== width > height;
  return swap ? { width: height, height: width } : { width, height };
}

/** The page must fit into it: outside, a touch does not enter a frame from another site. */
export function windowFor(display: Size, orientation?: Orientation): Size {
  const { width, height } = turnedSize(display, orientation);
  return { width, height: height + BARS_HEIGHT };
}

function displayCommands(display: Display, orientation?: Orientation): Command[] {
  const size = turnedSize(display, orientation);
  const metrics: Command = ["Emulation.setDeviceMetricsOverride", {
    ...size,
    screenWidth: size.width,
    screenHeight: size.height,
    deviceScaleFactor: display.phone ? 2 : 1,
    mobile: display.phone,
    screenOrientation: TURNS[orientation ?? (size.width > size.height ? "landscape" : "portrait")],
  }];
  return display.phone
    ? [metrics, ["Emulation.setTouchEmulationEnabled", { enabled: true, maxTouchPoints: 5 }]]
    : [metrics];
}

export function commandsFor(change: Pretence): Command[] {
  const { display, orientation, location } = change;
  const commands = display ? displayCommands(display, orientation) : [];
  if (change.keepsBodies) commands.push(KEEP_BODIES);
  if (location) commands.push(["Emulation.setGeolocationOverride", { ...location, accuracy: 1 }]);
  if (location === null) commands.push(["Emulation.clearGeolocationOverride", {}]);
  return commands;
}
