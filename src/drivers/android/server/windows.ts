/** The server's list of windows, which knows their kinds and order better than the tree does. */
import { areaOf, intersect, type Rect, rectOf } from "../../../core/geometry.ts";
import type { RawWindow } from "../../../core/screen.ts";

export interface ListedWindow {
  type: number;
  layer: number;
  rect: Rect;
  app: string;
}

const [APP, KEYBOARD] = [1, 2];

/** Undefined unless every entry is understood. */
export function parseWindows(value: unknown): ListedWindow[] | undefined {
  if (!Array.isArray(value) || value.length === 0) return undefined;
  const windows = value.map((entry): ListedWindow => {
    const { left, top, right, bottom, x, y, width, height } = entry?.rect ?? {};
    const rect = left === undefined ? rectOf(x, y, width, height) : { left, top, right, bottom };
    return { type: entry?.type, layer: entry?.layer, rect, app: entry?.packageName ?? "" };
  });
  const isWhole = ({ type, layer, rect }: ListedWindow) =>
    [type, layer, ...Object.values(rect)].every(Number.isFinite);
  return windows.every(isWhole) ? windows : undefined;
}

export function keyboardOf(listed: ListedWindow[]): Rect | undefined {
  return listed.find(({ type, rect }) => type === KEYBOARD && areaOf(rect) > 0)?.rect;
}

/** Corrects the kinds, and the order too if every window is found in the list. */
export function arrange(windows: RawWindow[], listed: ListedWindow[]): RawWindow[] {
  const unclaimed = new Set(listed.toSorted((a, b) => a.layer - b.layer));
  const pairs = windows.map((window) => {
    const entry = bestMatch(window, unclaimed);
    if (entry) unclaimed.delete(entry);
    return { window: entry ? corrected(window, entry) : window, layer: entry?.layer };
  });
  if (pairs.every(({ layer }) => layer !== undefined)) {
    pairs.sort((a, b) => Number(a.layer) - Number(b.layer));
  }
  return pairs.map(({ window }) => window);
}

function bestMatch({ roots }: RawWindow, listed: Set<ListedWindow>): ListedWindow | undefined {
  const { app, bounds } = roots[0];
  const likeness = ({ rect }: ListedWindow) => {
    const shared = intersect(rect, bounds);
    return shared ? areaOf(shared) / Math.max(areaOf(rect), areaOf(bounds)) : 0;
  };
  return [...listed]
    .filter((entry) => entry.app === app && likeness(entry) > 0)
    .sort((a, b) => likeness(b) - likeness(a))[0];
}

function corrected(window: RawWindow, { type, rect }: ListedWindow): RawWindow {
  if (type === APP) return { ...window, kind: "app" };
  if (type !== KEYBOARD) return window;
  // A keyboard's root often spans the screen, of which it takes only a part.
  return { kind: "keyboard", roots: window.roots.map((root) => ({ ...root, bounds: rect })) };
}
