/** Where two images of one size differ. Alpha is ignored: a screen is opaque. */
import { Failure } from "../core/failure.ts";
import type { Rect } from "../core/geometry.ts";
import { type Bitmap, emptyBitmap, pixelsIn, type Rgb, wordOf, wordsOf } from "./bitmap.ts";
import { strokeRect } from "./draw.ts";

export interface CompareOptions {
  /** A pixel differs when dr² + dg² + db² is above this. */
  maxDistanceSquared: number;
  ignoreTopRows?: number;
}

export interface Differences {
  differing: number;
  /** Every pixel, those of the ignored rows too. */
  total: number;
  /** The smallest rectangle around the pixels that differ. */
  region: Rect | null;
}

const RED: Rgb = [255, 0, 0];
const OUTLINE: Rgb = [255, 0, 255];

function distanceSquared(a: number, b: number): number {
  const red = (a & 255) - (b & 255);
  const green = (a >> 8 & 255) - (b >> 8 & 255);
  const blue = (a >> 16 & 255) - (b >> 16 & 255);
  return red * red + green * green + blue * blue;
}

/** The first pixel from `start` up to `end` that does, or does not, differ; else `end`. */
function seek(
  first: Int32Array,
  second: Int32Array,
  start: number,
  end: number,
  limit: number,
  differing: boolean,
): number {
  // A screen is mostly runs of one colour, so the last verdict usually holds for the next pixel.
  let lastA = ~first[start], lastB = 0;
  for (let at = start; at < end; at++) {
    const a = first[at], b = second[at];
    if (a === lastA && b === lastB) continue;
    const differs = a !== b && distanceSquared(a, b) > limit;
    if (differs === differing) return at;
    lastA = a;
    lastB = b;
  }
  return end;
}

/** Four pixels at a time and with no branch between them, since most rows are simply the same. */
function isSame(first: Int32Array, second: Int32Array, start: number, end: number): boolean {
  let at = start;
  for (; at + 3 < end; at += 4) {
    const bits = first[at] ^ second[at] | first[at + 1] ^ second[at + 1] |
      first[at + 2] ^ second[at + 2] | first[at + 3] ^ second[at + 3];
    if (bits !== 0) return false;
  }
  for (; at < end; at++) if (first[at] !== second[at]) return false;
  return true;
}

/** Paints each differing pixel red in `marks`, if given. */
function scan(a: Bitmap, b: Bitmap, options: CompareOptions, marks?: Int32Array): Differences {
  const { width, height } = a;
  if (width !== b.width || height !== b.height) {
    const sizes = `${width}x${height} and ${b.width}x${b.height}`;
    throw new Failure("ACTION_REJECTED", `Cannot compare images of different sizes: ${sizes}`);
  }
  const [first, second] = [wordsOf(a), wordsOf(b)];
  const { maxDistanceSquared: limit, ignoreTopRows = 0 } = options;
  let differing = 0, left = width, right = 0, top = height, bottom = 0;
  for (let y = Math.max(0, Math.ceil(ignoreTopRows)); y < height; y++) {
    const [row, end] = [y * width, (y + 1) * width];
    if (isSame(first, second, row, end)) continue;
    for (
      let from = row, to;
      (from = seek(first, second, from, end, limit, true)) < end;
      from = to
    ) {
      to = seek(first, second, from, end, limit, false);
      marks?.fill(wordOf(RED), from, to);
      differing += to - from;
      left = Math.min(left, from - row);
      right = Math.max(right, to - row);
      top = Math.min(top, y);
      bottom = y + 1;
    }
  }
  const region = differing > 0 ? { left, top, right, bottom } : null;
  return { differing, total: width * height, region };
}

export function countDifferences(a: Bitmap, b: Bitmap, options: CompareOptions): Differences {
  return scan(a, b, options);
}

/** `b` in faded grey, with the differences in red and a frame around them. */
export function diffImage(a: Bitmap, b: Bitmap, options: CompareOptions): Bitmap {
  const image = emptyBitmap(b.width, b.height);
  const words = wordsOf(image);
  for (let at = 0; at < words.length; at++) {
    const sum = b.data[at * 4] + 2 * b.data[at * 4 + 1] + b.data[at * 4 + 2];
    words[at] = 0xff000000 | (192 + (sum >> 4)) * 0x010101;
  }
  const { region } = scan(a, b, options, words);
  if (!region) return image;
  const thickness = Math.max(1, Math.round(Math.min(b.width, b.height) / 300));
  const margin = thickness * 3;
  const frame = pixelsIn(image, {
    left: region.left - margin,
    top: region.top - margin,
    right: region.right + margin,
    bottom: region.bottom + margin,
  });
  if (frame) strokeRect(image, frame, OUTLINE, thickness);
  // At the image's edge the frame lies over the region, and must not hide a difference.
  scan(a, b, options, words);
  return image;
}
