/** In the units that the device's touches take: pixels, iOS points or CSS pixels. */
export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

/** `right` and `bottom` lie just outside. */
export interface Rect {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export function rectOf(x: number, y: number, width: number, height: number): Rect {
  return { left: x, top: y, right: x + width, bottom: y + height };
}

export function widthOf({ left, right }: Rect): number {
  return right - left;
}

export function heightOf({ top, bottom }: Rect): number {
  return bottom - top;
}

export function areaOf(rect: Rect): number {
  return Math.max(0, rect.right - rect.left) * Math.max(0, rect.bottom - rect.top);
}

export function centerOf(rect: Rect): Point {
  return {
    x: Math.round((rect.left + rect.right) / 2),
    y: Math.round((rect.top + rect.bottom) / 2),
  };
}

/** The shared part, or null when it has no area. */
export function intersect(a: Rect, b: Rect): Rect | null {
  const left = Math.max(a.left, b.left);
  const top = Math.max(a.top, b.top);
  const right = Math.min(a.right, b.right);
  const bottom = Math.min(a.bottom, b.bottom);
  return right > left && bottom > top ? { left, top, right, bottom } : null;
}

/** The smallest rectangle that holds them all. */
export function boxAround(rects: Rect[]): Rect {
  return rects.reduce((a, b) => ({
    left: Math.min(a.left, b.left),
    top: Math.min(a.top, b.top),
    right: Math.max(a.right, b.right),
    bottom: Math.max(a.bottom, b.bottom),
  }));
}

export function holdsPoint(rect: Rect, { x, y }: Point): boolean {
  return x >= rect.left && x < rect.right && y >= rect.top && y < rect.bottom;
}

export function holdsRect(outer: Rect, inner: Rect): boolean {
  return inner.left >= outer.left && inner.top >= outer.top &&
    inner.right <= outer.right && inner.bottom <= outer.bottom;
}

export function sameRect(a: Rect, b: Rect): boolean {
  return a.left === b.left && a.top === b.top && a.right === b.right && a.bottom === b.bottom;
}

/** What is left of `rect` around `hole`, as up to four rectangles. */
export function subtract(rect: Rect, hole: Rect): Rect[] {
  const cut = intersect(rect, hole);
  if (!cut) return [rect];
  return [
    { ...rect, bottom: cut.top },
    { ...rect, top: cut.bottom },
    { ...cut, left: rect.left, right: cut.left },
    { ...cut, left: cut.right, right: rect.right },
  ].filter((part) => areaOf(part) > 0);
}

export function edgesOf(rect: Rect): [number, number, number, number] {
  return [rect.left, rect.top, rect.right, rect.bottom];
}

export const DIRECTIONS = ["up", "down", "left", "right"] as const;
export type Direction = typeof DIRECTIONS[number];

export const UNIT: Record<Direction, Point> = {
  up: { x: 0, y: -1 },
  down: { x: 0, y: 1 },
  left: { x: -1, y: 0 },
  right: { x: 1, y: 0 },
};

export const OPPOSITE = { up: "down", down: "up", left: "right", right: "left" } as const;

/** All of a screen or an image. */
export function wholeOf({ width, height }: Size): Rect {
  return rectOf(0, 0, width, height);
}

/** Where a part of the screen lies in an image that shows `shown`. Its edges are rounded. */
export function inPixels(rect: Rect, shown: Rect, { width, height }: Size): Rect {
  const x = (at: number) => Math.round((at - shown.left) * width / (shown.right - shown.left));
  const y = (at: number) => Math.round((at - shown.top) * height / (shown.bottom - shown.top));
  return { left: x(rect.left), top: y(rect.top), right: x(rect.right), bottom: y(rect.bottom) };
}

export const VIEWPORT = /^([1-9]\d{1,3})[xX]([1-9]\d{1,3})$/;

/** From `WIDTHxHEIGHT`. */
export function viewportIn(text = ""): Size | undefined {
  const [, width, height] = VIEWPORT.exec(text) ?? [];
  return width ? { width: Number(width), height: Number(height) } : undefined;
}
