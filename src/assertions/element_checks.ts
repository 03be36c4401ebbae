/** The assertions about one element: that it is there, what it says and what state it is in. */
import { heightOf, sameRect, widthOf } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { hitTest } from "../screen/hit_test.ts";
import { nameOf, quote, shortId, textMatcher, tidy } from "../screen/text.ts";
import {
  closest,
  descendantsOf,
  describe,
  isControl,
  isEnabledThroughout,
  isField,
  isInOpenTab,
  isStatelessBox,
  ownerOf,
  toggleState,
} from "../screen/tree.ts";
import { isInTree } from "../screen/visibility.ts";
import { holdsSigned, holdsWords } from "../screen/words.ts";
import { asKind } from "./match.ts";
import { ANY_ELEMENT, type Subject, textOf, uncoveredMatches } from "./subject.ts";
import { textFor, valueOf } from "./values.ts";
import {
  absent,
  type Claim,
  missing,
  tied,
  undecided,
  type Verdict,
  whyUnseen,
} from "./verdict.ts";

type Judge = (node: ScreenNode) => Verdict;

export const STATES = [
  "enabled",
  "disabled",
  "selected",
  "not_selected",
  "focused",
  "clickable",
  "checked",
  "not_checked",
] as const;

/** Several matches give a verdict only if they all give the same one. */
export function ofTheOne(screen: Screen, subject: Subject, judge: Judge): Verdict {
  const seen = uncoveredMatches(screen, subject);
  if (seen.ambiguity) return tied(subject, seen);
  if (seen.nodes.length === 0) return missing(screen, subject);
  const nodes = subject.lenient ? seen.nodes.slice(0, 1) : seen.nodes;
  const [first, ...others] = nodes.map(judge);
  if (others.some(({ pass }) => pass !== first.pass)) return tied(subject, seen);
  return { ...first, seen: { ...seen, nodes } };
}

function ofAny(screen: Screen, subject: Subject, judge: Judge): Verdict {
  const seen = uncoveredMatches(screen, subject);
  if (seen.ambiguity) return tied(subject, seen);
  if (seen.nodes.length === 0) return missing(screen, subject);
  const node = seen.nodes.find((it) => judge(it).pass);
  if (node) return { ...judge(node), seen: { ...seen, nodes: [node] } };
  const verdict = judge(seen.nodes[0]);
  if (subject !== ANY_ELEMENT) return { ...verdict, seen };
  const { expected = "" } = verdict;
  return { pass: false, expected, message: `no text on the screen contains ${quote(expected)}` };
}

/** `should` completes "should ": `contain "x"`. */
function reads(pass: boolean, actual: string, should: string, expected?: string): Verdict {
  const message = `it reads ${quote(actual)}${pass ? "" : `, and should ${should}`}`;
  return { pass, message, expected, actual };
}

/** An icon font's glyph is a private character, which no screen reader can say. */
function hasText(text: string): boolean {
  return /[^\s\p{Co}]/u.test(text);
}

function labelIs(screen: Screen, { subject, expected }: Claim): Verdict {
  return ofTheOne(screen, subject!, (node) => {
    const labels = [node.label, ownerOf(screen, node).label, node.hint];
    const actual = tidy(labels.find(expected === undefined ? hasText : Boolean) ?? "");
    const pass = expected === undefined ? actual !== "" : actual === tidy(expected);
    const wanted = pass || expected === undefined ? "" : `, not ${quote(expected)}`;
    const message = (actual ? `its label is ${quote(actual)}` : "it has no label") + wanted;
    return { pass, message, expected, actual };
  });
}

/** Material puts a layout around a field or a dropdown, which holds its label and its helper text too. */
function wrappedField(screen: Screen, node: ScreenNode): ScreenNode | undefined {
  const parts = descendantsOf(screen, node);
  const fields = parts.filter(parts.some(isField) ? isField : (it) => it.role === "select");
  const isCaption = (it: ScreenNode) =>
    shortId(it.id).startsWith("textinput_") ||
    !!closest(it, ({ type }) => /^(label|legend)$/.test(type));
  // Flutter gives a text as a label. That of an icon is no content.
  const says = (it: ScreenNode) =>
    it.text !== "" || (it !== node && it.label !== "" && !isControl(it) && it.role !== "image");
  const saysMore = [node, ...parts].some((it) =>
    says(it) && !fields.includes(it) && !isCaption(it)
  );
  return fields.length === 1 && !saysMore ? fields[0] : undefined;
}

/** Some toolkits give their text as a label. That of a TextView, or of a page's box, only names it. */
function isOnlyNamed({ platform }: Screen, { type, role, children }: ScreenNode): boolean {
  return platform === "chromium"
    ? /^(span|div|p|td|dd|output)$/.test(type) && role !== "image" && children.length === 0
    : type.endsWith(".TextView");
}

