/**
 * Follows the requests and short timers that an input starts, since the page has not finished
 * reacting until they end. It runs in the page's own world, and speaks to the reader through events.
 */
/** @import { Cause, Origin } from "./causes.js" */
/** @import { PageRequest } from "./requests.js" */
/** @import { Work } from "./shapes.js" */
import {
  beginInput,
  currentCause,
  currentOrigin,
  isCaused,
  isReacting,
  isRoutine,
  isTyping,
  lastCause,
  noteEvent,
  noteReply,
  now,
  originOfEvents,
  renderingMs,
  runAs,
  wallTime,
} from "./causes.js";
import {
  earlierWork,
  endEarlierRequest,
  keepDebounce,
  keepEarlierRequest,
  placeInDebounce,
} from "./earlier_work.js";
import { afterNew, delayOf, later, on, unhook, wrap } from "./hooks.js";
import { ANIMATED_MS } from "./limits.js";
import { beatSince, followPending, hasOnlyOlderTimers, quietForMs } from "./pending.js";
import { followPorts } from "./ports.js";
import { describeRequest } from "./requests.js";
import {
  chainOfTimer,
  end,
  followCall,
  followTimer,
  forgetSequels,
  noteMessage,
  noteRequest,
  noteStatus,
  sequels,
} from "./sequels.js";

/**
 * `roundOf` is the input whose job it polls. `isDebounced` says that a debounce has sent it.
 * @typedef {PageRequest & { cause: Cause | null, roundOf?: Cause, sentAt: number, until: number, failed?: boolean, isDebounced: boolean }} Sent
 */

const LONGEST_TIMER_MS = 500;
/** More frames in a row are an animation's loop. One that is late was cancelled, or its tab is hidden. */
const FRAMES = { most: 6, longestMs: 100 };
/** How old a request of an earlier input may be, and still count as unanswered. */
const CARRIED_MS = 5000;
/** An absence waits no longer for a redirect. The browser gets a moment to begin one that is due. */
const REFRESH = { longestMs: 5000, graceMs: 500 };
const INPUT_STARTS = "pointerdown keydown wheel popstate".split(" ");
const REACTIONS = "click keydown input change drop submit scroll popstate".split(" ");

/** While there is any, the page is between two renders. @type {Set<unknown>} */
const rendering = new Set();
/** By the promise or `XMLHttpRequest` that waits for it. @type {Map<unknown, Sent>} */
const unanswered = new Map();
/** @type {EventTarget | undefined} */
let lastTarget;
let wasKey = false;
const wasInjectedLate = document.documentElement !== null;
/** The page may have an `IntersectionObserver`. One from before this script ran is unknown. */
let watchesView = wasInjectedLate;
/** A frame that is not followed is being drawn. */
let isInOwnLoop = false;
let loadedAt = document.readyState === "complete" ? 0 : Infinity;
let lastInputAt = -Infinity;
let answeredAt = 0;
/** Chromium's log names a request that failed, but not its method. Other browsers lack this. */
const tellOfFailure = Reflect.get(globalThis, "mautoRequestFailed");

/** @param {unknown} work @param {number} atMostMs */
function begin(work, atMostMs) {
  if (atMostMs < 0) return;
  rendering.add(work);
  later(() => end(work, rendering), atMostMs);
}

/** @param {unknown} method @param {unknown} address @param {unknown} body @returns {Sent} */
function send(method, address, body) {
  const origin = currentOrigin();
  const request = describeRequest(method, address, body, !!origin?.isReply);
  const isNew = !isRoutine(request);
  const caused = isCaused(request);
  // A loop over the pages of a list, or the parts of an upload, looks like a poll with no pause.
  const goesOn = !caused && lastCause.isInput && origin?.isReply &&
    (origin.cause === lastCause || origin.leadsOn);
  const roundOf = noteRequest(request, { caused, isNew }) || goesOn ? lastCause : undefined;
  const [cause, isDebounced] = [caused ? lastCause : null, !!origin?.debounce];
  return { ...request, cause, roundOf, isDebounced, sentAt: now(), until: Infinity };
}

/** @param {unknown} waiter @param {Sent} sent */
function awaitReply(waiter, sent) {
  if (sent.roundOf === lastCause) sequels.set(waiter, `${sent.name} is being polled`);
  if (sent.cause !== lastCause && sent.isDebounced) keepEarlierRequest(waiter, sent);
  if (sent.cause !== lastCause) return;
  unanswered.set(waiter, sent);
  begin(waiter, renderingMs());
}

