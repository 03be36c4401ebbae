/** What a request of the page is called: in a warning, and when it is compared with another. */

/**
 * @typedef {object} PageRequest
 * @property {string} name Fit to be shown: it holds nothing that could be a token.
 * @property {string} method
 * @property {string} address Without its query.
 * @property {string} key Equal for two rounds of one poll. It never leaves the page.
 * @property {string} path With its host, unless that is the page's. It never leaves the page.
 * @property {boolean} hasId A part of its path may be an id or a token.
 * @property {boolean} writes
 */

const PLAIN_SEGMENT = /^(([a-z_.-]|[A-Z][a-z]{2}){0,24}|v\d+)$/;
const COMPARED_LENGTH = 500;
/** A page may have a variable of its own by this name. */
const { URL } = globalThis;

/**
 * @param {unknown} method @param {unknown} address @param {unknown} body
 * @param {boolean} followsReply Writes that follow one another at once are a batch, and no poll.
 * @returns {PageRequest}
 */
export function describeRequest(method, address, body, followsReply) {
  const verb = String(method ?? "GET").toUpperCase();
  const { origin, host, pathname, search } = urlOf(String(address));
  const path = pathname.split("/").map((part) => PLAIN_SEGMENT.test(part) ? part : "*").join("/");
  // A poll counts its rounds, or says what time it is.
  const rest = (search + (typeof body === "string" ? body : "")).slice(0, COMPARED_LENGTH);
  const isBatch = followsReply && verb !== "GET";
  const site = origin === location.origin ? "" : host;
  return {
    name: `${verb} ${site}${path}`,
    method: verb,
    address: origin + pathname,
    path: site + pathname.replace(/\/$/, ""),
    hasId: path !== pathname,
    key: `${verb} ${host}${pathname} ${isBatch ? rest : rest.replace(/\d+/g, "#")}`,
    writes: verb !== "GET",
  };
}

/** @param {string} address */
function urlOf(address) {
  try {
    return new URL(address, document.baseURI);
  } catch {
    return new URL("about:blank");
  }
}
