/** Finding where a step acts. */
import type { Sought } from "../../../actions/doubts.ts";
import type { Locator } from "../../../actions/locate.ts";
import { type PollResult, type Retry, unproven } from "../../../actions/poll.ts";
import { centerOf, holdsPoint } from "../../../core/geometry.ts";
import { byLikeness } from "../../../core/nearest.ts";
import { compilePattern } from "../../../core/pattern.ts";
import type { Element, Screen, ScreenNode } from "../../../core/screen.ts";
import type { StepRun } from "../../../runner/test.ts";
import { hitTest, KEYBOARD } from "../../../screen/hit_test.ts";
import { findAll, nearestTexts } from "../../../screen/query.ts";
import { isInOtherRow } from "../../../screen/rows.ts";
import { normalize, quote, shortId } from "../../../screen/text.ts";
import { describe } from "../../../screen/tree.ts";
import { isCode, lookalikeOf } from "../../../screen/words.ts";
import { describePlace } from "../describe.ts";
import type { FlowSelector } from "../flow.ts";
import { bestMatch, visibleMatches } from "../match.ts";
import { flowNodes } from "../nodes.ts";

/** Why nothing can be said to be absent from this screen, if that is so. */
export function doubtAbout(screen: Screen): Retry | undefined {
  const doubt = unproven(screen);
  if (doubt || flowNodes(screen).length > 0) return doubt;
  const reason = "could not tell, because only a system screen is visible";
  return { code: "VISION_REQUIRED", reason };
}

export function notFound(screen: Screen, selector: FlowSelector): Retry {
  const { id, text } = typeof selector === "string" ? { id: selector, text: selector } : selector;
  const words = typeof text === "string" ? text : undefined;
  const more = () => {
    const [unseen] = [id && { id }, words && { text: words }]
      .flatMap((query) => query ? findAll(screen, query, { offScreen: true }) : []);
    const ids = flowNodes(screen).map(({ node }) => shortId(node.id)).filter(Boolean);
    return {
      hint: unseen
        ? `${describe(screen, unseen)} is hidden or scrolled out of view: add a scroll-to step.`
        : "A selector never scrolls. If the element is further on, add a scroll-to step.",
      details: {
        nearest: words && nearestTexts(screen, words),
        nearest_ids: id && byLikeness(id, ids).slice(0, 5),
      },
    };
  };
  const reason = `no visible element matches ${describePlace(selector)}`;
  return doubtAbout(screen) ?? { code: "NODE_NOT_FOUND", reason, more };
}

/** The text that it looks for, if it asks nothing else of an element. */
export function soughtBy(selector: FlowSelector): Sought {
  const { text, ...more } = typeof selector === "string" ? { text: selector } : selector;
  if (typeof text === "string" && (more.id ?? more.role)) {
    const boxesOn = (screen: Screen) => visibleMatches(screen, more).map(({ node }) => node);
    return { boxed: { words: text, boxesOn } };
  }
  if (text === undefined || Object.values(more).some(Boolean)) return {};
  return typeof text === "string" ? { words: text } : { pattern: compilePattern(text.matches) };
}

export function locatorOf(selector: FlowSelector): Locator {
  return {
    name: describePlace(selector),
    find(screen) {
      const match = bestMatch(screen, selector);
      return match ? { found: match.node } : notFound(screen, selector);
    },
  };
}

/** For an element that is to be touched. */
export function touchableOf(selector: FlowSelector): Locator {
  const { name, find } = locatorOf(selector);
  return {
    name,
    ...soughtBy(selector),
    find(screen) {
      const seen = find(screen);
      return "found" in seen ? clearOfKeyboard(screen, seen.found) : seen;
    },
  };
}

/** Any other cover is only warned of, as Argent touches it all the same. */
function clearOfKeyboard(screen: Screen, node: ScreenNode): PollResult<ScreenNode> {
  const hit = hitTest(screen, node);
  const onKeys = "cover" in hit && (hit.cover === KEYBOARD ||
    screen.keyboard && holdsPoint(screen.keyboard, centerOf(node.visible!)));
  if (!onKeys) return { found: node };
  const hint = "Close the keyboard first, or add a scroll-to step.";
  return {
    code: "TARGET_COVERED",
    reason: `${describe(screen, node)} is covered by ${KEYBOARD}`,
    more: () => ({ hint, details: { cover: KEYBOARD } }),
  };
}

/** Warns where Argent's rules match an element that the flow's author is unlikely to have meant. */
export function warnOfMatch(run: StepRun, selector: FlowSelector, element: Element): void {
  warnOfPart(run, selector, element);
  warnOfOtherRow(run, selector, element);
}

export function warnOfOtherRow(run: StepRun, selector: FlowSelector, element: Element): void {
  const { screen, node } = element;
  const next = typeof selector === "string" ? undefined : selector.next;
  const anchors = next === undefined ? [] : visibleMatches(screen, next).map(({ node }) => node);
  if (anchors.length === 0 || !anchors.every((it) => isInOtherRow(screen, it, node))) return;
  run.result.warnings.push(
    `next picked ${describe(screen, node)} in another row than that of ${
      describe(screen, anchors[0])
    }`,
  );
}

/** Argent takes a part of a text for a match, and "Saved" is a part of "Nothing was saved". */
function warnOfPart(
  { result }: StepRun,
  selector: FlowSelector,
  { screen, node }: Element,
): void {
  const { id, text } = typeof selector === "string" ? { id: selector, text: selector } : selector;
  const hasId = id !== undefined &&
    [node.id, shortId(node.id)].map(normalize).includes(normalize(id));
  if (typeof text !== "string" || (typeof selector === "string" && hasId)) return;
  const names = [
    node.text,
    node.label,
    node.hint,
    node.native?.ownText ?? "",
    node.native?.name ?? "",
  ];
  const isWhole = (name: string) =>
    normalize(name) === normalize(text) ||
    (lookalikeOf(name, text) && (isCode(text) || !isCode(name)));
  if (names.some(isWhole)) return;
  result.warnings.push(`${quote(text)} is only a part of ${describe(screen, node)}`);
}
