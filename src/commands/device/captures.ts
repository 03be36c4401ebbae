/** Screenshots that a later touch can refer to, by the pixels of the image that was saved. */
import { looksSame } from "../../actions/screenshot.ts";
import { Failure } from "../../core/failure.ts";
import type { Point, Rect, Size } from "../../core/geometry.ts";
import type { Device } from "../../device/device.ts";
import { type PixelTolerance, sameSize } from "../../image/compare.ts";
import { pngSize } from "../../image/png.ts";

export interface Capture {
  id: string;
  /** As the device gave it. */
  png: Uint8Array;
  /** The saved image's size, and the part of the screen that it shows, in touch units. */
  image: Size;
  shows: Rect;
}

const MOST_CAPTURES = 4;
/** The status bar's clock and a blinking caret are no change. */
export const UNCHANGED: PixelTolerance = {
  maxDistanceSquared: 300,
  ignoreTop: 0.04,
  maxPercent: 0.02,
};

const capturesState = (): Capture[] => [];

export function keepCapture(device: Device, capture: Omit<Capture, "id">): string {
  const kept = device.state.get(capturesState);
  const id = `c${device.state.snapshots.nextNumber()}`;
  if (kept.push({ ...capture, id }) > MOST_CAPTURES) kept.shift();
  return id;
}

export async function pointInCapture(
  device: Device,
  id: string,
  { x, y }: Point,
  policy: "strict" | "dynamic" = "strict",
): Promise<Point> {
  const capture = device.state.get(capturesState).find((it) => it.id === id);
  const stale = (why: string) => new Failure("STALE_CAPTURE", `Cannot use capture ${id}: ${why}`);
  if (!capture) throw stale(`it is not a recent screenshot of ${device.info.id}`);
  const { image, shows } = capture;
  if (x >= image.width || y >= image.height) {
    const message = `${x},${y} is outside capture ${id}, which is ${image.width}x${image.height}`;
    throw new Failure("ACTION_REJECTED", message, { details: { field: "at" } });
  }
  const now = await device.ask("screenshot");
  if (!sameSize(pngSize(capture.png), pngSize(now))) {
    throw stale("the screen has rotated or changed size");
  }
  const mayTouch = policy === "dynamic" || await looksSame(capture.png, now, UNCHANGED);
  if (!mayTouch) throw stale("the screen has changed since");
  return {
    x: Math.round(shows.left + x * (shows.right - shows.left) / image.width),
    y: Math.round(shows.top + y * (shows.bottom - shows.top) / image.height),
  };
}
