/** The arguments that the network verbs share. */
import * as z from "zod";
import type { NetworkUse } from "../../actions/network/listen.ts";
import { editDistance } from "../../core/nearest.ts";
import { UrlGlob } from "../../network/glob.ts";

export const GLOB = z.string().min(1).max(2000);
export const GLOB_HELP = "The URL, with ** for any text and * for any without a slash";

const USUAL_METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

/** A misspelt method would match no request, and a count of 0 would pass. */
function isMethod(given: string): boolean {
  const name = given.toUpperCase();
  return /^[A-Z-]+$/.test(name) && USUAL_METHODS.every((it) => editDistance(name, it) !== 1);
}

export const METHOD = z.string().refine(isMethod, "must be an HTTP method, such as POST")
  .optional().describe("Only requests with this method");

/** For a verb whose `url` is a glob. */
export const WITH_GLOB = {
  check: ({ url }: { url?: string }) => void new UrlGlob(url),
  usesNetwork: ({ url = "**" }: { url?: string }): NetworkUse => ({ glob: url }),
};
