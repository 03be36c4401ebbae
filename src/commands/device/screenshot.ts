import * as z from "zod";
import { readSoon } from "../../actions/poll.ts";
import { Failure } from "../../core/failure.ts";
import { inPixels, intersect, type Rect, rectOf, wholeOf } from "../../core/geometry.ts";
import { resolve } from "../../core/path.ts";
import type { Device } from "../../device/device.ts";
import { type Bitmap, cropBitmap, type Rgb, scaleBitmap } from "../../image/bitmap.ts";
import { encodeImage, imageFormatOf } from "../../image/codec.ts";
import { drawText, fillRect, strokeRect, textSize } from "../../image/draw.ts";
import { decodePng, pngSize } from "../../image/png.ts";
import { outlineOf } from "../../screen/outline.ts";
import { writeAtomic } from "../../workspace/files.ts";
import { rejected } from "../arguments.ts";
import { defineVerb, type Verb } from "../verb.ts";
import { keepCapture } from "./captures.ts";

export const IMAGE_PATH = z.string().regex(/\.(png|jpe?g)$/i, "must end in .png, .jpg or .jpeg");

const MARK: Rgb = [220, 0, 90];
const WHITE: Rgb = [255, 255, 255];

function parseRegion(text: string): Rect {
  const parts = text.split(",").map((part) => part.trim() === "" ? NaN : Math.round(Number(part)));
  const [x, y, width, height] = parts;
  if (parts.length === 4 && x >= 0 && y >= 0 && width > 0 && height > 0) {
    return rectOf(x, y, width, height);
  }
  throw rejected(screenshot, "roi", `--roi must be x,y,width,height, not "${text}"`);
}

export const screenshot: Verb = defineVerb({
  name: "screenshot",
  summary: "Save a picture of the screen",
  examples: [
    "mauto screenshot screen.png",
    "mauto screenshot small.jpg --scale 0.4 --annotate",
    "mauto screenshot header.png --roi 0,0,1080,400",
  ],
  args: z.strictObject({
    path: IMAGE_PATH.describe("Where to save it: .png, .jpg or .jpeg"),
    scale: z.number().gt(0).max(1).optional().describe("Shrink it by this factor"),
    roi: z.string().optional().describe(
      "Only this part, x,y,width,height, in the units of tap --at",
    ),
    max_side: z.int().min(16).optional().describe("Shrink it until no side is longer than this"),
    annotate: z.boolean().optional().describe("Draw each element's ref on it"),
  }),
  positionals: ["path"],
  effect: "read",
  check: ({ roi }) => void (roi === undefined || parseRegion(roi)),

  async run({ path, scale = 1, max_side = Infinity, roi, annotate }, { device, cwd }) {
    const [png, screen] = await Promise.all([device.ask("screenshot"), device.ask("screenSize")]);
    const whole = wholeOf(screen);
    const shows = roi ? intersect(parseRegion(roi), whole) : whole;
    if (!shows) {
      const message =
        `--roi ${roi} is outside the screen, which is ${screen.width}x${screen.height}`;
      throw new Failure("ACTION_REJECTED", message, { details: { field: "roi" } });
    }
    const full = pngSize(png);
    const crop = inPixels(shows, whole, full);
    const [width, height] = [crop.right - crop.left, crop.bottom - crop.top];
    const factor = Math.min(scale, max_side / Math.max(width, height));
    const shrunk = (side: number) => Math.max(1, Math.round(side * factor));
    const image = { width: shrunk(width), height: shrunk(height) };

    let bytes = png;
    let outline: string | undefined;
    if (roi || factor < 1 || annotate || imageFormatOf(path) !== "png") {
      let bitmap = await decodePng(png);
      if (roi) bitmap = cropBitmap(bitmap, crop);
      if (factor < 1) bitmap = scaleBitmap(bitmap, image);
      if (annotate) outline = await drawRefs(device, bitmap, shows);
      bytes = await encodeImage(bitmap, imageFormatOf(path));
    }
    const file = resolve(cwd, path);
    await writeAtomic(file, bytes, { durable: false });
    const capture_id = keepCapture(device, { png, image, shows });
    const sizes = { size: [image.width, image.height], device_size: [screen.width, screen.height] };
    return { data: { path, capture_id, ...sizes, outline }, image: file };
  },
});

async function drawRefs(device: Device, bitmap: Bitmap, shows: Rect): Promise<string> {
  const screen = await readSoon(device);
  const { snapshots } = device.state;
  const scale = Math.max(1, Math.round(Math.min(bitmap.width, bitmap.height) / 360));
  for (const { node } of outlineOf(screen)) {
    const seen = node.visible && intersect(node.visible, shows);
    if (!seen) continue;
    const box = inPixels(seen, shows, bitmap);
    const ref = snapshots.refOf(screen, node);
    const { width, height } = textSize(ref, scale);
    const top = Math.max(0, box.top - height);
    strokeRect(bitmap, box, MARK, scale);
    fillRect(bitmap, rectOf(box.left, top, width + 2 * scale, height), MARK);
    drawText(bitmap, ref, { x: box.left + scale, y: top }, scale, WHITE);
  }
  return snapshots.outline(screen);
}
