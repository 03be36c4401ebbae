/** Watches the document, to tell when it changes and whether it is still moving. */
import { isControl } from "./facts.js";

/** A change older than this is not part of something that still goes on. */
const QUIET_MS = 120;
const FRAME_TIMEOUT_MS = 250;
const FRAMES_TO_REST = 2;
const COLOUR_ONLY = /color$|shadow$|^(fill|stroke)$/;
const INPUT_EVENTS = ["pointerdown", "pointerup", "keydown"];
const OTHER_EVENTS = `click input change focusin focusout pointerover toggle load resize hashchange
  popstate readystatechange DOMContentLoaded transitionrun transitionend transitioncancel
  animationstart animationend animationcancel`.split(/\s+/);

const watched = new WeakSet();
const stopped = new AbortController();
const observer = new MutationObserver(noteMutations);
let changes = 0;
let changesAtRest = -1;
let mutations = 0;
let changedAt = performance.now();
let scrolledAt = -Infinity;
let steppedAt = -Infinity;
let restyledAt = new WeakMap();
let listener;
let holding = false;

function noteChange() {
  changes++;
  changedAt = performance.now();
  const told = listener;
  listener = undefined;
  told?.();
}

/** An inline style that changes twice in quick succession is an animation run by a script. */
function noteMutations(records) {
  const now = performance.now();
  for (const { attributeName, target, oldValue } of records) {
    if (attributeName !== "style" || oldValue === target.getAttribute("style")) continue;
    const before = restyledAt.get(target);
    if (before < now && now - before < QUIET_MS) steppedAt = now;
    restyledAt.set(target, now);
  }
  mutations++;
  noteChange();
}

function listen(target, type, react) {
  const options = { capture: true, passive: true, signal: stopped.signal };
  target.addEventListener(type, () => {
    react?.();
    noteChange();
  }, options);
}

/** Neither mutations nor most events leave a shadow root, so each is watched by itself. */
export function watch(root) {
  if (watched.has(root)) return;
  watched.add(root);
  observer.observe(root, {
    subtree: true,
    childList: true,
    characterData: true,
    attributes: true,
    attributeOldValue: true,
  });
  for (const target of root === document ? [document, globalThis] : [root]) {
    for (const type of OTHER_EVENTS) listen(target, type);
  }
  listen(root, "scroll", () => scrolledAt = performance.now());
  listen(root, "scrollend", () => scrolledAt = -Infinity);
  if (root !== document) return;
  for (const type of INPUT_EVENTS) listen(globalThis, type, () => restyledAt = new WeakMap());
  globalThis.addEventListener("contextmenu", (event) => {
    if (!holding) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }, { capture: true, signal: stopped.signal });
}

export function stopWatching() {
  observer.disconnect();
  stopped.abort();
}

/** While a finger is held down, the page is offered no context menu. */
export function setHolding(on) {
  holding = on;
}

/** `react` is called once, at the next change. */
export function onNextChange(react) {
  listener = react;
}

/** False for a page that is hidden or throttled, or whose sandbox runs no callbacks. */
export function nextFrame() {
  if (document.hidden || matchMedia("(scripting: none)").matches) return Promise.resolve(false);
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(false), FRAME_TIMEOUT_MS);
    requestAnimationFrame(() => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}

export function longQuiet() {
  return performance.now() - changedAt > QUIET_MS;
}

/** After input the browser draws first, and only then runs what the input queued. */
function queuedTasks() {
  return new Promise((resolve) => setTimeout(resolve));
}

/** Whether a frame passed with no mutation. It waits only if something has just changed. */
export async function quietFrame() {
  if (changes === changesAtRest || longQuiet()) return true;
  for (let frames = 0; frames < FRAMES_TO_REST; frames++) {
    const before = mutations;
    if (!await nextFrame()) break;
    await queuedTasks();
    if (mutations !== before) continue;
    changesAtRest = changes;
    return true;
  }
  return false;
}

export function isScrolling() {
  return performance.now() - scrolledAt < QUIET_MS;
}

export function isRecolouring(animation) {
  return COLOUR_ONLY.test(animation.transitionProperty ?? "");
}

/** An endless spinner never rests, and moves nothing that could be read or touched. */
function moves(animation) {
  if (animation.playState !== "running" || isRecolouring(animation)) return false;
  if (animation.timeline !== document.timeline) return false;
  const { effect } = animation;
  if (Number.isFinite(effect.getComputedTiming().endTime)) return true;
  return !effect.pseudoElement &&
    (isControl(effect.target) || effect.target.textContent.trim() !== "");
}

export function isMoving(roots) {
  return isScrolling() || performance.now() - steppedAt < QUIET_MS ||
    roots.some((root) => root.getAnimations().some(moves));
}
