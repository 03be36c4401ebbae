/**
 * Tells what the last input, or the load, has started from what the page does by itself. A timer or
 * a reply hands its cause on to the code that it runs. Where the cause is lost, as in a framework's
 * own queue, what follows an input closely is taken to be its doing.
 */
/** @import { PageRequest } from "./requests.js" */
import { onUnhook } from "./hooks.js";

/**
 * @typedef {object} Cause
 * @property {number} at When it began, in ms since 1970, so that frames can be compared.
 * @property {boolean} isInput
 * @property {Set<string>} asked The keys of its requests.
 *
 * @typedef {object} Origin What runs the current code.
 * @property {Cause | null} cause Null for the page's own routine.
 * @property {boolean} [isReply]
 * @property {boolean} [leadsOn] It answers what the input wrote or a round of that job's polling,
 * or it tells of a failure, which may be retried.
 * @property {string} [failed] The key of the request whose failure it tells of.
 * @property {string} [retries] The same, for the first tick of an interval that this failure has set.
 * @property {{ since: number, length: number }} [chain] The followed timers that have set one
 * another, up to this one, since the input of that time.
 * @property {number} [debounce] How many timers have set one another since typing set the first.
 * @property {number} [frames] The animation frames that have asked for one another, up to this one.
 * @property {unknown} [interval] The interval whose tick it is.
 */

/** How long after an input, or a reply to it, a request of unknown origin is put down to it. */
const FOLLOWS_MS = 900;
/** Nothing new is put down to an input after this, so that every chain of requests ends. */
const CHAIN_MS = 10_000;
/** A framework may start its timer a task or a frame after the event. */
const TIMER_CAUSE_MS = 50;
/** The `await`s across which an origin is kept. They all run before any other task does. */
const AWAITS = 40;
const MOST_ROUTINE = 200;

export const now = performance.now.bind(performance);
const soon = globalThis.queueMicrotask.bind(globalThis);

/** The real time, which `emulate --clock` does not move. */
export const wallTime = () =>
  Date.now() - (Reflect.get(globalThis, Symbol.for("mauto.clock"))?.aheadMs ?? 0);

/** @param {boolean} isInput @returns {Cause} */
const newCause = (isInput) => ({ at: wallTime(), isInput, asked: new Set() });

export let lastCause = newCause(false);
/** @type {Event | undefined} */
let lastEvent;
let lastEventAt = -Infinity;
/** An app asks for its first data as it loads. */
let eventAt = document.readyState === "loading" ? now() : -Infinity;
let repliedAt = -Infinity;
/** @type {Origin | undefined} */
let running;
/** @type {WeakMap<object, () => Origin>} */
export const originOfEvents = new WeakMap();
/** The keys of the requests that the page has made by itself. @type {Set<string>} */
const routine = new Set();

/**
 * The keys of one text are one cause, since a debounce acts on the last with the first one's timer.
 * @param {boolean} continues
 */
export function beginInput(continues) {
  lastCause = continues ? Object.assign(lastCause, newCause(true)) : newCause(true);
}

/**
 * Any event that an input or the load consists of. Short timers are followed only with `event`.
 * @param {Event} [event]
 */
export function noteEvent(event) {
  eventAt = now();
  if (event) [lastEvent, lastEventAt] = [event, eventAt];
}

export function noteReply() {
  repliedAt = now();
}

/** How much longer the page may be between two renders because of the last event. */
export function renderingMs() {
  return eventAt + FOLLOWS_MS - now();
}

/**
 * Marks the rest of the current task.
 * @param {Origin} origin
 */
export function runAs(origin) {
  const mark = running = { ...origin };
  let left = AWAITS;
  const hop = () => {
    if (running !== mark) return;
    if (--left > 0) soon(hop);
    else running = undefined;
  };
  soon(hop);
}

/** @returns {Origin | undefined} */
export function currentOrigin() {
  if (lastEvent?.eventPhase) return { cause: lastCause };
  const target = globalThis.event?.target;
  return running ?? (target ? originOfEvents.get(target)?.() : undefined);
}

/**
 * Code that an input has made the page load carries on that input's work, as a reply would. So does
 * the site's own code for the page's load, such as a route's.
 */
function noteLoadedCode(/** @type {PerformanceEntry[]} */ entries) {
  const carriesOn = (/** @type {PerformanceEntry} */ it) =>
    Reflect.get(it, "initiatorType") === "script" &&
    (lastCause.isInput ? it.startTime >= eventAt : it.name.startsWith(`${location.origin}/`));
  if (entries.some(carriesOn)) noteReply();
}

const loads = new PerformanceObserver((list) => noteLoadedCode(list.getEntries()));
loads.observe({ type: "resource" });
onUnhook(() => loads.disconnect());

/** @returns {Cause | null} */
export function currentCause() {
  // A script may run before the observer has been told that it has arrived.
  noteLoadedCode(loads.takeRecords());
  if (now() - eventAt > CHAIN_MS) return null;
  const origin = currentOrigin();
  if (origin) return origin.cause === lastCause ? lastCause : null;
  const follows = now() - Math.max(eventAt, repliedAt) < FOLLOWS_MS;
  return follows || document.readyState === "loading" ? lastCause : null;
}

/** Whether a timer that is set now comes straight from an input, or from a reply to one. */
export function isReacting() {
  if (lastEvent?.eventPhase) return true;
  const origin = currentOrigin();
  if (origin?.isReply) return origin.cause === lastCause && lastCause.isInput;
  return origin?.cause !== null && now() - lastEventAt < TIMER_CAUSE_MS;
}

export function isTyping() {
  return lastEvent instanceof InputEvent;
}

/** @param {PageRequest} request */
export function isRoutine({ key }) {
  return routine.has(key);
}

/**
 * Whether the last input or the load has started this request. One that asks the same again is a
 * poll, whoever began the polling.
 * @param {PageRequest} request
 */
export function isCaused({ key }) {
  const origin = currentOrigin();
  const cause = currentCause();
  const repeats = !lastEvent?.eventPhase && !!cause?.asked.has(key);
  const isOtherPoll = !!origin?.retries && origin.retries !== key;
  if (repeats || isOtherPoll || (origin && !cause)) {
    if (routine.size >= MOST_ROUTINE) routine.clear();
    routine.add(key);
    return false;
  }
  if (!cause || (!origin && routine.has(key))) return false;
  cause.asked.add(key);
  return true;
}
