/** What is asserted, and the three answers: true, false and could not tell. */
import type { Sought } from "../actions/doubts.ts";
import { compilePattern } from "../core/pattern.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { hitTest } from "../screen/hit_test.ts";
import { textMatcher } from "../screen/text.ts";
import { describe, whyUncounted, whyUnproven } from "../screen/tree.ts";
import { isHiddenBehind, isSystemToast } from "../screen/visibility.ts";
import type { MatchResult, Subject } from "./subject.ts";
import type { AssertionType } from "./types.ts";

export const OPERATORS = ["==", "!=", ">=", "<=", ">", "<"] as const;
export type Operator = typeof OPERATORS[number];

export interface Claim {
  type: AssertionType;
  subject?: Subject;
  /** The type's own field: a text, a state, a theme, a colour, a permission or a variable's value. */
  expected?: string;
  operator?: Operator;
  count?: number;
  pattern?: string;
  /** For a dialog, a toast or a prompt: it must not show. */
  absent?: boolean;
  /** For `color_style`, beside or in place of a colour. */
  theme?: string;
  /** Absolute. */
  reference?: string;
  tolerance?: number;
  /** For `text_changed`: what the element said at the last look, if that is known. */
  earlierText?(screen: Screen, node: ScreenNode): string | undefined;
  /** Texts that show only while the app is loading. */
  loadingLabels?: string[];
}

export interface Verdict {
  pass: boolean | null;
  message: string;
  expected?: string;
  actual?: string;
  /** The elements that it rests on, or the candidates. */
  seen?: MatchResult;
  /** It holds because something was not found, which takes more evidence. */
  negative?: boolean;
  /** It may hold only until the app has finished, as for the placeholder "Calculating…". */
  provisional?: boolean;
  /** A state that a form starts in. It is provisional if it held before the last action too. */
  isInitial?: boolean;
  /** What an undecided one lacks. */
  wants?: "binding" | "choice" | "judgement" | "tree";
  /** For a judgement of how the screen looks, which no text can stand in for. */
  look?: "image" | "no_reference" | "no_screenshot";
  /** How long a screen at rest is worth watching for another answer, if not as long as usual. */
  giveUpAfterMs?: number;
  /** More evidence, in snake_case. */
  facts?: Record<string, unknown>;
}

export type Check = (screen: Screen) => Verdict | Promise<Verdict>;

const TIE_MS = 500;
/** The whole text may be on a screen that is still to come. */
const PARTIAL_MS = 8000;

/** The text that it looks for, if it asks nothing else of an element. */
export function soughtIn(claim: Claim, named: Sought = { words: claim.subject?.words }): Sought {
  const { type, subject, expected, pattern = "" } = claim;
  if (named.scoped) return named;
  if (type === "text_contains" && !subject) return { words: expected };
  // It is compiled late, since the check itself reports a bad pattern.
  if (type === "pattern_match" && !subject) {
    return { pattern: { test: (text) => compilePattern(pattern).test(text) } };
  }
  // As `words`, the very elements that it counts would be taken for lookalikes of what is absent.
  if (type === "element_count" && named.words !== undefined) {
    if (claim.count === 0 && (claim.operator ?? "==") === "==") return named;
    return { pattern: { test: textMatcher(named.words, "normalized") } };
  }
  return ["element_exists", "element_not_exists", "element_visible"].includes(type) ? named : {};
}

export function compare(a: number, operator: Operator, b: number): boolean {
  return { "==": a === b, "!=": a !== b, ">=": a >= b, "<=": a <= b, ">": a > b, "<": a < b }[
    operator
  ];
}

export function undecided(message: string, more: Partial<Verdict> = {}): Verdict {
  return { pass: null, wants: "judgement", giveUpAfterMs: 0, message, ...more };
}

export function tied(subject: Subject, seen: MatchResult): Verdict {
  const message = seen.ambiguity ?? `${seen.nodes.length} elements match ${subject.name}`;
  if (seen.partial) {
    return { pass: null, wants: "binding", giveUpAfterMs: PARTIAL_MS, message, seen };
  }
  return { pass: null, wants: "choice", giveUpAfterMs: TIE_MS, message, seen };
}

/** With `offScreen`, the answer also rests on what is scrolled out of view. */
export function unreadable(screen: Screen, { offScreen = false } = {}): Verdict | undefined {
  const doubt = offScreen ? whyUncounted(screen) : whyUnproven(screen);
  return doubt ? { pass: null, wants: "tree", message: `could not tell: ${doubt}` } : undefined;
}

export function nothingMatches({ name, sought = name }: Pick<Subject, "name" | "sought">): string {
  return `nothing matches ${sought}`;
}

function unbound(subject: Subject, giveUpAfterMs: number): Verdict {
  const message =
    `no text or id matches ${subject.name}, which may describe an element in other words`;
  return { pass: null, wants: "binding", giveUpAfterMs, message };
}

/** Why a person could not see a node, if they could not. */
export function whyUnseen(screen: Screen, node: ScreenNode): string | undefined {
  if (isSystemToast(node)) return;
  if (!node.visible) return node.hidden ? "is hidden" : "is scrolled out of view";
  if (node.native?.showsThrough) return;
  const hit = hitTest(screen, node);
  return "cover" in hit ? `is covered by ${hit.cover}` : undefined;
}

/** For a subject that should be there, and is not. */
export function missing(screen: Screen, subject: Subject): Verdict {
  const unseen = subject.possibleMatches(screen).find((it) =>
    !it.visible || isHiddenBehind(screen, it)
  );
  if (unseen) {
    const message = `${describe(screen, unseen)} exists but ${whyUnseen(screen, unseen)}`;
    return { pass: false, message };
  }
  const unread = unreadable(screen);
  if (unread) return unread;
  const doubtMs = subject.doubtMs?.(false);
  return doubtMs === undefined
    ? { pass: false, message: nothingMatches(subject) }
    : unbound(subject, doubtMs);
}

/** For a subject that should not be there. With `inView`, one scrolled away is gone too. */
export function absent(screen: Screen, subject: Subject, { inView = false } = {}): Verdict {
  const nodes = subject.possibleMatches(screen).filter((it) =>
    !inView || it.visible || isSystemToast(it)
  );
  if (nodes.length > 0) {
    const message = `${describe(screen, nodes[0])} is there`;
    return { pass: false, message, seen: { rule: "any", nodes } };
  }
  if (subject.doubtMs?.(true) !== undefined) return unreadable(screen) ?? unbound(subject, 0);
  const suspects = subject.suspects?.(screen) ?? [];
  if (suspects.length > 0) {
    const message = `${subject.name} matches nothing, but may mean ${
      describe(screen, suspects[0])
    }`;
    return { ...unbound(subject, TIE_MS), message, seen: { rule: "id_words", nodes: suspects } };
  }
  return unreadable(screen, { offScreen: !inView }) ??
    { pass: true, negative: true, message: nothingMatches(subject) };
}
