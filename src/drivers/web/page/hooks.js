/** Listening to the page and wrapping its functions, in a way that can be undone. */

const unhooked = new AbortController();
/** @type {(() => void)[]} */
const unwraps = [];

/** The page's own `setTimeout`, whose timers count as no work of the page. */
export const later = setTimeout.bind(globalThis);

/** @param {string} type @param {(event: Event) => void} react @param {EventTarget} [target] */
export function on(type, react, target = globalThis) {
  target.addEventListener(type, react, { capture: true, passive: true, signal: unhooked.signal });
}

/** @param {object} owner @param {string} name @param {unknown} value */
function replace(owner, name, value) {
  const original = Reflect.get(owner, name);
  Reflect.set(owner, name, value);
  onUnhook(() => Reflect.get(owner, name) === value && Reflect.set(owner, name, original));
}

/**
 * @template Self
 * @param {Self & object} owner @param {string} name
 * @param {(call: (args: unknown[]) => unknown, args: unknown[], self: Self) => unknown} around
 */
export function wrap(owner, name, around) {
  const original = /** @type {(...args: unknown[]) => unknown} */ (Reflect.get(owner, name));
  const wrapper = new Proxy(original, {
    apply: (_, self, args) => around((args) => Reflect.apply(original, self, args), args, self),
  });
  replace(owner, name, wrapper);
}

/** @param {string} name @param {(made: unknown) => void} after */
export function afterNew(name, after) {
  if (!(name in globalThis)) return;
  const wrapper = new Proxy(Reflect.get(globalThis, name), {
    construct(target, args, newTarget) {
      const made = Reflect.construct(target, args, newTarget);
      after(made);
      return made;
    },
  });
  replace(globalThis, name, wrapper);
  replace(wrapper.prototype, "constructor", wrapper);
}

/** The milliseconds that a timer makes of its second argument. @param {unknown} given */
export function delayOf(given) {
  return Math.max(0, Number(given) || 0);
}

/** @param {() => void} undo */
export function onUnhook(undo) {
  unwraps.push(undo);
}

export function unhook() {
  unhooked.abort();
  for (const unwrap of unwraps.reverse()) unwrap();
}