/** @param {Sent} sent @returns {Origin} */
function originOf({ cause, roundOf, writes, failed, key }) {
  const leadsOn = roundOf === lastCause ||
    (cause === lastCause && (failed || (cause.isInput && writes)));
  return {
    cause: cause === lastCause ? cause : null,
    isReply: true,
    leadsOn,
    failed: failed ? key : undefined,
  };
}

/** @param {unknown} waiter @param {Sent} sent @param {boolean} failed */
function noteAnswer(waiter, sent, failed) {
  sent.failed ||= failed;
  if (sent.cause === lastCause) noteReply();
  if (sent.cause === lastCause && lastCause.isInput && (sent.writes || failed)) {
    answeredAt = wallTime();
  }
  // What is asked again after a failure is a retry, not a poll.
  if (failed) sent.cause?.asked.delete(sent.key);
  if (failed) tellOfFailure?.(`${sent.method} ${sent.address}`);
  for (const from of [rendering, unanswered, sequels]) end(waiter, from);
  endEarlierRequest(waiter);
}

/**
 * The requests of earlier inputs are let go, as any of them may be a long poll. One that writes is
 * kept for a while, and so are all of them for the next key or tap on the same element.
 * @param {Event} event
 */
function startInput(event) {
  const [target] = event.composedPath();
  const wasInput = lastCause.isInput;
  const isKey = event.type === "keydown";
  const continues = isKey && wasKey && target === lastTarget;
  beginInput(continues);
  if (!continues) forgetSequels();
  wasKey = isKey;
  for (const [waiter, sent] of unanswered) {
    sent.until = sent.sentAt + CARRIED_MS;
    const kept = wasInput && (sent.writes || target === lastTarget) && now() < sent.until;
    if (kept) sent.cause = lastCause;
    else {
      unanswered.delete(waiter);
      keepEarlierRequest(waiter, sent);
    }
  }
  lastTarget = target;
  lastInputAt = now();
}

function followFetch() {
  /** @type {WeakMap<object, Sent>} */
  const requestOf = new WeakMap();

  /**
   * A promise that settles alike, so that a rejection which nobody handles is still reported.
   * @param {unknown} promise @param {Sent | undefined} sent
   */
  function awaited(promise, sent) {
    const reply = /** @type {Promise<unknown> | undefined} */ (promise);
    if (!sent || typeof reply?.then !== "function") return promise;
    /** @param {boolean} failed */
    const answered = (failed) => {
      noteAnswer(reply, sent, failed);
      runAs(originOf(sent));
    };
    awaitReply(reply, sent);
    return reply.then((value) => {
      const isResponse = value instanceof globalThis.Response;
      if (isResponse) requestOf.set(value, sent);
      if (isResponse) noteStatus(sent, value.status);
      answered(isResponse && value.status >= 400);
      return value;
    }, (error) => {
      answered(true);
      throw error;
    });
  }

  wrap(globalThis, "fetch", (call, args) => {
    const [given, init] = /** @type {[Partial<Request>?, RequestInit?]} */ (args);
    const promise = call(args);
    // The page cannot read the reply to such a request, as it is with most analytics.
    if ((init?.mode ?? given?.mode) === "no-cors") return promise;
    return awaited(promise, send(init?.method ?? given?.method, given?.url ?? given, init?.body));
  });
  // A body that is read as a stream may never end, and is not waited for.
  const { prototype } = globalThis.Response;
  for (const name of ["json", "text", "blob", "arrayBuffer"]) {
    wrap(prototype, name, (call, args, response) => awaited(call(args), requestOf.get(response)));
  }
  wrap(prototype, "clone", (call, args, response) => {
    const [copy, sent] = [/** @type {Response} */ (call(args)), requestOf.get(response)];
    if (sent) requestOf.set(copy, sent);
    return copy;
  });
}

