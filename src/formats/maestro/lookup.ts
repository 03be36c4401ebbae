/** A selector as a locator, and waiting for it within Maestro's time limits. */
import type { Holds } from "../../actions/condition.ts";
import { absenceOf, presenceOf } from "../../actions/expect.ts";
import type { Locator } from "../../actions/locate.ts";
import type { Retry } from "../../actions/poll.ts";
import { MAESTRO_PROFILE } from "../../actions/profiles.ts";
import { TIMEOUTS } from "../../actions/timeouts.ts";
import { clock } from "../../core/clock.ts";
import { type Rect, sameRect } from "../../core/geometry.ts";
import type { Element, Screen, ScreenNode } from "../../core/screen.ts";
import type { Device } from "../../device/device.ts";
import { nearestTexts } from "../../screen/query.ts";
import { describe, whyUnproven } from "../../screen/tree.ts";
import { folded, holdsWords, mentions } from "../../screen/words.ts";
import { doubtAbout, type Use } from "./doubts.ts";
import { doubtAboutAbsence, doubtAboutNamesake } from "./label_state.ts";
import { allMatches, bestMatch, type CssMatches, matchOutOfView } from "./matching.ts";
import { type Criteria, cssIn, type ElementSelector } from "./selector.ts";
import type { FlowRun } from "./state.ts";

/** The wait for the element of an optional command or a condition. */
const OPTIONAL_FIND_MS = 7000;
/** Maestro is slower, so its last read comes later than ours would. */
const LAST_READ_MS = 1000;

/** The time limit of a lookup. It is shorter for an optional command and a condition. */
export function limitOf(run: FlowRun, { optional = false } = {}): number {
  return run.options.timeoutMs ?? (optional ? OPTIONAL_FIND_MS : MAESTRO_PROFILE.findMs);
}

/** Maestro counts a limit from the last action, so checks in a row share it. */
export function timeLeft({ flow }: FlowRun, limitMs: number): number {
  const leastMs = limitMs >= MAESTRO_PROFILE.findMs ? LAST_READ_MS : 0;
  return Math.max(leastMs, flow.actedAt + limitMs - clock.now());
}

interface FlowLocator extends Locator {
  findAll(screen: Screen): ScreenNode[];
  /** How far the state that it asks for can be trusted while the app works. */
  state: Pick<Holds, "provisional" | "isInitial">;
  doubt(element: Element, use?: Use): string | undefined;
  absenceDoubt(screen: Screen): string | undefined;
  namesakeDoubt(element: Element): string | undefined;
}

/** Fills in the selector's variables. */
export async function locatorOf(run: FlowRun, selector: ElementSelector): Promise<FlowLocator> {
  const criteria = await selector.criteria(run);
  const css = new Map<string, Rect[]>();
  const isOnlyText = Object.entries(criteria).every(([key, value]) =>
    key === "text" || value.length === 0
  );

  async function refresh(device: Device, screen: Screen): Promise<Retry | undefined> {
    for (const selector of cssIn(criteria)) {
      const rects = await device.ask("cssMatches", { selector });
      css.set(selector, rects);
      const isInTree = screen.nodes.some((node) => rects.some((it) => sameRect(it, node.bounds)));
      if (rects.length === 0 || isInTree) continue;
      const reason = `could not tell where ${selector} is: it moves`;
      return { code: "SCREEN_UNREADABLE", reason, unconfirmed: true };
    }
  }

  return {
    name: selector.title,
    ...isOnlyText && {
      words: withoutEscapes(criteria.text!.written),
      pattern: criteria.text!.pattern,
      literalReading: literalReadingOf(criteria.text!.written),
    },
    boxed: criteria.text && criteria.id && criteria.index === undefined
      ? {
        words: withoutEscapes(criteria.text.written),
        boxesOn: (screen) => allMatches(screen, { ...criteria, text: undefined }, css),
      }
      : undefined,
    findAll: (screen) => allMatches(screen, criteria, css),
    doubt: (element, use = "target") => doubtAbout(element, criteria, css, use),
    absenceDoubt: (screen) => doubtAboutAbsence(screen, criteria, css),
    namesakeDoubt: (element) => doubtAboutNamesake(element, criteria, css),
    refresh: selector.usesCss ? refresh : undefined,
    state: { provisional: criteria.checked !== undefined, isInitial: criteria.enabled === false },
    find(screen) {
      const found = bestMatch(screen, criteria, css);
      return found ? { found } : noMatch(screen, selector, criteria, css);
    },
  };
}

/** `\$5\.00` stands for the words "$5.00". */
function withoutEscapes(pattern: string): string {
  return pattern.replace(/\\([^\p{L}\p{N}])/gu, "$1");
}

