/** Rows and tiles that have no element around their parts, as React Native and Compose list them. */
import { centerOf, heightOf, holdsRect, widthOf } from "../core/geometry.ts";
import type { ScreenNode } from "../core/screen.ts";
import { sharesColumn, sharesRow } from "./rows.ts";
import { nameOf } from "./text.ts";

/** Of a title's height. The lines of one row lie closer than this, and two rows lie further apart. */
const ROW_GAP = 0.6;

/** The siblings that make up the anchor's row, if its parent holds several rows. */
export function flatRowOf(anchor: ScreenNode): ScreenNode[] | undefined {
  const cells = (anchor.parent?.children ?? []).filter((it) => it.visible);
  return onBackgroundOf(anchor, cells) ?? linesUnder(anchor, cells.filter((it) => !isBlank(it)));
}

function isBlank(node: ScreenNode): boolean {
  return node.children.length === 0 && nameOf(node) === "" && !node.clickable && !node.checkable;
}

/** React Native lists a row's background as an empty box before its texts. */
function onBackgroundOf(anchor: ScreenNode, cells: ScreenNode[]): ScreenNode[] | undefined {
  const on = (box: ScreenNode) =>
    cells.filter((it) => it.index > box.index && holdsRect(box.bounds, it.bounds));
  const boxes = cells.filter(isBlank);
  const own = boxes.findLast((it) =>
    it.index < anchor.index && holdsRect(it.bounds, anchor.bounds)
  );
  if (!own) return;
  const isPeer = (box: ScreenNode) =>
    box !== own && isNear(widthOf(box.bounds), widthOf(own.bounds)) &&
    on(box).some((it) =>
      it.type === anchor.type && nameOf(it) !== "" &&
      isNear(it.bounds.left - box.bounds.left, anchor.bounds.left - own.bounds.left) &&
      isNear(it.bounds.top - box.bounds.top, anchor.bounds.top - own.bounds.top)
    );
  return boxes.some(isPeer) ? on(own) : undefined;
}

interface Line {
  top: number;
  bottom: number;
  cells: ScreenNode[];
}

function linesOf(cells: ScreenNode[]): Line[] {
  const lines: Line[] = [];
  for (const cell of cells.toSorted((a, b) => a.bounds.top - b.bounds.top)) {
    const [line, { top, bottom }] = [lines.at(-1), cell.bounds];
    if (line && top < line.bottom) {
      line.cells.push(cell);
      line.bottom = Math.max(line.bottom, bottom);
    } else lines.push({ top, bottom, cells: [cell] });
  }
  return lines;
}

/** With no background, a row begins at each title like the anchor that has room above it. */
function linesUnder(anchor: ScreenNode, cells: ScreenNode[]): ScreenNode[] | undefined {
  const height = heightOf(anchor.bounds);
  const isTitle = (it: ScreenNode) =>
    it.type === anchor.type && it.id === anchor.id && isAligned(it, anchor) &&
    isNear(heightOf(it.bounds), height);
  const rows: ScreenNode[][] = [];
  linesOf(cells).forEach(({ top, cells }, at, lines) => {
    const begins = at === 0 ||
      (top - lines[at - 1].bottom >= height * ROW_GAP && cells.some(isTitle));
    if (begins) rows.push([]);
    rows.at(-1)!.push(...cells);
  });
  // A card's parts are spaced in any way. Rows repeat: each has its second line at the same place.
  const spacingOf = (row: ScreenNode[]) => {
    const title = row.find(isTitle);
    const second = title && row.find((it) => it.bounds.top >= title.bounds.bottom);
    return second ? second.bounds.top - title.bounds.top : NaN;
  };
  const own = rows.find((row) => row.includes(anchor));
  return own && rows.some((row) => row !== own && isNear(spacingOf(row), spacingOf(own)))
    ? own
    : undefined;
}

/** Tells whether a node belongs to a tile beside the anchor's, where neither has a background. */
export function tilesBeside(anchor: ScreenNode): (node: ScreenNode) => boolean {
  const cells = anchor.parent?.children ?? [];
  const titles = cells.filter((it) => areTwins(it, anchor));
  const column = cells.filter((it) => isAligned(it, anchor));
  return (node) => {
    if (node.parent !== anchor.parent) return false;
    if (sharesRow(anchor, node) || sharesColumn(anchor, node)) return false;
    const title = titles.find((it) => isAligned(it, node));
    // A card's second line may have two columns as well, which then say different things.
    return !!title &&
      column.some((it) =>
        areTwins(it, node) && (shapeOf(it) === shapeOf(node) || isGrid(anchor, title))
      );
  };
}

/** The two titles lie half their parent's width apart, in one of several such rows. */
function isGrid(a: ScreenNode, b: ScreenNode): boolean {
  const share = Math.abs(a.bounds.left - b.bounds.left) / widthOf(a.parent!.bounds);
  return Math.abs(share - 0.5) < 0.05 && flatRowOf(a) !== undefined;
}

/** The same for "3 orders" and "1 order", and not for "08:00" and "$420". */
function shapeOf(node: ScreenNode): string {
  const name = nameOf(node);
  return /\d/.test(name) ? name.replace(/\d[\d.,]*/g, "#").replace(/[\p{L}\s]/gu, "") : name;
}

/** Built alike, and side by side. */
function areTwins(a: ScreenNode, b: ScreenNode): boolean {
  return a.bounds.top === b.bounds.top && a.bounds.bottom === b.bounds.bottom &&
    a.type === b.type && a.id === b.id && !sharesColumn(a, b);
}

/** By their left edges or their middles. A row's right-hand texts line up at their right edges. */
function isAligned({ bounds: a }: ScreenNode, { bounds: b }: ScreenNode): boolean {
  return a.left === b.left || isNear(centerOf(a).x, centerOf(b).x);
}

/** Equal but for rounding to pixels. */
function isNear(a: number, b: number): boolean {
  return Math.abs(a - b) <= 1;
}
