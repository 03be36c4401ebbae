/**
 * Everything that could still change the page, whoever began it, so that a page with none of it
 * need not be waited for. Requests are left to the driver, which sees all kinds of them.
 */
import { lastCause, now } from "./causes.js";
import { afterNew, delayOf, later, on, wrap } from "./hooks.js";
import { messagesUnderWay } from "./ports.js";
import { followCall } from "./sequels.js";

/** JSON has no infinity. */
const LONGEST_QUIET_MS = 60_000;
/** A browser may hold a click back this long, to see whether a second tap follows. */
const CLICK_DELAY_MS = 400;
/** For the browser to begin a navigation that the page has asked for. */
const NAVIGATION_MS = 1000;
/** A page that has had a message from itself may have sent the next. */
const NEXT_MESSAGE_MS = 20;
/** A slower timer does not make a counter look as if it ran by itself. */
const LONGEST_BEAT_MS = 1000;
/** The screen on which an input is aimed was read up to this long before it. */
const READ_BEFORE_INPUT_MS = 300;

/** Each function that runs a callback later, with the one that cancels it. */
const SCHEDULERS = {
  setTimeout: "clearTimeout",
  setInterval: "clearInterval",
  requestAnimationFrame: "cancelAnimationFrame",
  requestIdleCallback: "cancelIdleCallback",
};
/** Once the page has made or called one of these, a message may come at any time. */
const CHANNELS = `WebSocket WebTransport Worker SharedWorker BroadcastChannel RTCPeerConnection
  EventSource AudioContext OfflineAudioContext CompressionStream DecompressionStream`.split(/\s+/);
const CHANNEL_METHODS = `Window.open ServiceWorker.postMessage ServiceWorkerContainer.register
  HTMLMediaElement.play Geolocation.getCurrentPosition Geolocation.watchPosition
  SpeechSynthesis.speak`.split(/\s+/);
/** These run on a clock that cannot be read. */
const SVG_ANIMATIONS = "animate, animateMotion, animateTransform, set";
/** Their methods give promises that the browser settles. */
const PROMISING = `SubtleCrypto Blob Cache CacheStorage Clipboard CookieStore CredentialsContainer
  FileSystemDirectoryHandle FileSystemFileHandle FileSystemWritableFileStream FontFace FontFaceSet
  HTMLImageElement LockManager MediaDevices OffscreenCanvas PaymentRequest Permissions
  ReadableStreamDefaultReader Request Response Scheduler ServiceWorkerContainer StorageManager
  WebAssembly`.split(/\s+/);
const PROMISING_METHODS = ["Window.createImageBitmap", "Notification.requestPermission"];
/** Their promises may stay open for as long as the page does. */
const LASTING = /^(ReadableStreamDefaultReader|Request|Response)\./;
/** The events that end the work of these interfaces' methods. */
const ENDED_BY = {
  "IDBFactory.open": "success error",
  "IDBFactory.deleteDatabase": "success error",
  "IDBDatabase.transaction": "complete abort",
  "FileReader.readAsText": "loadend",
  "FileReader.readAsDataURL": "loadend",
  "FileReader.readAsArrayBuffer": "loadend",
  "FileReader.readAsBinaryString": "loadend",
};

/** Angular's zone.js replaces both of these later. */
const [NativePromise, nativeThen] = [Promise, Promise.prototype.then];

/** When each scheduled callback is due. @type {Map<unknown, number>} */
const dueAt = new Map();
/** When each slow timer among those was set. @type {Map<unknown, number>} */
const slowSince = new Map();
/** Work with no known end, and the timer that limits it, if any. @type {Map<unknown, number | null>} */
const busy = new Map();
/** When a repeating timer last fired, by its period. @type {Map<number, number>} */
const beats = new Map();
/** What a page began before this script ran is unknown. */
let isOpenEnded = document.documentElement !== null;
let isInTimer = false;

