/**
 * What an input has set going that may yet change the page, and may as well come to nothing: a
 * timer, a message to a socket or a worker, the polling of a job. A plain match waits for none.
 */
/** @import { Origin } from "./causes.js" */
/** @import { PageRequest } from "./requests.js" */
import {
  currentCause,
  currentOrigin,
  isReacting,
  isTyping,
  lastCause,
  noteReply,
  runAs,
} from "./causes.js";
import { later } from "./hooks.js";

/** @typedef {WebSocket | Worker} Channel */

/** A timer this long is most often the one that hides a toast. */
const TOAST_MS = 3000;
/**
 * An app may pause before it asks for its first data, and React holds back what a reply has brought.
 * A longer timer at those moments is for analytics.
 */
const PAUSE_MS = 300;
/** A debounce may be an interval, or may set its timer again. A slower or longer chain is a clock. */
export const DEBOUNCE = { ms: 1000, timers: 3 };
/** A channel that has never spoken, and leaves a message unanswered this long, only listens. */
const SILENCE_MS = 5000;

/** In words, by the timer, channel or request that it hangs on. @type {Map<unknown, string>} */
export const sequels = new Map();
/** @type {WeakMap<Channel, "new" | "answers" | "listens">} */
const channels = new WeakMap();

const noJob = () => ({
  /** @type {string[]} */ written: [],
  isAccepted: false,
  /** The keys of the requests that ask how it is going. @type {Set<string>} */
  rounds: new Set(),
});
let job = noJob();

export function forgetSequels() {
  sequels.clear();
  job = noJob();
}

/**
 * A task later, so that what follows from it has begun.
 * @param {unknown} work @param {Set<unknown> | Map<unknown, unknown>} from
 */
export function end(work, from) {
  if (!from.has(work)) return;
  later(() => {
    if (from.delete(work) && from.size === 0) dispatchEvent(new Event("mauto:idle"));
  });
}

/**
 * The chain that a timer which is set now would end, if it is one to follow: set by the input or
 * the load, by a reply that leads on, or by such a timer.
 * @param {number} delay @param {boolean} repeats
 * @returns {Origin["chain"]}
 */
export function chainOfTimer(delay, repeats) {
  const origin = currentOrigin();
  const begun = { since: lastCause.at, length: 1 };
  if (delay >= TOAST_MS) return;
  const isPause = !repeats && delay <= PAUSE_MS && !!currentCause();
  // What follows a pause after a reply is no debounce, so its chain ends there.
  const pause = isPause ? { ...begun, length: DEBOUNCE.timers } : undefined;
  if (origin?.isReply) return origin.leadsOn ? begun : pause;
  // After a tap, an interval is most often a poll or a heartbeat.
  if (repeats && !(isTyping() && delay <= DEBOUNCE.ms)) return;
  if (isReacting()) return begun;
  if (!origin) return isPause && !lastCause.isInput ? begun : pause;
  const chain = origin.cause === lastCause && origin.chain;
  if (!chain || delay > DEBOUNCE.ms) return;
  if (chain.since !== lastCause.at) return begun;
  return chain.length < DEBOUNCE.timers ? { ...chain, length: chain.length + 1 } : undefined;
}

/**
 * An interval is followed to its first tick, and further if that turns out to poll the job.
 * @param {unknown} timer @param {number} delay
 */
export function followTimer(timer, delay) {
  const name = `a timer of ${delay} ms is running`;
  sequels.set(timer, name);
  // The page's own timer was set first, so it has fired by then.
  later(() => later(() => sequels.get(timer) === name && end(timer, sequels)), delay);
}

/**
 * Whether this request is a round of a job's polling. A page that polls for good after a login looks
 * much the same, so it must ask for what the input wrote or for an id, or follow a status 202.
 * @param {PageRequest} request @param {{ caused: boolean, isNew: boolean }} known
 */
export function noteRequest({ name, key, path, writes, hasId }, { caused, isNew }) {
  if (writes && caused && lastCause.isInput) job.written.push(path);
  if (writes || job.written.length === 0 || !(caused || isNew || job.rounds.has(key))) return false;
  const asksAfterIt = hasId || job.written.some((it) => path.startsWith(`${it}/`));
  if (!asksAfterIt && !job.isAccepted) return false;
  job.rounds.add(key);
  const interval = currentOrigin()?.interval;
  if (interval !== undefined) sequels.set(interval, `${name} is being polled`);
  return true;
}

/**
 * Follows a call of the browser, such as hashing a password or reading a cookie. Gives the function
 * to call at its end, which hands the origin on.
 * @param {unknown} call
 */
export function followCall(call) {
  const origin = currentOrigin();
  if (currentCause()) sequels.set(call, "a call of the browser is running");
  return () => {
    if (origin) runAs(origin);
    if (sequels.has(call)) noteReply();
    end(call, sequels);
  };
}

/** Analytics hosts answer 202 as well. @param {PageRequest} request @param {number} status */
export function noteStatus({ path }, status) {
  job.isAccepted ||= status === 202 && path.startsWith("/") && job.written.includes(path);
}

/**
 * Nothing says which message answers which, so the next one counts.
 * @param {Channel} channel @param {string} name
 */
export function noteMessage(channel, name) {
  if (!channels.has(channel)) listenTo(channel);
  // What a page sends as it receives is an acknowledgement.
  const isOwn = !lastCause.isInput || !currentCause() || globalThis.event?.type === "message";
  if (isOwn || channels.get(channel) === "listens") return;
  sequels.set(channel, `${name} has not answered`);
  const cause = lastCause;
  later(() => {
    if (cause === lastCause && channels.get(channel) === "new") channels.set(channel, "listens");
  }, SILENCE_MS);
}

/** @param {Channel} channel */
function listenTo(channel) {
  channels.set(channel, "new");
  for (const type of ["message", "error", "close"]) {
    channel.addEventListener(type, () => {
      channels.set(channel, "answers");
      if (sequels.has(channel)) noteReply();
      end(channel, sequels);
    }, { capture: true });
  }
}
