/** The reader that runs inside a page, joined from the modules in `page/`. */
import boxes from "./page/boxes.js" with { type: "text" };
import causes from "./page/causes.js" with { type: "text" };
import clock from "./page/clock.js" with { type: "text" };
import earlierWork from "./page/earlier_work.js" with { type: "text" };
import facts from "./page/facts.js" with { type: "text" };
import fieldEvents from "./page/field_events.js" with { type: "text" };
import fields from "./page/fields.js" with { type: "text" };
import flatTree from "./page/flat_tree.js" with { type: "text" };
import hit from "./page/hit.js" with { type: "text" };
import hooks from "./page/hooks.js" with { type: "text" };
import icons from "./page/icons.js" with { type: "text" };
import limits from "./page/limits.js" with { type: "text" };
import motion from "./page/motion.js" with { type: "text" };
import movedTouch from "./page/moved_touch.js" with { type: "text" };
import pending from "./page/pending.js" with { type: "text" };
import picker from "./page/picker.js" with { type: "text" };
import ports from "./page/ports.js" with { type: "text" };
import reader from "./page/reader.js" with { type: "text" };
import requests from "./page/requests.js" with { type: "text" };
import sealed from "./page/sealed.js" with { type: "text" };
import sequels from "./page/sequels.js" with { type: "text" };
import sight from "./page/sight.js" with { type: "text" };
import textBoxes from "./page/text_boxes.js" with { type: "text" };
import toasts from "./page/toasts.js" with { type: "text" };
import underMouse from "./page/under_mouse.js" with { type: "text" };
import walk from "./page/walk.js" with { type: "text" };
import work from "./page/work.js" with { type: "text" };

/** An expression for the reader; undefined until it is installed in that document. */
export const READER = `window[Symbol.for("mauto")]`;

/**
 * The modules share one scope, so their top-level names must differ. Firefox's driver runs each
 * script in a sandbox with a `globalThis` of its own, so that name is bound to the window.
 */
function joined(modules: string[], result: string, scope = "window"): string {
  const body = modules
    .map((source) => source.replace(/^import [^;]*;|^export |^ *\/\*\*[^]*?\*\//gm, ""))
    .join("\n");
  return `((globalThis) => { "use strict"; ${body}; return ${result}; })(${scope});`;
}

/** A statement. */
export function installReader(): string {
  const modules = [
    limits,
    flatTree,
    boxes,
    toasts,
    facts,
    sight,
    textBoxes,
    hit,
    underMouse,
    icons,
    movedTouch,
    fieldEvents,
    motion,
    fields,
    picker,
    sealed,
    walk,
    reader,
  ];
  return `${READER} ??= ${joined(modules, "reader")}`;
}

/** A statement for the page's own world. */
export function followWork(): string {
  return joined(
    [limits, hooks, causes, requests, sequels, earlierWork, ports, pending, work],
    "followWork()",
  );
}

/** A statement for the page's own world, or for a worker. */
export function shiftClock(aheadMs: number): string {
  return joined([clock], `shiftClock(${aheadMs})`, "self");
}

/** An expression for a promise of the result as JSON, which crosses faster than an object. */
export function callReader(method: string, args: unknown[]): string {
  const call = `${READER}.${method}(...${JSON.stringify(args)})`;
  return `Promise.resolve(${call}).then((result) => JSON.stringify(result ?? null))`;
}
