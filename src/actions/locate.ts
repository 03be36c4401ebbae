/** The checks before a touch: single, visible, enabled, uncovered and still. */
import type { Code } from "../core/catalog.ts";
import { clock } from "../core/clock.ts";
import { Failure } from "../core/failure.ts";
import { centerOf, type Point, type Rect, sameRect } from "../core/geometry.ts";
import type { Element, Screen, ScreenNode } from "../core/screen.ts";
import type { Device } from "../device/device.ts";
import { hitTest, isSystemBar, KEYBOARD, VIEW_TRANSITION } from "../screen/hit_test.ts";
import { describe, isEnabled } from "../screen/tree.ts";
import type { ActionContext, Profile } from "./context.ts";
import type { Sought } from "./doubts.ts";
import { awaitSuggestion, isInResultList } from "./early_match.ts";
import { lastAction, noticeLateEffect } from "./last_action.ts";
import { poll, type PollResult, type Retry } from "./poll.ts";
import { stillReacting } from "./reaction.ts";
import { TIMEOUTS } from "./timeouts.ts";

/** How a format names an element. Each format keeps its own matching and ranking. */
export interface Locator extends Sought {
  /** For messages: `text "Pay"`. */
  name: string;
  /** It depends on the screen alone, so it can be put to an earlier read too. */
  find(screen: Screen): PollResult<ScreenNode>;
  /** For a locator that must also ask the device about each new read, as CSS does. */
  refresh?(device: Device, screen: Screen): Promise<Retry | undefined>;
  /** Why the element that it found may not be the one that was meant. */
  doubt?(element: Element): string | undefined;
}

export interface Target extends Element {
  /** Where to touch, and the free part of the element around that point. */
  at: Point;
  part: Rect;
}

export interface LocateOptions extends Partial<Pick<Profile, "findMs" | "covered" | "disabled">> {
  /** Completes "Cannot ", before the locator's name. */
  verb: string;
}

const DIAGNOSES: Partial<Record<Code, string>> = {
  NODE_NOT_FOUND: "gone",
  STALE_NODE_REF: "gone",
  AMBIGUOUS_MATCH: "ambiguous",
  TARGET_COVERED: "covered",
  TARGET_MOVING: "moved",
};

export async function locate(
  context: ActionContext,
  locator: Locator,
  options: LocateOptions,
): Promise<Target> {
  const { device, profile } = context;
  const { verb, findMs = profile.findMs } = options;
  const severities = {
    TARGET_COVERED: options.covered ?? profile.covered,
    TARGET_DISABLED: options.disabled ?? profile.disabled,
  };
  const { before, typed } = lastAction(device);
  // An element that was there before the last action may be about to go with its screen.
  const wasThere = !!before && (!!locator.refresh || "found" in locator.find(before));
  let blockedSince: number | undefined;

  async function check(screen: Screen): Promise<PollResult<Target>> {
    noticeLateEffect(device, screen);
    const seen = await locator.refresh?.(device, screen) ?? openOption(screen, locator) ??
      locator.find(screen);
    if (!("found" in seen)) return seen;
    const element = { screen, node: seen.found };
    const searchResult = isInResultList(device, element);
    // A page's list may open at once, and again when its debounce ends.
    const mayBeStale = searchResult
      ? wasThere || screen.platform === "chromium"
      : wasThere && !typed;
    const reacting =
      mayBeStale && stillReacting(context, screen, searchResult ? "left_over" : "match") ||
      !wasThere && verb === "tap" && awaitSuggestion(context, element);
    if (reacting) return reacting;
    if (screen.mayBeFlinging) {
      return { code: "TARGET_MOVING", reason: "a flick may still be running", extend: true };
    }
    const { target, obstacles } = inspect(screen, seen.found);
    const refusal = obstacles.find(({ code, always }) => always || severities[code] === "fail");
    if (refusal) return refusal;
    const doubts = obstacles.filter(({ code }) => severities[code] === "warn");
    if (doubts.length > 0 && clock.now() - (blockedSince ??= clock.now()) < TIMEOUTS.clearingMs) {
      return { ...doubts[0], extend: true };
    }
    // Typing that was read back moves nothing, so the screen before it serves as a second read.
    const earlier = device.earlierRead(screen) ?? (typed ? before : undefined);
    if (!screen.atRest && !stoodStill(earlier, locator, target.node)) {
      const reason = `${describe(screen, target.node)} is still moving`;
      return { code: "TARGET_MOVING", reason, unconfirmed: true };
    }
    context.report.warnings.push(...doubts.map(({ reason }) => reason));
    const doubt = locator.doubt?.(target);
    if (doubt) context.report.warnings.push(doubt);
    device.trace.note(`matched ${describe(screen, target.node)} at ${target.at.x},${target.at.y}`);
    return { found: target };
  }

  const wait = { goal: `${verb} ${locator.name}`.trim(), timeoutMs: findMs };
  try {
    return await device.trace.time("resolve", () => poll(device, wait, check));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    // What is hidden or scrolled out of view has not gone.
    const { exists } = error.details;
    const known = exists ? undefined : DIAGNOSES[error.code];
    const cause = exists ? "not visible" : error.code.toLowerCase().replaceAll("_", " ");
    const reason = known ? undefined : cause;
    throw error.with({ details: { target_diagnosis: known ?? "unknown", reason } });
  }
}

/** While a select's list is open, its option is meant, and not the same words on the page behind. */
function openOption({ nodes }: Screen, { words }: Sought): { found: ScreenNode } | undefined {
  const options = nodes.filter((it) => it.native?.pick !== undefined && it.text === words);
  return options.length === 1 ? { found: options[0] } : undefined;
}

type Obstacle = Retry & { code: "TARGET_COVERED" | "TARGET_DISABLED"; always?: boolean };

/** A covered element is touched at its centre, by the formats that touch it at all. */
function inspect(screen: Screen, node: ScreenNode): { target: Target; obstacles: Obstacle[] } {
  const name = describe(screen, node);
  const obstacles: Obstacle[] = isEnabled(screen, node)
    ? []
    : [{ code: "TARGET_DISABLED", reason: `${name} is disabled` }];
  const hit = hitTest(screen, node);
  if (!("cover" in hit)) return { target: { screen, node, ...hit }, obstacles };
  const { cover } = hit;
  const hint = cover === KEYBOARD ? "mauto press dismiss_keyboard" : undefined;
  obstacles.push({
    code: "TARGET_COVERED",
    reason: `${name} is covered by ${cover}`,
    more: () => ({ hint, details: { cover } }),
    // A touch there would be Home or Back, or be lost, so no format makes it.
    always: isSystemBar(cover) || cover === VIEW_TRANSITION,
  });
  const part = node.visible ?? node.bounds;
  return { target: { screen, node, at: centerOf(part), part }, obstacles };
}

/** Only the target must be still: a countdown beside it costs nothing. */
function stoodStill(earlier: Screen | undefined, locator: Locator, node: ScreenNode): boolean {
  if (!earlier) return false;
  const was = openOption(earlier, locator) ?? locator.find(earlier);
  if ("found" in was) return sameRect(was.found.bounds, node.bounds);
  return earlier.nodes.some((it) =>
    it.type === node.type && it.id === node.id && it.text === node.text &&
    it.label === node.label && sameRect(it.bounds, node.bounds)
  );
}
