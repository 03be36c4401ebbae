/** Screenshots. Before 0.0.33 the agent's are always portrait, with an Exif tag that turns them. */
import * as z from "zod";
import { Failure } from "../../core/failure.ts";
import { type Bitmap, emptyBitmap, wordsOf } from "../../image/bitmap.ts";
import { decodePng, encodePng, isPng } from "../../image/png.ts";
import type { Agent } from "./agent.ts";

const Picture = z.object({ data: z.string() });
const ORIENTATION_TAG = 0x0112;
/** By the tag's value. */
const QUARTER_TURNS_CLOCKWISE: Partial<Record<number, number>> = { 6: 1, 3: 2, 8: 3 };

export async function takeScreenshot(agent: Agent, signal: AbortSignal): Promise<Uint8Array> {
  const request = { method: "device.screenshot", goal: "take a screenshot" };
  const reply = await agent.ask({ ...request, params: { format: "png" } }, signal);
  const base64 = Picture.safeParse(reply).data?.data.replace(/^data:[^,]*,/, "") ?? "";
  let bytes = new Uint8Array();
  try {
    bytes = Uint8Array.fromBase64(base64);
  } catch { /* It is reported as no PNG. */ }
  return await upright(requireWholePng(bytes));
}

export function requireWholePng(bytes: Uint8Array): Uint8Array {
  if (isPng(bytes) && String.fromCharCode(...bytes.subarray(-8, -4)) === "IEND") return bytes;
  throw new Failure("TRANSPORT_DEGRADED", "Cannot take a screenshot: the PNG is incomplete");
}

export async function upright(png: Uint8Array): Promise<Uint8Array> {
  const turns = QUARTER_TURNS_CLOCKWISE[exifOrientation(png) ?? 1];
  if (!turns) return png;
  let bitmap = await decodePng(png);
  for (let turn = 0; turn < turns; turn++) bitmap = turnedClockwise(bitmap);
  return await encodePng(bitmap);
}

function exifOrientation(png: Uint8Array): number | undefined {
  const view = new DataView(png.buffer, png.byteOffset, png.length);
  try {
    let chunk = 8;
    while (String.fromCharCode(...png.subarray(chunk + 4, chunk + 8)) !== "eXIf") {
      chunk += 12 + view.getUint32(chunk);
    }
    const tiff = chunk + 8;
    const littleEndian = png[tiff] === 0x49;
    const table = tiff + view.getUint32(tiff + 4, littleEndian);
    for (let entry = 0; entry < view.getUint16(table, littleEndian); entry++) {
      const at = table + 2 + entry * 12;
      if (view.getUint16(at, littleEndian) === ORIENTATION_TAG) {
        return view.getUint16(at + 8, littleEndian);
      }
    }
  } catch { /* The image ended without one. */ }
}

function turnedClockwise(bitmap: Bitmap): Bitmap {
  const { width, height } = bitmap;
  const turned = emptyBitmap(height, width);
  const [from, to] = [wordsOf(bitmap), wordsOf(turned)];
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) to[x * height + height - 1 - y] = from[y * width + x];
  }
  return turned;
}
