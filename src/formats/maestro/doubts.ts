/** Where Maestro's rules pick an element that the flow's author is unlikely to have meant. */
import type { Element, ScreenNode } from "../../core/screen.ts";
import { isInOtherCard, isInOtherRow, sharesColumn, sharesRow } from "../../screen/rows.ts";
import { closest, descendantsOf, describe, holds, toggleState } from "../../screen/tree.ts";
import { javaPattern } from "./java_regex.ts";
import { doubtAboutNamesake, doubtAboutState, toggleFor } from "./label_state.ts";
import { allMatches, type CssMatches, isFlat, LIES } from "./matching.ts";
import { type Criteria, SIDES } from "./selector.ts";

/** A `check` needs any match, whereas a `target` must be the right one. */
export type Use = "check" | "target";

type Side = typeof SIDES[number];

export function doubtAbout(
  { screen, node }: Element,
  criteria: Criteria,
  css: CssMatches,
  use: Use,
): string | undefined {
  const name = describe(screen, node);
  if (isFlat(screen, node) && !descendantsOf(screen, node).some((it) => it.visible)) {
    return `${name} has no area, though Maestro counts it as visible`;
  }
  // The navigation bar has a "Home" and a "Back", and the status bar a time.
  const isInBar = node.windowKind === "system" && node.role !== "toast" && !screen.systemUi;
  if (use === "check" && isInBar) {
    return `${name} belongs to the system's bars, and nothing in the app matches`;
  }
  if (use === "check" && node.windowKind === "keyboard") {
    return `${name} belongs to the keyboard, and nothing in the app matches`;
  }
  if (criteria.checked === false && toggleState(toggleFor({ screen, node })) === "mixed") {
    return `${name} is partly checked, which Maestro counts as not checked`;
  }
  if (matchesOnlyByPoint({ screen, node }, criteria, css, use)) {
    return `${name} matches only because a point stands for any character. If that is meant, write [.,]`;
  }
  const aboutState = doubtAboutState({ screen, node }, criteria) ??
    doubtAboutNamesake({ screen, node }, criteria, css);
  if (aboutState) return aboutState;
  const sides = SIDES.filter((side) => criteria[side]);
  if (sides.length === 0 || criteria.index !== undefined) return;
  const rivals = allMatches(screen, criteria, css).filter((it) =>
    it.type === node.type && it.clickable === node.clickable && !holds(it, node) && !holds(node, it)
  );
  for (const side of sides) {
    const { edge, sign } = LIES[side];
    const anchors = allMatches(screen, { childOf: criteria.childOf, ...criteria[side] }, css)
      .filter((anchor) => (node.bounds[edge] - anchor.bounds[edge]) * sign > 0);
    // A check that one card's text lies below another's may be one of their order.
    const liesElsewhere = (anchor: ScreenNode) =>
      edge === "left"
        ? isInOtherRow(screen, anchor, node)
        : use === "target" && isInOtherCard(screen, anchor, node);
    const isAstray = (anchor: ScreenNode) =>
      rivals.some((rival) => fitsBetter(side, anchor, rival, node))
        ? use === "target"
        : sides.length === 1 && liesElsewhere(anchor);
    if (anchors.length === 0 || !anchors.every(isAstray)) continue;
    return `${side} picked ${name} in another ${edge === "left" ? "row" : "row or column"} than ` +
      `that of ${describe(screen, anchors[0])}, as Maestro compares only the ${edge} edges. ` +
      "Narrow it with childOf or index";
  }
}

/** Few authors escape the point of a price or a date, so `12.50` matches "12,50" too. */
function matchesOnlyByPoint(
  { screen, node }: Element,
  criteria: Criteria,
  css: CssMatches,
  use: Use,
): boolean {
  const { text, index } = criteria;
  if (!text || index !== undefined || text.written.includes("\\Q")) return false;
  const escaped = text.written.replace(/(?<=\d)\.(?=\d)/g, "\\.");
  if (escaped === text.written) return false;
  const exact = { ...criteria, text: { ...text, pattern: javaPattern(escaped) } };
  const matches = allMatches(screen, exact, css);
  return use === "check" ? matches.length === 0 : !matches.includes(node);
}

/** Whether a person would take `rival`, and not `picked`, to be the one on that side of the anchor. */
function fitsBetter(
  side: Side,
  anchor: ScreenNode,
  rival: ScreenNode,
  picked: ScreenNode,
): boolean {
  const card = closest(anchor, (it) => holds(it, rival));
  const isInCard = !!card && !holds(card, picked);
  if (LIES[side].edge === "left") {
    return !sharesRow(anchor, picked) && (isInCard || sharesRow(anchor, rival));
  }
  if (isInCard) return true;
  if (sharesRow(rival, picked)) return sharesColumn(anchor, rival) && !sharesColumn(anchor, picked);
  const gap = ({ bounds }: ScreenNode) => Math.abs(bounds.top - anchor.bounds.top);
  return sharesColumn(rival, picked) && gap(rival) < gap(picked);
}
