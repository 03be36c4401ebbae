/** Argent's measure of how far two pictures differ. */
import type { Bitmap } from "../../../image/bitmap.ts";
import { type CompareOptions, countDifferences } from "../../../image/compare.ts";
import { decodePng } from "../../../image/png.ts";

const MAX_DISTANCE_SQUARED = 1950.75;
const STATUS_BAR_SHARE = 0.06;

export function rulesFor({ height }: Bitmap, cropped: boolean): CompareOptions {
  return {
    maxDistanceSquared: MAX_DISTANCE_SQUARED,
    ignoreTopRows: cropped ? 0 : Math.ceil(STATUS_BAR_SHARE * height),
  };
}

export function sameSize(a: Bitmap, b: Bitmap): boolean {
  return a.width === b.width && a.height === b.height;
}

/** In percent of all pixels. */
export function mismatchOf(a: Bitmap, b: Bitmap, cropped: boolean): number {
  if (!sameSize(a, b)) return 100;
  const { differing, total } = countDifferences(a, b, rulesFor(a, cropped));
  return 100 * differing / total;
}

export async function screenMismatch(a: Uint8Array, b: Uint8Array): Promise<number> {
  return mismatchOf(await decodePng(a), await decodePng(b), false);
}
