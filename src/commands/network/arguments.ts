/** The arguments that the network verbs share. */
import * as z from "zod";
import type { NetworkUse } from "../../actions/network/listen.ts";
import { UrlGlob } from "../../network/glob.ts";

export const GLOB = z.string().min(1).max(2000);
export const GLOB_HELP = "The URL, with ** for any text and * for any without a slash";

/** With WebDAV's. A misspelt one would match no request, and a count of 0 would pass. */
const METHODS =
  /^(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|CONNECT|TRACE|QUERY|PROPFIND|PROPPATCH|MKCOL|COPY|MOVE|(UN)?LOCK|REPORT|SEARCH|PURGE)$/i;

export const METHOD = z.string()
  .refine((it) => METHODS.test(it), "must be an HTTP method, such as POST")
  .optional().describe("Only requests with this method");

/** For a verb whose `url` is a glob. */
export const WITH_GLOB = {
  check: ({ url }: { url?: string }) => void new UrlGlob(url),
  usesNetwork: ({ url = "**" }: { url?: string }): NetworkUse => ({ glob: url }),
};
