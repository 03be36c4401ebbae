/** Drawing in place. Whatever falls outside the bitmap is clipped. */
import { intersect, type Point, type Rect, rectOf, type Size } from "../core/geometry.ts";
import { type Bitmap, pixelsIn, type Rgb, wordOf, wordsOf } from "./bitmap.ts";
import { GLYPH, glyphOf } from "./font.ts";

export function fillRect(bitmap: Bitmap, rect: Rect, rgb: Rgb, radius = 0): void {
  const area = pixelsIn(bitmap, rect);
  if (!area) return;
  const [words, word] = [wordsOf(bitmap), wordOf(rgb)];
  const corner = Math.min(radius, (rect.right - rect.left) / 2, (rect.bottom - rect.top) / 2);
  for (let y = area.top; y < area.bottom; y++) {
    const rise = corner - Math.min(y + 0.5 - rect.top, rect.bottom - y - 0.5);
    const inset = rise > 0 ? corner - Math.sqrt(Math.max(0, corner ** 2 - rise ** 2)) : 0;
    const left = Math.max(area.left, Math.round(rect.left + inset));
    const right = Math.min(area.right, Math.round(rect.right - inset));
    if (right > left) words.fill(word, y * bitmap.width + left, y * bitmap.width + right);
  }
}

/** The line lies inside `rect`. */
export function strokeRect(bitmap: Bitmap, rect: Rect, rgb: Rgb, thickness: number): void {
  const sides = [
    { ...rect, bottom: rect.top + thickness },
    { ...rect, top: rect.bottom - thickness },
    { ...rect, right: rect.left + thickness },
    { ...rect, left: rect.right - thickness },
  ];
  for (const side of sides) {
    const inside = intersect(side, rect);
    if (inside) fillRect(bitmap, inside, rgb);
  }
}

/** Of one line: a line break is drawn as a space. */
export function textSize(text: string, scale: number): Size {
  return { width: [...text].length * GLYPH.advance * scale, height: GLYPH.height * scale };
}

export function drawText(
  bitmap: Bitmap,
  text: string,
  topLeft: Point,
  scale: number,
  rgb: Rgb,
  clip?: Rect,
): void {
  const area = pixelsIn(bitmap, clip);
  if (!area) return;
  let left = topLeft.x;
  for (const character of text) {
    if (left >= area.right) return;
    glyphOf(character).forEach((bits, row) => {
      for (let column = 0; column < GLYPH.width; column++) {
        if (!(bits & 16 >> column)) continue;
        const dot = rectOf(left + column * scale, topLeft.y + row * scale, scale, scale);
        const shown = intersect(dot, area);
        if (shown) fillRect(bitmap, shown, rgb);
      }
    });
    left += GLYPH.advance * scale;
  }
}
