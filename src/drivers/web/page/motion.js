/** Watches the document, to tell when it changes and whether it is still moving. */
/** @import { Root, Work } from "./shapes.js" */
import { forgetRefusals, isControl, noteChoice, noteEntry, noteRefusal } from "./facts.js";
import { forgetProbes } from "./flat_tree.js";
import { watchFields } from "./field_events.js";
import { notePointerDown } from "./moved_touch.js";

/** A change older than this is not part of something that still goes on. */
const QUIET_MS = 120;
const FRAME_TIMEOUT_MS = 250;
const FRAMES_TO_REST = 2;
const COLOUR_ONLY = /color$|shadow$|^(fill|stroke)$/;
/** Something that a script moves less often than this is not in motion: it jumps. */
const LONGEST_STEP_MS = 400;
const GEOMETRY = /^(style|transform|c?[xy][12]?|d|points|width|height)$/;
const INPUT_EVENTS = ["pointerdown", "pointerup", "keydown", "mauto:input"];
const OTHER_EVENTS = `click input change focusin focusout pointerover toggle load resize hashchange
  popstate readystatechange DOMContentLoaded transitionrun transitionend transitioncancel
  animationstart animationend animationcancel mauto:idle`.split(/\s+/);

/** Where the reader shares the page's world, its timers must not count as the page's work. */
const startTimer = setTimeout.bind(globalThis);
const watched = new WeakSet();
const stopped = new AbortController();
const observer = new MutationObserver(noteMutations);
let changes = 0;
let changesAtRest = -1;
let mutations = 0;
let scrollsAndToggles = 0;
let changedAt = performance.now();
let scrolledAt = -Infinity;
let inputAt = -Infinity;
let stepping = { until: -Infinity, gap: 0 };
/** @type {WeakMap<Node, { at: number, since: number, steps: number }>} */
const restyled = new WeakMap();
/** When a script last lowered each one's opacity. @type {Map<Element, number>} */
const dimmedAt = new Map();
/** @type {WeakMap<Element, number>} */
const brightenedAt = new WeakMap();
/** @type {(() => void) | undefined} */
let listener;
let holding = false;
let freshFocus = false;
/** @type {Event | undefined} */
let press;

function noteChange() {
  changes++;
  changedAt = performance.now();
  const told = listener;
  listener = undefined;
  told?.();
}

/**
 * A script animates an element if it restyles it twice in quick succession, or three times at a
 * slower beat. What each of two inputs does to it is no such thing.
 * @param {Node} target @param {number} now
 */
function noteStep(target, now) {
  const last = restyled.get(target) ?? { at: -Infinity, since: now, steps: 0 };
  const gap = now - last.at;
  if (gap === 0) return;
  const follows = gap < LONGEST_STEP_MS && (last.at > inputAt || last.steps > 1);
  const steps = follows ? last.steps + 1 : 0;
  restyled.set(target, { at: now, since: follows ? last.since : now, steps });
  if (steps < (gap < QUIET_MS ? 1 : 2)) return;
  const until = now + Math.max(QUIET_MS, 2 * gap);
  if (until > stepping.until) stepping = { until, gap };
}

/** @param {string | null} style */
function opacityIn(style) {
  return Number(/(?:^|[; ])opacity: *([\d.]+)/.exec(style ?? "")?.[1] ?? 1);
}

/** @param {Element} element @param {string | null} oldStyle @param {number} now */
function noteDimming(element, oldStyle, now) {
  const change = opacityIn(element.getAttribute("style")) - opacityIn(oldStyle);
  if (change > 0) {
    brightenedAt.set(element, now);
    dimmedAt.delete(element);
  }
  // What the last input has brought up, such as a toast, is its result even as it fades.
  if (change >= 0 || (brightenedAt.get(element) ?? -Infinity) > inputAt) return;
  // A pulse goes on, and a single change is no fade.
  const { since = now, steps = 0 } = restyled.get(element) ?? {};
  if (steps > 0 && now - since <= LONGEST_TRANSITION_MS) dimmedAt.set(element, now);
}

/** The elements that a script fades frame by frame, as React Native does. */
function fadingByScript() {
  for (const [element, at] of dimmedAt) {
    if (performance.now() - at > QUIET_MS) dimmedAt.delete(element);
  }
  return [...dimmedAt.keys()];
}