/** Flutter may give a row's words as a picture's label, so that is no proof of an empty row. */
function hasOnlyPictures(screen: Screen, box: ScreenNode): boolean {
  const named = descendantsOf(screen, box).filter((it) => isInTree(it) && nameOf(it) !== "");
  const isPicture = ({ role, type, text }: ScreenNode) =>
    text === "" && (role === "image" || type.endsWith("ImageButton"));
  const isNamedByThem = /^(button|a|h\d)$/.test(box.type);
  return nameOf(box) === "" && !isNamedByThem && named.length > 0 && named.every(isPicture);
}

/** A caption's state is that of the switch or field beside it. */
function stateful(screen: Screen, node: ScreenNode): ScreenNode {
  if (isControl(ownerOf(screen, node))) return node;
  return asKind(screen, node, "toggle") ?? asKind(screen, node, "field") ?? node;
}

function stateOf(screen: Screen, node: ScreenNode, expected = ""): Verdict {
  const owner = ownerOf(screen, node);
  const toggles = descendantsOf(screen, owner).filter((it) => it.checkable);
  // A row's state is that of the one switch in it.
  const faces = [node, owner, ...!owner.checkable && toggles.length === 1 ? toggles : []];
  // A component may have the id on a box around its tab.
  if (node.children.length === 1 && node.children[0].role === "tab") faces.push(node.children[0]);
  const ticked = faces.filter((it) => it.selected || it.checked);
  const selected = ticked.length > 0 || isInOpenTab(node);
  // A row's star is a checkbox too, with a label that does not name the row.
  const mayBeStar = (box: ScreenNode) =>
    box !== node && box !== owner && box.role === "checkbox" && box.label !== "" &&
    !descendantsOf(screen, owner).some((it) =>
      it !== box && nameOf(it) !== "" && holdsWords(box.label, nameOf(it))
    );
  const enabled = isEnabledThroughout(screen, node);
  const states: Record<string, boolean> = {
    enabled,
    disabled: !enabled,
    selected,
    not_selected: !selected,
    focused: faces.some((it) => it.focused),
    clickable: isControl(owner) && enabled,
  };
  const name = describe(screen, node);
  if (expected.endsWith("selected") && ticked.length > 0 && ticked.every(mayBeStar)) {
    const box = describe(screen, ticked[0]);
    return undecided(`${box} is ticked, which may not select ${name}`, { wants: "choice" });
  }
  if (expected.endsWith("checked")) {
    const toggle = faces.find((it) => it.checkable);
    if (!toggle) {
      const why = isStatelessBox(screen, owner)
        ? "does not tell whether it is checked"
        : "is not a checkbox, radio button or switch";
      return undecided(`${name} ${why}`, { wants: "choice" });
    }
    const actual = toggleState(toggle);
    // The server may yet refuse the change.
    const message = `${name} is ${actual}`;
    return { pass: actual === expected, message, expected, actual, provisional: true };
  }
  if (expected === "focused" && !screen.nodes.some((it) => it.focusable || it.focused)) {
    return undecided("this device does not report the focus");
  }
  if (expected === "not_selected" && !selected && !faces.some(isControl) && node.role !== "tab") {
    return undecided(`${name} is not a control, so it has no such state`, {
      wants: "choice",
    });
  }
  const actual = STATES.filter((state) => states[state]).join(", ");
  const isInitial = expected === "disabled";
  return { pass: states[expected], message: `${name} is ${actual}`, expected, actual, isInitial };
}

function fullyVisible(screen: Screen, node: ScreenNode): Verdict {
  const name = describe(screen, node);
  const no = (why: string) => ({ pass: false, message: `${name} ${why}` });
  const unseen = whyUnseen(screen, node);
  if (unseen || !node.visible) return no(unseen ?? "has no bounds");
  if (!sameRect(node.visible, node.bounds) || node.native?.textCutOff) return no("is cut off");
  // The controls inside a row take its touches, and do not hide it.
  const isRow = descendantsOf(screen, node).some(isControl);
  const hit = hitTest(screen, isRow ? { ...node, clickable: false } : node);
  const free = "part" in hit ? sameRect(hit.part, node.visible) : node.native?.showsThrough;
  if (!free || node.native?.partlyCovered) return no("is partly covered");

  return (screen.platform === "android" ? clipped(screen, node) : undefined) ??
    { pass: true, message: `${name} is fully visible` };
}

/** No more letters than these fit across a phone. */
const MOST_LETTERS = 60;

