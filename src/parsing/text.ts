/** The text of a user's file. */
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { errnoOf } from "../core/failure.ts";
import { checkLimit, type Limit } from "../core/limits.ts";
import { invalidFile } from "./position.ts";

/** UTF-8, or UTF-16 with its byte order mark, as text with `\n` line ends. */
export function decodeText(bytes: Uint8Array, file: string): string {
  const decoder = new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true });
  try {
    const text = decoder.decode(bytes);
    if (!text.includes("\0")) return text.replace(/\r\n?/g, "\n");
  } catch { /* Reported below. */ }
  throw invalidFile({ file }, "this is not UTF-8 text", "Save the file as UTF-8.");
}

/** `shownAs` is the name that messages use, such as the path as the user typed it. */
export function readSource(path: string, shownAs: string = path, limit?: Limit): string {
  return decodeText(readUserFile(path, shownAs, limit), shownAs);
}

export function readUserFile(
  path: string,
  shownAs: string,
  limit: Limit = "fileBytes",
): Uint8Array {
  const file = { file: shownAs };
  try {
    const info = Deno.statSync(path);
    if (info.isDirectory) {
      throw invalidFile(file, "this is a folder, not a file", "Name a file inside it.");
    }
    // A pipe or a device has no size, and may never end.
    if (!info.isFile) {
      throw invalidFile(file, "this is not a regular file", "Save its content to a file first.");
    }
    checkLimit(limit, info.size, shownAs);
    return Deno.readFileSync(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || errnoOf(error) === "ENOTDIR") {
      throw invalidFile(file, "there is no such file", `Check the path: mauto looked for ${path}.`);
    }
    if (errnoOf(error) !== "EACCES") throw error;
    throw invalidFile(file, "no permission to read the file", "Make it readable for this user.");
  }
}
