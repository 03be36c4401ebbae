/** The test files in a folder, and what its own config says of them. */
import { extname, isInside, join } from "../core/path.ts";
import type { Platform } from "../core/screen.ts";
import { isDirectory } from "../workspace/files.ts";

export interface FolderRules {
  /** Absolute, in place of the files at the folder's top. */
  files?: string[];
  /** The globs that were to give those files, and match none. */
  unmatchedGlobs: string[];
  includeTags: string[];
  excludeTags: string[];
  /** The names of tests to run first, in this order. */
  order: string[];
  /** A failure among those drops the rest of them. */
  stopOrderOnFailure: boolean;
  /** On these the tests run with the system's animations off. */
  withoutAnimations: Platform[];
  /** Absolute. */
  outputDir?: string;
}

const EXTENSIONS = [".json", ".jsonl", ".yaml", ".yml"];

/** Follows links, and enters no folder twice. */
export function filesIn(folder: string, recursive = false, seen = new Set<string>()): string[] {
  const real = Deno.realPathSync(folder);
  if (seen.has(real)) return [];
  seen.add(real);
  return [...Deno.readDirSync(folder)].sort((a, b) => a.name < b.name ? -1 : 1).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.name.startsWith(".")) return [];
    if (!isDirectory(path)) return EXTENSIONS.includes(extname(path)) ? [path] : [];
    // A link to a folder above would bring in everything around this one.
    const leadsUp = entry.isSymlink && isInside(Deno.realPathSync(path), real);
    return recursive && !leadsUp && entry.name !== "node_modules" ? filesIn(path, true, seen) : [];
  });
}

/** A folder that cannot be read must not stop a run that does not need it. */
export function filesBelow(folder: string): string[] {
  try {
    return filesIn(folder, true);
  } catch {
    return [];
  }
}

/** For the summary of a run that was not recursive. */
export function leftOutNote(files: string[]): string[] {
  if (files.length === 0) return [];
  const some = files.slice(0, 3).join(", ") + (files.length > 3 ? ", …" : "");
  const what = files.length === 1
    ? "1 test file in a subfolder was"
    : `${files.length} test files in subfolders were`;
  return [`${what} left out (${some}). Add --recursive to run those too.`];
}
