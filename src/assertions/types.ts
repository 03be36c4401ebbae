/** What each assertion type must be given. `validate` loads this, and no check. */

export type ExpectedField =
  | "expected_value"
  | "expected_substring"
  | "expected_text"
  | "expected_visible"
  | "expected_visual_state"
  | "expected_theme"
  | "state_property"
  | "label_value"
  | "permission_name"
  | "color_hex";

type Part = "subject" | "expected" | "count" | "pattern" | "variable";

interface TypeRule {
  needs: Part[];
  /** The scenario's field that `--expected` stands for. */
  field?: ExpectedField;
  /** It looks at an element if it is given one. */
  optionalSubject?: boolean;
  /** It reads what the element says, so a binding must not find the element by that. */
  readsText?: boolean;
  /** `expected_visible: false` turns it round. */
  reversible?: boolean;
}

const RULES = {
  element_exists: { needs: ["subject"] },
  element_not_exists: { needs: ["subject"] },
  element_visible: { needs: ["subject"], field: "expected_visible" },
  element_text: { needs: ["subject", "expected"], field: "expected_value", readsText: true },
  text_contains: {
    needs: ["expected"],
    field: "expected_substring",
    optionalSubject: true,
    readsText: true,
  },
  text_not_empty: { needs: ["subject"], readsText: true },
  element_hint: { needs: ["subject", "expected"], field: "expected_text", readsText: true },
  pattern_match: { needs: ["pattern"], optionalSubject: true, readsText: true },
  element_count: { needs: ["subject", "count"] },
  list_item_count: { needs: ["count"], optionalSubject: true, readsText: true },
  list_is_empty: { needs: ["subject"], readsText: true },
  content_description: { needs: ["subject"], field: "label_value", readsText: true },
  has_accessibility_label: { needs: ["subject"], field: "label_value", readsText: true },
  value_matches_variable: { needs: ["subject", "variable"], readsText: true },
  text_changed: { needs: ["subject"], readsText: true },
  element_state: { needs: ["subject", "expected"], field: "state_property" },
  element_fully_visible: { needs: ["subject"] },
  screenshot_match: { needs: [] },
  visual_state: { needs: [], field: "expected_visual_state" },
  color_style: { needs: ["expected"], field: "color_hex", optionalSubject: true },
  screen_title: { needs: ["expected"], field: "expected_text" },
  url: { needs: ["expected"], field: "expected_value" },
  alert_present: { needs: [], field: "expected_text", reversible: true },
  alert_text: { needs: ["expected"], field: "expected_text" },
  toast_visible: { needs: [], field: "expected_text", reversible: true },
  keyboard_visible: { needs: [], field: "expected_visible" },
  dark_mode_active: { needs: [], field: "expected_theme" },
  permission_dialog_shown: { needs: [], field: "permission_name", reversible: true },
} satisfies Record<string, TypeRule>;

export type AssertionType = keyof typeof RULES;
export const TYPE_RULES: Record<AssertionType, TypeRule> = RULES;
export const ASSERTION_TYPES = Object.keys(RULES) as AssertionType[];

export function takesSubject(type: AssertionType): boolean {
  return TYPE_RULES[type].needs.includes("subject") || TYPE_RULES[type].optionalSubject === true;
}

/** The first part without which the assertion would check nothing. */
export function lackingPart(type: AssertionType, given: Partial<Record<Part, unknown>>) {
  // Every text contains "", but a text may well be expected to be empty.
  const isBlank = (part: Part) =>
    given[part] === "" && !(type === "element_text" && part === "expected");
  return TYPE_RULES[type].needs.find((part) => given[part] === undefined || isBlank(part));
}

/** What an assertion gives, beside its subject and its expected value. */
interface Comparing {
  count?: number;
  operator?: string;
  pattern?: string;
}

/** Those of the given parts that this type does not look at. */
export function ignoredParts(type: AssertionType, given: Comparing): (keyof Comparing)[] {
  const { needs } = TYPE_RULES[type];
  const isIgnored = {
    count: given.count !== undefined && !needs.includes("count"),
    operator: !["==", "=", undefined].includes(given.operator) && !needs.includes("count"),
    pattern: given.pattern !== undefined && !needs.includes("pattern"),
  };
  return (["count", "operator", "pattern"] as const).filter((part) => isIgnored[part]);
}