/** For how long nothing will run in the page: 0 while it is at work, undefined if that is unknown. */
export function quietForMs() {
  if (isOpenEnded || hasOtherWindow() || hasServiceWorker()) return undefined;
  if (document.querySelector(SVG_ANIMATIONS)) return undefined;
  if (busy.size > 0 || messagesUnderWay > 0) return 0;
  if (document.querySelector("meta[http-equiv=refresh i]")) return 0;
  let leastMs = LONGEST_QUIET_MS;
  for (const due of dueAt.values()) leastMs = Math.min(leastMs, due - now());
  return Math.max(0, Math.floor(leastMs));
}

/**
 * Whether there are timers, and all are slow and older than an input. A faster one may be what draws
 * the app's state.
 * @param {number} inputAt
 */
export function hasOnlyOlderTimers(inputAt) {
  return dueAt.size > 0 &&
    [...dueAt.keys()].every((it) => (slowSince.get(it) ?? Infinity) < inputAt);
}

/** @param {unknown} key */
function forget(key) {
  dueAt.delete(key);
  slowSince.delete(key);
}

function hasOtherWindow() {
  return globalThis.length > 0 || globalThis.top !== globalThis.self || !!globalThis.opener;
}

function hasServiceWorker() {
  // A sandboxed page may not ask.
  return globalThis.origin !== "null" && !!navigator.serviceWorker?.controller;
}

/**
 * The longest period among the repeating timers that have fired around or since an input.
 * @param {number} inputAt
 */
export function beatSince(inputAt) {
  const periods = [...beats].filter(([, at]) => at > inputAt - READ_BEFORE_INPUT_MS);
  return periods.length > 0 ? Math.max(...periods.map(([period]) => period)) : undefined;
}

/** The page counts as busy until a timer of that length has fired. @param {string} key @param {number} ms */
function hold(key, ms) {
  const timer = later(() => busy.get(key) === timer && busy.delete(key), ms);
  busy.set(key, timer);
}

/** What holds the methods of an interface, if this browser has it. @param {string} name */
function methodsOf(name) {
  const found = Reflect.get(globalThis, name);
  return name === "Window" ? globalThis : found?.prototype ?? found;
}

/**
 * @param {string} method As `Interface.name`.
 * @param {(result: unknown, self: unknown) => unknown} after Gives what the call returns.
 */
function afterCall(method, after) {
  const [type, name] = method.split(".");
  const owner = [methodsOf(type), Reflect.get(globalThis, type)]
    .find((it) => it && typeof Object.getOwnPropertyDescriptor(it, name)?.value === "function");
  if (owner) wrap(owner, name, (call, args, self) => after(call(args), self));
}

/** @param {string} name @param {string} cancel */
function followScheduler(name, cancel) {
  // Timeouts and intervals share their ids, and either is cancelled by both functions.
  const isTimer = name.startsWith("set");
  const keyOf = (/** @type {unknown} */ id) => `${isTimer || name} ${id}`;
  wrap(globalThis, name, (call, [callback, ...rest]) => {
    const delay = isTimer ? delayOf(rest[0]) : 0;
    const isBeat = isTimer && (name === "setInterval" || isInTimer) && delay <= LONGEST_BEAT_MS;
    const run = typeof callback !== "function" ? callback : new Proxy(callback, {
      apply(callback, self, args) {
        if (name === "setInterval") dueAt.set(keyOf(id), now() + delay);
        else forget(keyOf(id));
        if (isBeat) beats.set(Math.ceil(delay / 10) * 10, now());
        isInTimer = isTimer;
        try {
          return Reflect.apply(callback, self, args);
        } finally {
          isInTimer = false;
        }
      },
    });
    const id = call([run, ...rest]);
    dueAt.set(keyOf(id), now() + delay);
    if (delay > LONGEST_BEAT_MS) slowSince.set(keyOf(id), now());
    return id;
  });
  wrap(globalThis, cancel, (call, args) => {
    forget(keyOf(args[0]));
    return call(args);
  });
}

