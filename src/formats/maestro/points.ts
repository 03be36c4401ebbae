/** Points, as `"x,y"` or `"50%,80%"`. */
import { Failure } from "../../core/failure.ts";
import type { Point, Rect } from "../../core/geometry.ts";
import { invalidFile, quoted } from "../../parsing/position.ts";
import { asText, type YamlNode } from "../../parsing/yaml_node.ts";

export interface Spot extends Point {
  percent: boolean;
}

export function asSpot(node: YamlNode, what: string): Spot {
  const text = asText(node, what);
  const match = /^(\d{1,9})(%?),(\d{1,9})\2$/.exec(text.replace(/\s*([,%])\s*/g, "$1").trim());
  const spot = match && { x: Number(match[1]), y: Number(match[3]), percent: match[2] === "%" };
  if (spot && (!spot.percent || Math.max(spot.x, spot.y) <= 100)) return spot;
  throw invalidFile(
    node.at,
    `${what} must be a point, but is ${quoted(text)}`,
    'Write "x,y" or "50%,80%" in whole numbers, with percentages up to 100.',
  );
}

/** `frame` is the screen or an element. Its far edges are brought just inside. */
export function pointIn(frame: Rect, { x, y, percent }: Spot): Point {
  const [width, height] = [frame.right - frame.left, frame.bottom - frame.top];
  if (!percent && (x > width || y > height)) {
    throw new Failure("TEST_FAILED", `Cannot touch ${x},${y}: the screen is ${width}x${height}`, {
      hint: "Give the point in percent, which suits every screen size.",
    });
  }
  const along = (offset: number, length: number) =>
    Math.min(Math.floor(percent ? length * offset / 100 : offset), Math.max(0, length - 1));
  return {
    x: Math.round(frame.left + along(x, width)),
    y: Math.round(frame.top + along(y, height)),
  };
}
