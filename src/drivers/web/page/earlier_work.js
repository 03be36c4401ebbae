/**
 * What an earlier input has set going: a debounce, or a request. A test goes on sooner than a person
 * does, so an absence waits a while for these too, with no warning.
 */
/** @import { PageRequest } from "./requests.js" */
import { currentOrigin, isReacting, isTyping, now } from "./causes.js";
import { later } from "./hooks.js";
import { DEBOUNCE, end } from "./sequels.js";

/** An older request may be a long poll. The page gets a moment to draw a reply. */
const EARLIER_REQUEST = { longestMs: 3000, drawMs: 150 };

/** In words, by the timer or request that it hangs on. @type {Map<unknown, string>} */
export const earlierWork = new Map();

/** @param {unknown} work @param {string} name @param {number} atMostMs */
function keepAsEarlier(work, name, atMostMs) {
  earlierWork.set(work, name);
  later(() => end(work, earlierWork), atMostMs);
}

/** @param {unknown} waiter @param {PageRequest & { sentAt: number }} sent */
export function keepEarlierRequest(waiter, { name, sentAt }) {
  const leftMs = sentAt + EARLIER_REQUEST.longestMs - now();
  if (leftMs > 0) keepAsEarlier(waiter, `${name} has had no reply`, leftMs);
}

/** @param {unknown} waiter */
export function endEarlierRequest(waiter) {
  if (earlierWork.has(waiter)) later(() => end(waiter, earlierWork), EARLIER_REQUEST.drawMs);
}

/** @param {unknown} timer @param {number} delay */
export function keepDebounce(timer, delay) {
  keepAsEarlier(timer, "a timer that typing has set is running", delay);
}

/**
 * Where a timer that is set now would stand in a debounce, from 1.
 * @param {number} delay
 */
export function placeInDebounce(delay) {
  const origin = currentOrigin();
  if (origin?.isReply || delay > DEBOUNCE.ms) return;
  if (isTyping() && isReacting()) return 1;
  const last = origin?.debounce;
  return last && last < DEBOUNCE.timers ? last + 1 : undefined;
}
