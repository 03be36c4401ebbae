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

/** Paints each differing pixel red in `marks`, if given. */
function scan(a: Bitmap, b: Bitmap, options: CompareOptions, marks?: Uint32Array): Differences {
  const { width, height } = a;
  if (width !== b.width || height !== b.height) {
    const sizes = `${width}x${height} and ${b.width}x${b.height}`;
    throw new Failure("ACTION_REJECTED", `Cannot compare images of different sizes: ${sizes}`);
  }
  const [first, second, red] = [wordsOf(a), wordsOf(b), wordOf(RED)];
  const { maxDistanceSquared, ignoreTopRows = 0 } = options;
  let differing = 0, left = width, right = 0, top = height, bottom = 0;
  for (let y = Math.max(0, Math.ceil(ignoreTopRows)); y < height; y++) {
    for (let x = 0, at = y * width; x < width; x++, at++) {
      if (first[at] === second[at]) continue;
      if (distanceSquared(first[at], second[at]) <= maxDistanceSquared) continue;
      differing++;
      if (marks) marks[at] = red;
      if (x < left) left = x;
      if (x >= right) right = x + 1;
      if (y < top) top = y;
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
