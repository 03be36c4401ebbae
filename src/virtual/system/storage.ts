/** The phone's files are one map by path. A folder is a key that ends in a slash, or is implied. */
import type { VirtualPhone } from "../phone.ts";

const STOCK = [
  "/data/local/tmp/",
  "/sdcard/Download/",
  "/sdcard/Pictures/",
  "/sdcard/Movies/",
  "/sdcard/DCIM/",
  "/system/",
];

const asFolder = (path: string) => path.replace(/\/*$/, "/");

export function isWritable(path: string): boolean {
  return /^\/(sdcard|storage\/emulated\/0|data\/local\/tmp)\/./.test(path);
}

/** The names in a folder, sorted. */
export function namesIn(phone: VirtualPhone, folder: string): string[] {
  const start = asFolder(folder);
  const below = [...STOCK, ...phone.files.keys()].filter((path) => path.startsWith(start));
  return [...new Set(below.map((path) => path.slice(start.length).split("/")[0]))].filter(Boolean)
    .sort();
}

export function isFolder(phone: VirtualPhone, path: string): boolean {
  return [...STOCK, ...phone.files.keys()].some((known) => known.startsWith(asFolder(path)));
}
