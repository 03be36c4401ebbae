/** Comparing screenshots as Maestro does. */
import { decodeImage } from "../../image/codec.ts";
import { type CompareOptions, countDifferences } from "../../image/compare.ts";

export const TOLERANCE: CompareOptions = { maxDistanceSquared: 44.2 ** 2 };
/** More than a blinking caret or the status bar's clock. */
const LEAST_CHANGE = 0.005;

export async function looksSame(first: Uint8Array, second: Uint8Array): Promise<boolean> {
  if (first.length === second.length && first.every((byte, at) => byte === second[at])) return true;
  const [a, b] = [await decodeImage(first), await decodeImage(second)];
  if (a.width !== b.width || a.height !== b.height) return false;
  const { differing, total } = countDifferences(a, b, TOLERANCE);
  return differing / total <= LEAST_CHANGE;
}
