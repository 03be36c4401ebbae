/** Pictures of the screen. Secrets are painted over in what is written, never in what is compared. */
import { sameBytes } from "../core/bytes.ts";
import { hasCode } from "../core/failure.ts";
import {
  areaOf,
  centerOf,
  heightOf,
  inPixels,
  intersect,
  type Rect,
  type Size,
  subtract,
  wholeOf,
  widthOf,
} from "../core/geometry.ts";
import type { Element, Screen, ScreenNode } from "../core/screen.ts";
import type { Device } from "../device/device.ts";
import { type Bitmap, cropBitmap, type Rgb } from "../image/bitmap.ts";
import { mismatchOf, type PixelTolerance } from "../image/compare.ts";
import { fillRect } from "../image/draw.ts";
import { decodePng, encodePng } from "../image/png.ts";
import { holds, isAppNode } from "../screen/tree.ts";
import { isSystemToast } from "../screen/visibility.ts";
import { writeAtomic } from "../workspace/files.ts";
import type { ActionContext } from "./context.ts";
import { locate, type Locator } from "./locate.ts";
import { ifReadable } from "./poll.ts";
import { settle } from "./settle.ts";

const PAINT: Rgb = [64, 64, 64];

export interface Capture {
  bitmap: Bitmap;
  /** Of the screenshot, before any crop. */
  whole: Size;
  /** Where it shows a secret, in its own pixels. */
  secrets: Rect[];
}

/** Undefined where the window or the device forbids it. */
export function screenshotIfAllowed(device: Device): Promise<Uint8Array | undefined> {
  return device.ask("screenshot").catch((error) => {
    if (!hasCode(error, "SECURE_WINDOW", "DEVICE_REFUSED", "ACTION_UNSUPPORTED")) throw error;
    return undefined;
  });
}

/** Where no picture can be taken, nothing is seen to differ. */
export async function looksSame(
  first: Uint8Array | undefined,
  second: Uint8Array | undefined,
  tolerance: PixelTolerance,
): Promise<boolean> {
  if (!first || !second) return first === second;
  if (sameBytes(first, second)) return true;
  return mismatchOf(await decodePng(first), await decodePng(second), tolerance) <=
    tolerance.maxPercent;
}

function secretsOn(device: Device, screen: Screen | undefined): Rect[] {
  if (!screen) return [];
  // Android does not say where a toast is.
  const placeOf = (node: ScreenNode) => isSystemToast(node) ? wholeOf(screen.size) : node.visible;
  const shown = screen.nodes.filter((it) => placeOf(it) && device.secrets.isShownBy(it));
  return [...shown.map((it) => placeOf(it)!), ...secretsBehindDialog(device, screen)];
}

/** Only the dialog's own texts are spared, since what lies between them may be clear. */
function secretsBehindDialog(device: Device, { nodes, behindDialog }: Screen): Rect[] {
  if (!behindDialog) return [];
  let areas = secretsOn(device, behindDialog);
  for (const { visible } of nodes.filter((it) => isAppNode(it) && it.text)) {
    if (visible) areas = areas.flatMap((it) => subtract(it, visible));
  }
  return areas;
}

/**
 * `area` is in the units of `screen`. Its edges are rounded to pixels. If the screen could not be
 * read, a secret is taken to be where it last was.
 */
export async function captureOf(
  device: Device,
  png: Uint8Array,
  screen = device.state.lastSeen,
  area?: Rect,
): Promise<Capture> {
  const whole = await decodePng(png);
  if (!screen) return { bitmap: whole, whole, secrets: [] };
  const all = wholeOf(screen.size);
  const shown = (area && intersect(area, all)) ?? all;
  const bitmap = area ? cropBitmap(whole, inPixels(shown, all, whole)) : whole;
  const secrets = secretsOn(device, screen).flatMap((it) => intersect(it, shown) ?? [])
    .map((it) => inPixels(it, shown, bitmap));
  return { bitmap, whole, secrets };
}

/** A copy that may be written to disk. */
export function paintedOver(bitmap: Bitmap, secrets: Rect[]): Bitmap {
  if (secrets.length === 0) return bitmap;
  const copy = { ...bitmap, data: bitmap.data.slice() };
  for (const rect of secrets) fillRect(copy, rect, PAINT);
  return copy;
}

/** Whether a stored picture was painted over at the middle of `rect`, from its top to its bottom. */
export function isPaintedAt({ data, width }: Bitmap, rect: Rect): boolean {
  const { x } = centerOf(rect);
  for (let y = rect.top + 1; y < rect.bottom - 1; y++) {
    if (PAINT.some((value, at) => Math.abs(data[(y * width + x) * 4 + at] - value) > 3)) {
      return false;
    }
  }
  return true;
}

/** The PNG as it may be written to disk. */
export async function withoutSecrets(
  device: Device,
  png: Uint8Array,
  screen = device.state.lastSeen,
  area?: Rect,
) {
  if (!area && secretsOn(device, screen).length === 0) return png;
  const { bitmap, secrets } = await captureOf(device, png, screen, area);
  return await encodePng(paintedOver(bitmap, secrets));
}

export interface View {
  /** Only this element. */
  cropOn?: Locator;
  findMs?: number;
}

/** Only where a scroll would bring all of it into view. */
function isCutOff({ screen, node }: Element): boolean {
  const { bounds } = node;
  const views = screen.nodes.filter((it) => it !== node && it.scrollable && holds(it, node))
    .map((it) => it.bounds);
  const fits = views.every((it) =>
    widthOf(bounds) <= widthOf(it) && heightOf(bounds) <= heightOf(it)
  );
  const shown = views.reduce((part, view) => intersect(part, view) ?? part, bounds);
  return fits && areaOf(shown) < 0.9 * areaOf(bounds);
}

/** The screen at rest, and the area on it that `cropOn` names. */
export async function viewOf(context: ActionContext, { cropOn, findMs }: View) {
  if (!cropOn) return { screen: await ifReadable(settle(context)) };
  const options = { verb: "crop on", findMs, covered: "ignore", disabled: "ignore" } as const;
  await locate(context, cropOn, options);
  await settle(context);
  const target = await locate(context, cropOn, options);
  context.onTarget?.(target);
  const { screen, node } = target;
  return { screen, area: node.visible ?? node.bounds, isCutOff: isCutOff(target) };
}

/** It checks nothing, so a window that forbids screenshots costs only a warning. */
export async function screenshot(context: ActionContext, action: View & { path: string }) {
  const { device, report } = context;
  const { screen, area } = await viewOf(context, action);
  try {
    const png = await withoutSecrets(device, await device.ask("screenshot"), screen, area);
    await writeAtomic(action.path, png, { durable: false });
    report.artifacts = { screenshot: action.path };
  } catch (error) {
    if (!hasCode(error, "SECURE_WINDOW")) throw error;
    report.warnings.push(`no screenshot was saved: ${error.message}`);
  }
}