/** @param {MutationRecord[]} records */
function noteMutations(records) {
  const now = performance.now();
  for (const { attributeName: name, target, oldValue } of records) {
    if (!name || !GEOMETRY.test(name) || !(target instanceof Element)) continue;
    if (oldValue === target.getAttribute(name)) continue;
    noteStep(target, now);
    if (name === "style") noteDimming(target, oldValue, now);
  }
  mutations++;
  noteChange();
}

/** Two reads between the same two steps of a script's animation would agree, so one is let pass. */
export async function nextStep() {
  if (performance.now() < stepping.until) await after(stepping.gap * 1.25);
}

/** Asks `work.js` what an input has started that is still to finish. */
export function currentWork() {
  /** @type {Work} */
  let work = { rendering: false, inputAt: 0, requests: [], sequels: [] };
  const hear = (/** @type {Event} */ event) =>
    work = JSON.parse(/** @type {CustomEvent<string>} */ (event).detail);
  globalThis.addEventListener("mauto:work", hear);
  globalThis.dispatchEvent(new Event("mauto:ask"));
  globalThis.removeEventListener("mauto:work", hear);
  return work;
}

/** @param {number} ms */
export function after(ms) {
  return new Promise((resolve) => startTimer(resolve, ms));
}

/** @param {EventTarget} target @param {string} type @param {(event: Event) => void} [react] */
function listen(target, type, react) {
  const options = { capture: true, passive: true, signal: stopped.signal };
  target.addEventListener(type, (event) => {
    react?.(event);
    noteChange();
  }, options);
}

/**
 * Neither mutations nor most events leave a shadow root, so each is watched by itself.
 * @param {Root} root
 */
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
  for (const type of ["scroll", "toggle"]) listen(root, type, () => scrollsAndToggles++);
  listen(root, "invalid", noteRefusal);
  listen(root, "change", noteChoice);
  for (const type of ["keydown", "input"]) listen(root, type, noteEntry);
  for (const type of ["submit", "reset"]) listen(root, type, forgetRefusals);
  if (root !== document) return;
  listen(globalThis, "mauto:sealed", forgetProbes);
  for (const type of INPUT_EVENTS) listen(globalThis, type, () => inputAt = performance.now());
  listen(globalThis, "pointerdown", notePointerDown);
  // `listen` would count each blur as a change, and WebKit's driver causes one at each frame it reads.
  watchFields(stopped.signal);
  listen(globalThis, "focusin", () => freshFocus = true);
  for (const type of ["pointerdown", "keydown", "input"]) {
    listen(globalThis, type, () => freshFocus = false);
  }
  for (const type of ["mousedown", "keydown", "input", "focusout"]) {
    globalThis.addEventListener(type, (event) => {
      // The press that moves the focus comes before the old holder loses it.
      if (type === "focusout" && event.target !== press?.target) return;
      press = type === "mousedown" && event.isTrusted ? event : undefined;
    }, { capture: true, signal: stopped.signal });
  }
  globalThis.addEventListener("contextmenu", (event) => {
    if (!holding) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }, { capture: true, signal: stopped.signal });
}

/**
 * Runs `work`, whose own mutations are no change of the page.
 * @template T @param {() => T} work
 */
export function unwatched(work) {
  const earlier = observer.takeRecords();
  if (earlier.length > 0) noteMutations(earlier);
  const result = work();
  observer.takeRecords();
  return result;
}

export function stopWatching() {
  observer.disconnect();
  stopped.abort();
  globalThis.dispatchEvent(new Event("mauto:stop"));
}

/**
 * While a finger is held down, the page is offered no context menu.
 * @param {boolean} on
 */
export function setHolding(on) {
  holding = on;
}

/**
 * `react` is called once, at the next change.
 * @param {(() => void) | undefined} react
 */
export function onNextChange(react) {
  listener = react;
}

/**
 * False for a page that is hidden or throttled, or whose sandbox runs no callbacks.
 * @returns {Promise<boolean>}
 */
