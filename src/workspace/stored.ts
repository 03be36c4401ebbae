/** Reading a file that mauto also writes. */
import { checkLimit } from "../core/limits.ts";
import { decodeText } from "../source/text.ts";
import { unlessAbsent } from "./files.ts";

/**
 * Undefined if there is none. Only the content can make it `INVALID_FILE`: a fault of the file
 * system stays one, so that a sound file is never taken for a damaged one.
 */
export function readStored(path: string): string | undefined {
  return unlessAbsent(() => {
    checkLimit("fileBytes", Deno.statSync(path).size, path);
    return decodeText(Deno.readFileSync(path), path);
  });
}
