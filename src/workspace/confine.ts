/** Keeping a path that was made from a name in a file where it belongs, whatever links it meets. */
import { Failure } from "../core/failure.ts";
import { basename, dirname, isInside, join } from "../core/path.ts";
import { unlessAbsent } from "./files.ts";

/** Where a write to `path` would land. It need not exist yet. */
function destinationOf(path: string): string {
  const real = unlessAbsent(() => Deno.realPathSync(path));
  if (real !== undefined || dirname(path) === path) return real ?? path;
  return join(destinationOf(dirname(path)), basename(path));
}

/** Gives `path` back if it leads into one of `folders`, which may be links themselves. */
export function confine(path: string, folders: string[]): string {
  const destination = destinationOf(path);
  if (folders.some((folder) => isInside(destinationOf(folder), destination))) return path;
  const way = destination === path ? "it is" : `a link leads to ${destination},`;
  throw new Failure("ACTION_REJECTED", `Cannot write ${path}: ${way} outside ${folders[0]}`, {
    hint: "Nothing was written. Remove the link, or use a path inside that folder.",
    details: { file: path },
  });
}
