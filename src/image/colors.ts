/** What colours an area has. Rectangles are in the bitmap's pixels. */
import { areaOf, type Rect } from "../core/geometry.ts";
import { type Bitmap, requirePixels, type Rgb } from "./bitmap.ts";

export interface ColorShare {
  rgb: Rgb;
  /** Of the area, from 0 to 1. */
  share: number;
}

const MOST_COLORS = 8;
const SAME_COLOR_DISTANCE = 24;

/** Up to eight colours, the most common first. Near shades count towards the commonest of them. */
export function mainColors(bitmap: Bitmap, rect?: Rect): ColorShare[] {
  const colors: ColorShare[] = [];
  for (const shade of shadesIn(bitmap, requirePixels(bitmap, rect, "read colours"))) {
    const near = colors.find(({ rgb }) =>
      Math.hypot(...rgb.map((value, at) => value - shade.rgb[at])) <= SAME_COLOR_DISTANCE
    );
    if (near) near.share += shade.share;
    else if (colors.length < MOST_COLORS) colors.push(shade);
  }
  return colors.sort((a, b) => b.share - a.share);
}

/** The mean colour of each occupied cell of a 16x16x16 cube, the fullest first. */
function shadesIn({ width, data }: Bitmap, area: Rect): ColorShare[] {
  const sums = new Float64Array(16 ** 3 * 4);
  for (let y = area.top; y < area.bottom; y++) {
    const end = (y * width + area.right) * 4;
    for (let at = (y * width + area.left) * 4; at < end; at += 4) {
      const cell = (data[at] >> 4 << 8 | data[at + 1] >> 4 << 4 | data[at + 2] >> 4) * 4;
      sums[cell] += data[at];
      sums[cell + 1] += data[at + 1];
      sums[cell + 2] += data[at + 2];
      sums[cell + 3]++;
    }
  }
  const shades: ColorShare[] = [];
  for (let cell = 0; cell < sums.length; cell += 4) {
    const count = sums[cell + 3];
    const mean = (channel: number) => Math.round(sums[cell + channel] / count);
    if (count > 0) shades.push({ rgb: [mean(0), mean(1), mean(2)], share: count / areaOf(area) });
  }
  return shades.sort((a, b) => b.share - a.share);
}

/** From 0 (black) to 1 (white), as the eye weighs the channels. Middle grey is 0.5. */
export function meanLuminance(bitmap: Bitmap, rect?: Rect): number {
  const area = requirePixels(bitmap, rect, "read the brightness");
  const { width, data } = bitmap;
  let sum = 0;
  for (let y = area.top; y < area.bottom; y++) {
    const end = (y * width + area.right) * 4;
    for (let at = (y * width + area.left) * 4; at < end; at += 4) {
      sum += 2126 * data[at] + 7152 * data[at + 1] + 722 * data[at + 2];
    }
  }
  return sum / (areaOf(area) * 255 * 10_000);
}
