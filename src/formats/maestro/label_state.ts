/** Maestro reads a state from the element that has the words, which is often only a label. */
import { heightOf } from "../../core/geometry.ts";
import type { Element, Screen, ScreenNode } from "../../core/screen.ts";
import { captioned, controlLabelledBy } from "../../screen/caption.ts";
import { sharesColumn } from "../../screen/rows.ts";
import {
  closest,
  descendantsOf,
  describe,
  holds,
  isControl,
  isEnabled,
  isEnabledThroughout,
  isField,
  isInOpenTab,
  isStatelessBox,
  ownerOf,
} from "../../screen/tree.ts";
import { allMatches, type CssMatches } from "./matching.ts";
import type { Criteria } from "./selector.ts";

/** In the height of its title. A taller box is no row. */
const TALLEST_ROW = 5;

/** The states that a label has by default, whatever its control has. */
const LABEL_STATES = { enabled: true, checked: false, selected: false } as const;
const STATES = Object.keys(LABEL_STATES) as (keyof typeof LABEL_STATES)[];

/** `{text, checked: true}` finds nothing if the text is a label, even when its control is checked. */
export function doubtAboutAbsence(
  screen: Screen,
  criteria: Criteria,
  css: CssMatches,
): string | undefined {
  for (const state of STATES) {
    if (criteria[state] !== !LABEL_STATES[state]) continue;
    const asLabel = { [state]: LABEL_STATES[state] };
    for (const node of allMatches(screen, { ...criteria, ...asLabel }, css)) {
      const doubt = doubtAboutState({ screen, node }, asLabel);
      if (doubt) return doubt;
    }
  }
}

export function doubtAboutState(element: Element, criteria: Criteria): string | undefined {
  const state = contradictedState(element, criteria);
  if (!state) return doubtAboutOtherState(element, criteria);
  return `${describe(element.screen, element.node)} stands for a control whose ${state} is ` +
    `${!criteria[state]}. Maestro reads only the element's own attribute, so name the control`;
}

/** A web component may tell its role and state only to the browser, as `md-radio` does. */
const BOX_COMPONENT = /-(radio|checkbox|switch)$/;

/** Toolkits differ in which of the two states a chosen control has. Compose's chip is `checked`. */
function doubtAboutOtherState({ screen, node }: Element, criteria: Criteria): string | undefined {
  const owner = ownerOf(screen, node);
  const has = (state: string, other: string) =>
    `${describe(screen, owner)} is ${state}, which Maestro does not count as ${other}`;
  if (criteria.selected === false && !criteria.checked && owner.checked) {
    return has("checked", "selected");
  }
  if (criteria.checked !== false) return;
  const hasToggle = toggleFor({ screen, node }).checkable;
  if (!criteria.selected && owner.selected && !hasToggle) return has("selected", "checked");
  if (isStatelessBox(screen, owner) || (BOX_COMPONENT.test(owner.type) && !hasToggle)) {
    return `${describe(screen, owner)} does not tell whether it is checked`;
  }
}

/** The heading "Sign in" is enabled, whatever the button "Sign in" is. */
export function doubtAboutNamesake(
  { screen, node }: Element,
  criteria: Criteria,
  css: CssMatches,
): string | undefined {
  const isInControl = (it: ScreenNode) =>
    isControl(ownerOf(screen, it)) || isInOpenTab(it) || !isEnabled(screen, it);
  const state = STATES.find((it) => criteria[it] === LABEL_STATES[it]);
  if (!state || isInControl(node)) return;
  const controls = allMatches(screen, { ...criteria, [state]: undefined }, css).filter(isInControl);
  const differs = (it: ScreenNode) =>
    it[state] !== criteria[state] || doubtAboutState({ screen, node: it }, criteria);
  if (controls.length === 0 || !controls.every(differs)) return;
  return `only ${describe(screen, node)} matches: the ${state} of ${
    describe(screen, controls[0])
  } is ${!criteria[state]}`;
}

/** The toggle that an element is or names. The element itself if there is none. */
export function toggleFor({ screen, node }: Element): ScreenNode {
  return controlLabelledBy(screen, node) ?? captioned(screen, node, (it) => it.checkable) ??
    toggleInRowOf(screen, node) ?? node;
}

function toggleInRowOf(screen: Screen, title: ScreenNode): ScreenNode | undefined {
  const togglesIn = (box: ScreenNode) => descendantsOf(screen, box).filter((it) => it.checkable);
  const row = closest(title, (it) => togglesIn(it).length > 0);
  if (!row || heightOf(row.bounds) > TALLEST_ROW * heightOf(title.bounds)) return;
  const [toggle, other] = togglesIn(row);
  const owner = ownerOf(screen, title);
  // A switch's text may be only its state.
  const isNeighbour = (isControl(owner) && !holds(owner, toggle)) ||
    (toggle.text !== "" && toggle.role !== "switch");
  return other || isNeighbour || sharesColumn(title, toggle) ? undefined : toggle;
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
  if (criteria.selected === false && (owner.selected || isInOpenTab(node))) return "selected";
}