function followXhr() {
  /** @type {WeakMap<XMLHttpRequest, unknown[]>} */
  const opened = new WeakMap();
  /** @type {WeakMap<XMLHttpRequest, () => void>} */
  const drops = new WeakMap();
  const { prototype } = globalThis.XMLHttpRequest;
  wrap(prototype, "open", (call, args, xhr) => {
    // Opening it again drops its request, with no event.
    drops.get(xhr)?.();
    opened.set(xhr, args);
    return call(args);
  });
  wrap(prototype, "send", (call, args, xhr) => {
    const result = call(args);
    if (xhr.readyState === xhr.DONE) return result;
    const [method, address] = opened.get(xhr) ?? [];
    const sent = send(method, address, args[0]);
    originOfEvents.set(xhr, () => originOf(sent));
    awaitReply(sent, sent);
    const done = new AbortController();
    const drop = () => {
      done.abort();
      drops.delete(xhr);
      noteAnswer(sent, sent, xhr.status === 0 || xhr.status >= 400);
    };
    drops.set(xhr, drop);
    xhr.addEventListener("readystatechange", () => {
      noteStatus(sent, xhr.status);
      const streams = /event-stream/.test(xhr.getResponseHeader("content-type") ?? "");
      // It is unsent again if the page's own handler has aborted it.
      if (streams || xhr.readyState === xhr.DONE || xhr.readyState === xhr.UNSENT) drop();
    }, { signal: done.signal });
    return result;
  });
}

function followTimers() {
  /** @param {unknown} callback @param {() => Origin} originOfCall */
  const runningAs = (callback, originOfCall) =>
    typeof callback !== "function" ? callback : new Proxy(callback, {
      apply(callback, self, args) {
        runAs(originOfCall());
        return Reflect.apply(callback, self, args);
      },
    });

  wrap(globalThis, "setTimeout", (call, [callback, ...rest]) => {
    const delay = delayOf(rest[0]);
    // A loop that draws may pass through a timer.
    const frames = isInOwnLoop ? Infinity : currentOrigin()?.frames;
    const debounce = placeInDebounce(delay);
    const origin = { cause: currentCause(), chain: chainOfTimer(delay, false), debounce, frames };
    const timer = call([runningAs(callback, () => origin), ...rest]);
    if (debounce) keepDebounce(timer, delay);
    if (delay <= LONGEST_TIMER_MS && isReacting()) begin(timer, delay);
    else if (origin.chain) followTimer(timer, delay);
    return timer;
  });
  wrap(globalThis, "setInterval", (call, [callback, ...rest]) => {
    const delay = delayOf(rest[0]);
    const chain = chainOfTimer(delay, true);
    // RxJS debounces and retries with an interval, which it clears at the first tick.
    const retries = currentOrigin()?.failed;
    const isDelay = chain && (isTyping() || retries);
    const debounce = isDelay ? placeInDebounce(delay) : undefined;
    const firstTick = isDelay ? [{ cause: currentCause(), chain, debounce, retries }] : [];
    const originOfTick = () => ({ cause: null, ...firstTick.pop(), interval });
    /** @type {unknown} */
    const interval = call([runningAs(callback, originOfTick), ...rest]);
    if (chain) followTimer(interval, delay);
    if (debounce) keepDebounce(interval, delay);
    return interval;
  });
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(globalThis, name, (call, args) => {
      for (const from of [rendering, sequels, earlierWork]) end(args[0], from);
      return call(args);
    });
  }
}

/** A library lets a few frames pass with no change before it starts a transition. */
function followFrames() {
  wrap(globalThis, "requestAnimationFrame", (call, [callback, ...rest]) => {
    if (typeof callback !== "function") return call([callback, ...rest]);
    const origin = currentOrigin() ??
      (!isInOwnLoop && isReacting() ? { cause: lastCause } : undefined);
    const frames = (origin?.frames ?? 0) + 1;
    const isFollowed = origin?.cause === lastCause && frames <= FRAMES.most;
    const run = (/** @type {number} */ time) => {
      if (isFollowed) runAs({ ...origin, frames });
      isInOwnLoop = !isFollowed;
      try {
        callback(time);
      } finally {
        isInOwnLoop = false;
        end(run, rendering);
      }
    };
    if (isFollowed) begin(run, FRAMES.longestMs);
    return call([run, ...rest]);
  });
}

function followIdleCallbacks() {
  if (!("requestIdleCallback" in globalThis)) return;
  wrap(globalThis, "requestIdleCallback", (call, [callback, ...rest]) => {
    if (typeof callback !== "function" || !isReacting()) return call([callback, ...rest]);
    begin(rest, LONGEST_TIMER_MS);
    return call([
      (/** @type {unknown} */ deadline) => (end(rest, rendering), callback(deadline)),
      ...rest,
    ]);
  });
}