/**
 * Authors write `.*$4.50.*` with no escape, and `*Error*` as in a shell. Gives a test for the texts
 * that they meant. `Email*` and `*Required` are rather the labels of a form.
 */
function literalReadingOf(pattern: string): ((text: string) => boolean) | undefined {
  const isGlob = /^\*\S.*\*$|^\*[^\s\p{Lu}]/su.test(pattern);
  const form = isGlob ? /^(\*)(.*?)(\.?\*)?$/s : /^(\.\*)?(.*?)(\.\*)?$/s;
  const [, head, part, tail] = form.exec(pattern)!;
  const hasOperator = /(?<!\\)[$+?([]/.test(part);
  if (!isGlob && !((head || tail) && hasOperator)) return;
  const words = folded(withoutEscapes(part));
  return (text) =>
    mentions(text, words) && (!!head || folded(text).startsWith(words)) &&
    (!!tail || folded(text).endsWith(words));
}

function noMatch(
  screen: Screen,
  { title }: ElementSelector,
  criteria: Criteria,
  css: CssMatches,
): Retry {
  const { text, id } = criteria;
  const doubt = whyUnproven(screen);
  if (screen.partial) {
    return { code: "SCREEN_UNREADABLE", reason: `could not tell, because ${doubt}` };
  }
  const wanted = (text ?? id)?.written;
  const filled = wanted !== undefined && title.includes("${") ? ` (as "${wanted}")` : "";
  const unseen = matchOutOfView(screen, criteria, css);
  const aside = doubt ?? (unseen && `${describe(screen, unseen)} is scrolled out of view`);
  function more() {
    const nearest = nearestTexts(screen, wanted ?? "");
    const isPart = text &&
      nearest.some((it) => holdsWords(it, text.written) && it.length > text.written.length);
    const hint = unseen
      ? "Put a scrollUntilVisible step before it."
      : isPart
      ? 'A text must match as a whole. For a part of one, write ".*" around it.'
      : undefined;
    return { hint, details: { nearest, doubt, exists: unseen && true } };
  }
  const reason = `no visible element matches${filled}${aside ? `, and ${aside}` : ""}`;
  return { code: "NODE_NOT_FOUND", reason, more };
}

/** For a check, which any match satisfies. */
export function waitForVisible(
  run: FlowRun,
  selector: ElementSelector,
  limitMs: number,
  { onlyChecks = true } = {},
): Promise<Element> {
  return waitFor(run, selector, limitMs, "check", { onlyChecks });
}

/** For a command that reads the one element that the selector picks. */
export function waitForElement(
  run: FlowRun,
  selector: ElementSelector,
  limitMs: number,
): Promise<Element> {
  return waitFor(run, selector, limitMs, "target", { onlyChecks: false });
}

async function waitFor(
  run: FlowRun,
  selector: ElementSelector,
  limitMs: number,
  use: Use,
  { onlyChecks }: { onlyChecks: boolean },
): Promise<Element> {
  const locator = await locatorOf(run, selector);
  const presence = presenceOf(run.device, locator);
  const timeoutMs = timeLeft(run, limitMs);
  const controlDueAt = clock.now() + Math.min(timeoutMs, TIMEOUTS.responseMs);
  const { screen, nodes: [node] } = await run.session.perform({
    kind: "expect",
    condition: {
      ...presence,
      async check(screen, isPast) {
        const seen = await presence.check(screen);
        if (!("found" in seen)) return seen;
        // A button may be enabled in a moment, while only a heading with its words matches.
        const reason = !isPast && clock.now() < controlDueAt &&
          locator.namesakeDoubt({ screen, node: seen.found[0] });
        return reason
          ? { code: "NODE_NOT_FOUND", reason, extend: true }
          : { ...seen, ...locator.state };
      },
      inSight: use === "check" ? locator.findAll : undefined,
    },
    timeoutMs,
    onlyChecks,
  });
  const doubt = locator.doubt({ screen, node }, use);
  if (doubt) run.result.warnings.push(doubt);
  return { screen, node };
}

export async function waitForGone(
  run: FlowRun,
  selector: ElementSelector,
  limitMs: number,
  { neverShows = false } = {},
): Promise<void> {
  const locator = await locatorOf(run, selector);
  const condition = absenceOf(run.device, locator);
  const timeoutMs = timeLeft(run, limitMs);
  const { screen } = await run.session.perform({
    kind: "expect",
    condition,
    timeoutMs,
    neverShows,
  });
  const doubt = locator.absenceDoubt(screen);
  if (doubt) run.result.warnings.push(doubt);
}

/** The fields of an action on an element, if the command names one. */
export async function targetOf(
  run: FlowRun,
  selector: ElementSelector | undefined,
  options: { optional: boolean },
) {
  return {
    on: selector && await locatorOf(run, selector),
    findMs: timeLeft(run, limitOf(run, options)),
  };
}