/** Android reports bounds that are already clipped, so only its like can tell an element's size. */
function clipped(screen: Screen, node: ScreenNode): Verdict | undefined {
  const { bounds } = node;
  const name = describe(screen, node);
  const list = closest(node.parent, (it) => it.scrollable)?.bounds;
  if (list && (bounds.top <= list.top || bounds.bottom >= list.bottom)) {
    const heights = screen.nodes
      .filter((it) => it !== node && it.type === node.type && it.id === node.id && it.visible)
      .map((it) => heightOf(it.bounds));
    if (heights.length === 0) {
      return undecided(`${name} touches the edge of its list, and may be cut off`);
    }
    if (heightOf(bounds) < Math.max(...heights)) {
      return { pass: false, message: `${name} is cut off` };
    }
  }
  // A long label pushes the button after it off the side.
  const { width, height } = screen.size;
  const isTooNarrow = widthOf(bounds) < node.text.length * Math.min(width, height) / MOST_LETTERS;
  if (isControl(node) && bounds.left > 0 && bounds.right >= width && isTooNarrow) {
    return undecided(`${name} touches the side of the screen, and may be cut off`);
  }
}

export function shows(screen: Screen, subject: Subject): Verdict {
  return ofAny(screen, subject, (node) => {
    const why = whyUnseen(screen, node);
    return { pass: !why, message: `${describe(screen, node)} ${why ?? "is visible"}` };
  });
}

export const ELEMENT_CHECKS = {
  element_exists: (screen, { subject }) =>
    ofAny(
      screen,
      subject!,
      (node) => ({ pass: true, message: `${describe(screen, node)} exists` }),
    ),

  element_not_exists: (screen, { subject }) => absent(screen, subject!),

  element_visible: (screen, { subject, expected }) =>
    expected === "false" ? absent(screen, subject!, { inView: true }) : shows(screen, subject!),

  element_fully_visible: (screen, { subject }) =>
    ofTheOne(screen, subject!, (node) => fullyVisible(screen, node)),

  element_state: (screen, { subject, expected }) =>
    ofTheOne(screen, subject!, (node) => stateOf(screen, stateful(screen, node), expected)),

  element_text: (screen, { subject, expected = "" }) =>
    ofTheOne(screen, subject!, (node) => {
      const actual = textFor(screen, node, (it) => it === tidy(expected));
      return reads(actual === tidy(expected), actual, `read ${quote(expected)}`, expected);
    }),

  text_contains: (screen, { subject = ANY_ELEMENT, expected = "" }) =>
    ofAny(screen, subject, (node) => {
      const fits = (text: string) => tidy(expected) !== "" && text.includes(tidy(expected));
      const actual = textFor(screen, node, fits);
      return reads(fits(actual), actual, `contain ${quote(expected)}`, expected);
    }),

  text_not_empty: (screen, { subject }) =>
    ofTheOne(screen, subject!, (named) => {
      const node = wrappedField(screen, named) ?? named;
      if (node.native?.showsPrompt) {
        const actual = textOf(screen, node);
        return { ...reads(false, actual, "have an option chosen"), provisional: true };
      }
      if (hasOnlyPictures(screen, node)) {
        const message = `it has no text, but only the picture ${quote(textOf(screen, node))}`;
        return undecided(message, { wants: "tree" });
      }
      const actual = isOnlyNamed(screen, node) && node.text === "" ? "" : valueOf(screen, node);
      return {
        ...reads(hasText(actual), actual, actual ? "hold more than an icon" : "not be empty"),
        provisional: true,
      };
    }),

  element_hint: (screen, { subject, expected = "" }) =>
    ofTheOne(screen, subject!, (node) => {
      const actual = tidy([...new Set([node.text, node.label, node.hint])].join(" "));
      return reads(
        actual.includes(tidy(expected)),
        actual,
        `have the hint ${quote(expected)}`,
        expected,
      );
    }),

  pattern_match(screen, { subject = ANY_ELEMENT, pattern = "" }) {
    const fits = textMatcher(pattern, "regex");
    return ofAny(screen, subject, (node) => {
      const actual = textFor(screen, node, fits);
      const pass = fits(actual) || fits(node.text) || (actual === "" && RegExp(pattern).test(""));
      return reads(pass, actual, `match /${pattern}/`, `/${pattern}/`);
    });
  },

  content_description: labelIs,
  has_accessibility_label: labelIs,

  value_matches_variable: (screen, { subject, expected = "" }) =>
    ofTheOne(screen, subject!, (node) => {
      const actual = valueOf(screen, node);
      // Joined into one line, two numbers might read as one.
      const lines = [actual, ...(node.text || node.label).split("\n").map(tidy)];
      const pass = actual === tidy(expected) || lines.some((it) => holdsSigned(it, tidy(expected)));
      return reads(pass, actual, `contain ${quote(expected)}`, expected);
    }),

  text_changed: (screen, { subject, earlierText }) =>
    ofTheOne(screen, subject!, (node) => {
      const [was, actual] = [earlierText?.(screen, node), textOf(screen, node)];
      if (was === undefined) {
        return undecided("its text was not read earlier, so there is nothing to compare with");
      }
      const pass = was !== actual;
      const message = pass
        ? `${quote(was)} became ${quote(actual)}`
        : `it still reads ${quote(was)}`;
      return { pass, message, expected: `not ${was}`, actual, provisional: true };
    }),
} satisfies Record<string, (screen: Screen, claim: Claim) => Verdict>;