export function nextFrame() {
  if (document.hidden || matchMedia("(scripting: none)").matches) return Promise.resolve(false);
  return new Promise((resolve) => {
    const timer = startTimer(() => resolve(false), FRAME_TIMEOUT_MS);
    requestAnimationFrame(() => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}

/** Whether nothing was touched or typed since the focus last moved. */
export function hasFreshFocus() {
  return freshFocus;
}

/** Whether the last input was a press that the page let through. */
export function wasJustPressed(/** @type {Element} */ element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return press instanceof MouseEvent && !press.defaultPrevented && press.clientX >= left &&
    press.clientX <= right && press.clientY >= top && press.clientY <= bottom;
}

/** Changes when the DOM is edited, a box scrolls or a popover toggles. */
export function revision() {
  return `${performance.timeOrigin} ${mutations + scrollsAndToggles}`;
}

export function longQuiet() {
  return performance.now() - changedAt > QUIET_MS;
}

/**
 * Call it in a frame. The browser draws first. Only then does it run what an input has queued, and
 * tell a page that watches its view what has come into it, which the page may begin to load.
 */
async function afterDrawing() {
  if (currentWork().watchesView) {
    await new Promise((resolve) => {
      const told = new IntersectionObserver(() => resolve(told.disconnect()));
      told.observe(document.documentElement);
      startTimer(resolve, FRAME_TIMEOUT_MS);
    });
  }
  await after(0);
}

/** Whether a frame passed with no mutation. It waits only if something has just changed. */
export async function quietFrame() {
  if (changes === changesAtRest || longQuiet()) return true;
  for (let frames = 0; frames < FRAMES_TO_REST; frames++) {
    const before = mutations;
    if (!await nextFrame()) break;
    await afterDrawing();
    if (mutations !== before) continue;
    changesAtRest = changes;
    return true;
  }
  return false;
}

export function isScrolling() {
  return performance.now() - scrolledAt < QUIET_MS;
}

/** @param {Animation} animation */
export function isRecolouring(animation) {
  return animation instanceof CSSTransition && COLOUR_ONLY.test(animation.transitionProperty);
}

/**
 * An endless spinner never rests, and moves nothing that could be read or touched.
 * @param {Animation} animation
 */
function moves(animation) {
  if (animation.playState !== "running" || isRecolouring(animation)) return false;
  if (animation.timeline !== document.timeline) return false;
  const { effect } = animation;
  if (!(effect instanceof KeyframeEffect) || !effect.target) return false;
  if (Number.isFinite(effect.getComputedTiming().endTime)) return true;
  return !effect.pseudoElement &&
    (isControl(effect.target) || effect.target.textContent.trim() !== "");
}

/** @param {Root[]} roots */
export function isMoving(roots) {
  return isScrolling() || performance.now() < stepping.until ||
    roots.some((root) => root.getAnimations().some(moves));
}

/** A longer one is most often the bar that counts down a toast. */
const LONGEST_TRANSITION_MS = 1500;

/** @param {Animation} animation */
function isShort({ effect }) {
  return Number(effect?.getComputedTiming().endTime) <= LONGEST_TRANSITION_MS;
}

/** A router takes the touches from a page while it moves it. @param {Element} element */
function isLockedPage(element) {
  return element.clientHeight > innerHeight / 2 &&
    getComputedStyle(element).pointerEvents === "none";
}

/**
 * The elements that a short animation fades to opacity 0. One that also starts there is left out,
 * since it shows a toast before it hides it. A page that slides away takes no touches meanwhile, and
 * counts too.
 */
function fadingByAnimation() {
  return document.getAnimations().filter((it) => moves(it) && isShort(it)).flatMap(({ effect }) => {
    if (!(effect instanceof KeyframeEffect) || effect.pseudoElement || !effect.target) return [];
    const opacities = effect.getKeyframes().map(({ opacity }) => opacity);
    const fadesIn = opacities.length > 1 && opacities[0] === "0";
    const isLeaving = opacities.at(-1) === "0" || isLockedPage(effect.target);
    return !fadesIn && isLeaving ? [effect.target] : [];
  });
}

export function fadingOut() {
  return [...fadingByAnimation(), ...fadingByScript()];
}

/** A page may go on with an input's work when a transition ends. @param {Root[]} roots */
export function endsSoon(roots) {
  return fadingByScript().length > 0 ||
    roots.some((root) => root.getAnimations().some((it) => moves(it) && isShort(it)));
}

/** An animation of any kind ends in an event, on which the page may act. @param {Root[]} roots */
export function isAnimating(roots) {
  return roots.some((root) => root.getAnimations().some((it) => it.playState === "running"));
}

/**
 * For an input that begins with no press or key, so that the work which it starts is followed too.
 * @param {EventTarget} target
 */
export function announceInput(target = document) {
  target.dispatchEvent(new Event("mauto:input", { composed: true }));
}
