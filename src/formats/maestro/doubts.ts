/** Where Maestro's rules pick an element that the flow's author is unlikely to have meant. */
import type { Element, Screen, ScreenNode } from "../../core/screen.ts";
import { captioned, controlLabelledBy } from "../../screen/caption.ts";
import { isInOtherCard, isInOtherRow, sharesColumn, sharesRow } from "../../screen/rows.ts";
import {
  closest,
  descendantsOf,
  describe,
  holds,
  isControl,
  isEnabledThroughout,
  isField,
  isInOpenTab,
  ownerOf,
  toggleState,
} from "../../screen/tree.ts";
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
  const aboutState = doubtAboutState({ screen, node }, criteria);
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

/** The states that a label has by default, whatever its control has. */
const LABEL_STATES = { enabled: true, checked: false, selected: false } as const;

/** `{text, checked: true}` finds nothing if the text is a label, even when its control is checked. */
export function doubtAboutAbsence(
  screen: Screen,
  criteria: Criteria,
  css: CssMatches,
): string | undefined {
  for (const state of ["enabled", "checked", "selected"] as const) {
    if (criteria[state] !== !LABEL_STATES[state]) continue;
    const asLabel = { [state]: LABEL_STATES[state] };
    for (const node of allMatches(screen, { ...criteria, ...asLabel }, css)) {
      const doubt = doubtAboutState({ screen, node }, asLabel);
      if (doubt) return doubt;
    }
  }
}

function doubtAboutState(element: Element, criteria: Criteria): string | undefined {
  const state = contradictedState(element, criteria);
  return state &&
    `${describe(element.screen, element.node)} stands for a control whose ${state} is ` +
      `${!criteria[state]}. Maestro reads only the element's own attribute, so name the control`;
}

/** The toggle that an element is or names. The element itself if there is none. */
function toggleFor({ screen, node }: Element): ScreenNode {
  return controlLabelledBy(screen, node) ?? captioned(screen, node, (it) => it.checkable) ?? node;
}

/** A control's state may be on the element around its text, on a switch beside it, or on its input. */
function contradictedState({ screen, node }: Element, criteria: Criteria) {
  if (criteria.enabled !== true && criteria.checked !== false && criteria.selected !== false) {
    return;
  }
  const owner = ownerOf(screen, node);
  const labelled = controlLabelledBy(screen, node);
  const controls = descendantsOf(screen, node).filter(isControl);
  // Material puts a field's test id on the box around it.
  const isWrapper = controls.length === 1 && isField(controls[0]);
  const control = labelled ?? (isWrapper ? controls[0] : node);
  if (criteria.enabled === true && !isEnabledThroughout(screen, control)) return "enabled";
  if (criteria.checked === false && (owner.checked || toggleFor({ screen, node }).checked)) {
    return "checked";
  }
  const isPressed = owner.type === "button" && owner.role === "button" && owner.checked;
  if (criteria.selected === false && (owner.selected || isPressed || isInOpenTab(node))) {
    return "selected";
  }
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