function followMessages() {
  afterNew("WebSocket", (made) => {
    if (!lastCause.isInput) return;
    const connected = followCall({});
    for (const type of ["open", "close"]) {
      /** @type {WebSocket} */ (made).addEventListener(type, connected, { once: true });
    }
  });
  wrap(globalThis.WebSocket.prototype, "send", (call, args, socket) => {
    const result = call(args);
    if (socket.readyState === socket.OPEN) noteMessage(socket, "a WebSocket");
    return result;
  });
  wrap(globalThis.Worker.prototype, "postMessage", (call, args, worker) => {
    const result = call(args);
    noteMessage(worker, "a worker");
    return result;
  });
}

/** A hosted card form or a captcha answers the page with a token, which the page then sends on. */
function followFrameAnswers() {
  on("message", (event) => {
    const { source } = /** @type {MessageEvent} */ (event);
    const isFromFrame = Array.from(globalThis.frames).some((it) => it === source);
    if (isFromFrame && now() - lastInputAt < CARRIED_MS) noteReply();
  });
}

/** What a page does as an input's animation ends, as when a dialog has closed, is that input's work. */
function followAnimations() {
  const noteEnd = () =>
    Math.min(now() - lastInputAt, wallTime() - answeredAt) < ANIMATED_MS && noteReply();
  for (const type of ["animationend", "transitionend"]) on(type, noteEnd);
  wrap(globalThis.Element.prototype, "animate", (call, args) => {
    const animation = /** @type {Animation} */ (call(args));
    animation.finished.then(noteEnd, () => {});
    return animation;
  });
}

/** A refresh with no address only loads the same page again, and one to a download leaves it as it is. */
function redirects() {
  const refresh = document.querySelector("meta[http-equiv=refresh i]")?.getAttribute("content");
  const delayMs = Number(/^\s*([\d.]+)\s*[;,]\s*\S/.exec(refresh ?? "")?.[1]) * 1000;
  const isDue = delayMs < REFRESH.longestMs && now() < loadedAt + delayMs + REFRESH.graceMs;
  return isDue ? ["the page is about to redirect"] : [];
}

/** An object would not cross from this world to the reader's, and a text does. */
function report() {
  const request = [...unanswered.values()].find(({ until }) => now() < until);
  const [sequel] = [...sequels.values(), ...redirects(), ...earlierWork.values()];
  /** @type {Work} */
  const work = {
    rendering: rendering.size > 0,
    watchesView,
    inputAt: lastCause.isInput ? lastCause.at : 0,
    answeredAt,
    requests: request ? [{ name: request.name, causedAt: lastCause.at }] : [],
    sequels: sequel ? [{ name: sequel, causedAt: lastCause.at }] : [],
    quietForMs: quietForMs(),
    beatMs: beatSince(lastInputAt),
    // The next round of a poll may bring what a request has changed on the server.
    onlyOlderTimers: lastCause.asked.size === 0 && hasOnlyOlderTimers(lastInputAt),
  };
  globalThis.dispatchEvent(new CustomEvent("mauto:work", { detail: JSON.stringify(work) }));
}

export function followWork() {
  // One that an earlier link left behind makes way.
  globalThis.dispatchEvent(new Event("mauto:stop"));
  followPending();
  followFetch();
  followXhr();
  followTimers();
  followFrames();
  followIdleCallbacks();
  followMessages();
  followPorts();
  followFrameAnswers();
  followAnimations();
  afterNew("IntersectionObserver", () => watchesView = true);
  // Nothing else tells the reader that an element which it knows has gained a closed root.
  wrap(globalThis.Element.prototype, "attachShadow", (call, args, host) => {
    const root = call(args);
    if (host.isConnected && !host.shadowRoot) globalThis.dispatchEvent(new Event("mauto:sealed"));
    return root;
  });

  for (const type of new Set([...INPUT_STARTS, ...REACTIONS, "pointerup"])) {
    on(type, (event) => {
      if (!event.isTrusted) return;
      // A page that follows a link to a part of itself has had its input already.
      const isOwnMove = type === "popstate" && renderingMs() > 0;
      if (INPUT_STARTS.includes(type) && !isOwnMove) startInput(event);
      noteEvent(REACTIONS.includes(type) ? event : undefined);
    });
  }
  on("mauto:input", (event) => {
    startInput(event);
    noteEvent(event);
  });
  on("DOMContentLoaded", () => noteEvent());
  on("pageshow", () => loadedAt = now());
  on("mauto:ask", report);
  on("mauto:stop", unhook);
}
