/** A PNG's inflated rows: how they are laid out and filtered, and how they become RGBA. */
import type { Size } from "../core/geometry.ts";
import type { Bitmap } from "./bitmap.ts";

export interface PngFormat extends Size {
  depth: number;
  channels: number;
  indexed: boolean;
  interlaced: boolean;
  /** The PLTE and tRNS chunks. */
  palette?: Uint8Array;
  transparency?: Uint8Array;
}

interface Pass extends Size {
  left: number;
  top: number;
  stepX: number;
  stepY: number;
  rowBytes: number;
}

const WHOLE = [[0, 0, 1, 1]];
// deno-fmt-ignore
const ADAM7 = [[0, 0, 8, 8], [4, 0, 8, 8], [0, 4, 4, 8], [2, 0, 4, 4], [0, 2, 2, 4], [1, 0, 2, 2], [0, 1, 1, 2]];

function passesOf(format: PngFormat): Pass[] {
  return (format.interlaced ? ADAM7 : WHOLE).map(([left, top, stepX, stepY]) => {
    const width = Math.ceil((format.width - left) / stepX);
    const height = Math.ceil((format.height - top) / stepY);
    const rowBytes = Math.ceil(width * format.channels * format.depth / 8);
    return { left, top, stepX, stepY, width, height, rowBytes };
  }).filter(({ width, height }) => width > 0 && height > 0);
}

export function inflatedLength(format: PngFormat): number {
  return passesOf(format).reduce((sum, pass) => sum + (pass.rowBytes + 1) * pass.height, 0);
}

/** Fills `bitmap` from `rows`, which it overwrites. Throws a plain error for damaged rows. */
export function readRows(rows: Uint8Array, format: PngFormat, bitmap: Bitmap): void {
  const pixelBytes = Math.ceil(format.channels * format.depth / 8);
  const plain = format.depth === 8 && !format.interlaced && !format.transparency;
  let at = 0;
  for (const pass of passesOf(format)) {
    let above: Uint8Array = new Uint8Array(pass.rowBytes);
    for (let y = 0; y < pass.height; y++, at += pass.rowBytes + 1) {
      const row = rows.subarray(at + 1, at + 1 + pass.rowBytes);
      unfilter(rows[at], row, above, pixelBytes);
      const out = ((pass.top + y * pass.stepY) * format.width + pass.left) * 4;
      if (plain && format.channels === 4) bitmap.data.set(row, out);
      else if (plain && format.channels === 3) copyRgb(row, bitmap.data, out);
      else copyAnyFormat(row, format, pass, bitmap.data, out);
      above = row;
    }
  }
}

function unfilter(filter: number, row: Uint8Array, above: Uint8Array, step: number): void {
  const { length } = row;
  if (filter === 1) { for (let i = step; i < length; i++) row[i] += row[i - step]; }
  else if (filter === 2) { for (let i = 0; i < length; i++) row[i] += above[i]; }
  else if (filter === 3) {
    for (let i = 0; i < step; i++) row[i] += above[i] >> 1;
    for (let i = step; i < length; i++) row[i] += row[i - step] + above[i] >> 1;
  } else if (filter === 4) {
    for (let i = 0; i < step; i++) row[i] += above[i];
    for (let i = step; i < length; i++) row[i] += paeth(row[i - step], above[i], above[i - step]);
  } else if (filter !== 0) throw new Error(`a row has the unknown filter ${filter}`);
}

function paeth(left: number, above: number, corner: number): number {
  if (above === corner) return left;
  const offLeft = Math.abs(above - corner);
  const offAbove = Math.abs(left - corner);
  const offCorner = Math.abs(left + above - 2 * corner);
  if (offLeft <= offAbove && offLeft <= offCorner) return left;
  return offAbove <= offCorner ? above : corner;
}

function copyRgb(row: Uint8Array, target: Uint8Array, out: number): void {
  for (let i = 0; i < row.length; i += 3, out += 4) {
    target[out] = row[i];
    target[out + 1] = row[i + 1];
    target[out + 2] = row[i + 2];
    target[out + 3] = 255;
  }
}

function sampleAt(row: Uint8Array, index: number, depth: number): number {
  if (depth === 16) return row[index * 2] << 8 | row[index * 2 + 1];
  const bit = index * depth;
  return row[bit >> 3] >> 8 - depth - (bit & 7) & (1 << depth) - 1;
}

function copyAnyFormat(
  row: Uint8Array,
  { depth, channels, indexed, palette, transparency }: PngFormat,
  pass: Pass,
  target: Uint8Array,
  out: number,
): void {
  const toByte = 255 / (2 ** depth - 1);
  for (let x = 0; x < pass.width; x++, out += pass.stepX * 4) {
    const first = x * channels;
    if (indexed) {
      const entry = sampleAt(row, first, depth);
      if (!palette || entry * 3 + 3 > palette.length) throw new Error("its palette is too short");
      for (let color = 0; color < 3; color++) target[out + color] = palette[entry * 3 + color];
      target[out + 3] = transparency?.[entry] ?? 255;
      continue;
    }
    let isClear = transparency !== undefined;
    for (let color = 0; color < 3; color++) {
      const channel = channels < 3 ? 0 : color;
      const sample = sampleAt(row, first + channel, depth);
      if (transparency && sample !== sampleAt(transparency, channel, 16)) isClear = false;
      target[out + color] = Math.round(sample * toByte);
    }
    if (channels % 2 === 1) target[out + 3] = isClear ? 0 : 255;
    else target[out + 3] = Math.round(sampleAt(row, first + channels - 1, depth) * toByte);
  }
}
