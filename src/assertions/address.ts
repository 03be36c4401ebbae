/** Comparing a page's address with the one that a test expects. */

function decoded(text: string): string {
  try {
    return decodeURI(text);
  } catch {
    return text;
  }
}

/** The start of an address up to its path's first slash, as a pattern. */
const ROOT = String.raw`^(?:\w+://[^/]*)?/`;
/** A star that is a whole segment or value. One right after the root stands for the root too. */
const LONE_STAR = new RegExp(String.raw`(?<=[/=])(?<!${ROOT})\*(?=[/?&#]|$)`);

function sourceOf(glob: string): string {
  const withStars = (part: string) =>
    part.split("**").map((it) => it.split("*").map(RegExp.escape).join("[^/]*")).join(".*");
  return glob.split(LONE_STAR).map(withStars).join("[^/?&#][^/]*");
}

/**
 * `expected` is a whole address, or starts with its path. The query and the fragment count only if
 * it has them. `*` stands for any text but a slash, and `**` for any text. A `*` that is a whole
 * segment or value needs some text, since `/orders/` is what a lost id leaves of `/orders/*`.
 */
export function isAddress(
  { protocol, host, pathname, search, hash }: URL,
  expected: string,
): boolean {
  const [beforeHash] = expected.split("#");
  const site = expected.startsWith("/") ? "" : `${protocol}//${host}`;
  const query = beforeHash.includes("?") ? search : "";
  const rest = query + (expected.includes("#") ? hash : "");
  const source = sourceOf(decoded(expected));
  // An address always has a path, though one that is only a slash is seldom written.
  const paths = pathname === "/" ? ["/", ""] : [pathname];
  return paths.some((path) => new RegExp(`^${source}$`, "s").test(decoded(site + path + rest)));
}