function followTimeoutSignals() {
  wrap(globalThis.AbortSignal, "timeout", (call, args) => {
    const signal = /** @type {AbortSignal} */ (call(args));
    dueAt.set(signal, now() + delayOf(args[0]));
    signal.addEventListener("abort", () => dueAt.delete(signal));
    return signal;
  });
}

function followChannels() {
  for (const name of CHANNELS) afterNew(name, () => isOpenEnded = true);
  for (const method of CHANNEL_METHODS) {
    afterCall(method, (result) => (isOpenEnded = true, result));
  }
  on("play", () => isOpenEnded = true);
}

/** Gives the function to call at its end. @param {unknown} work @param {string} method */
function beginWork(work, method) {
  busy.set(work, null);
  // A lock that an input asks for guards a short job. One from the load may elect a leading tab.
  const isBrief = method === "LockManager.request" ? lastCause.isInput : !LASTING.test(method);
  const endCall = isBrief ? followCall(work) : undefined;
  return () => {
    busy.delete(work);
    endCall?.();
  };
}

function followPromises() {
  const methods = PROMISING.flatMap((type) =>
    Object.keys(methodsOf(type) ?? {}).filter((name) => /^[a-z]/.test(name))
      .map((name) => `${type}.${name}`)
  );
  for (const method of [...methods, ...PROMISING_METHODS]) {
    afterCall(method, (result) => {
      if (!(result instanceof NativePromise)) return result;
      const done = beginWork(result, method);
      // A new promise, so that a rejection which nobody handles is still reported.
      return nativeThen.call(result, (value) => (done(), value), (error) => {
        done();
        throw error;
      });
    });
  }
}

function followCanvasEncoding() {
  wrap(globalThis.HTMLCanvasElement.prototype, "toBlob", (call, [callback, ...rest]) => {
    if (typeof callback !== "function") return call([callback, ...rest]);
    call([(/** @type {unknown} */ blob) => (done(), callback(blob)), ...rest]);
    const done = beginWork(rest, "HTMLCanvasElement.toBlob");
  });
}

function followViewTransitions() {
  const method = "Document.startViewTransition";
  afterCall(method, (result) => {
    const done = beginWork(result, method);
    nativeThen.call(/** @type {ViewTransition} */ (result).finished, done, done);
    return result;
  });
}

function followEndEvents() {
  for (const [method, types] of Object.entries(ENDED_BY)) {
    afterCall(method, (result, self) => {
      const work = /** @type {EventTarget} */ (result ?? self);
      const done = beginWork(work, method);
      for (const type of types.split(" ")) work.addEventListener(type, done);
      return result;
    });
  }
}

function followNavigation() {
  for (const name of ["back", "forward", "go"]) {
    afterCall(`History.${name}`, () => hold("navigation", NAVIGATION_MS));
  }
  const navigation = Reflect.get(globalThis, "navigation");
  if (!navigation) return;
  on("navigate", (event) => {
    const { sameDocument } = Reflect.get(event, "destination");
    hold("navigation", sameDocument ? 0 : NAVIGATION_MS);
  }, navigation);
}

export function followPending() {
  if (isOpenEnded) return;
  for (const [name, cancel] of Object.entries(SCHEDULERS)) followScheduler(name, cancel);
  followTimeoutSignals();
  followChannels();
  followPromises();
  followEndEvents();
  followCanvasEncoding();
  followViewTransitions();
  followNavigation();
  // `postMessage` itself is left alone: wrapped, it would name the wrong window as its sender.
  on("message", () => hold("message", NEXT_MESSAGE_MS));
  for (const type of ["pointerdown", "pointerup"]) on(type, () => hold("click", CLICK_DELAY_MS));
  on("click", () => busy.delete("click"));
}
