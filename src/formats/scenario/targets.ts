/** A scenario's description as the subject of a step or an assertion. */
import { narrow } from "../../actions/selector.ts";
import {
  type Description,
  mayBeParaphrase,
  readDescription,
} from "../../assertions/description.ts";
import {
  asKind,
  denies,
  matchesOf,
  possibleMatchesOf,
  suspectsOf,
} from "../../assertions/match.ts";
import { isToast } from "../../assertions/surfaces.ts";
import { type MatchResult, type Prefer, type Subject, textOf } from "../../assertions/subject.ts";
import { intersect } from "../../core/geometry.ts";
import type { Screen, ScreenNode } from "../../core/screen.ts";
import { findAll, oneEach } from "../../screen/query.ts";
import { nameOf, normalize, quote, textMatcher } from "../../screen/text.ts";
import { closest, holds, isControl, isField, ownerOf } from "../../screen/tree.ts";
import {
  isBehindOverlay,
  isInTree,
  isOnScreen,
  isScrolledAway,
  isSystemToast,
} from "../../screen/visibility.ts";
import { holdsWords, lookalikeOf } from "../../screen/words.ts";
import type { Binding } from "./bindings.ts";
import { describeLocator, findBound, possibleBoundMatches } from "./locators.ts";
import type { Use } from "./scenario.ts";

/** How long a screen at rest is watched for a description that has matched nothing so far. */
function doubtMsOf({ style, kind }: Description): number {
  return style === "named" ? 8000 : kind === "field" || kind === "button" ? 4000 : 1500;
}

function patternFilter(screen: Screen, pattern: string | undefined): Prefer {
  if (pattern === undefined) return () => true;
  const fits = textMatcher(pattern, "regex");
  return (node) => [node.text, node.label, textOf(screen, node)].some(fits);
}

function rowAround(screen: Screen, node: ScreenNode): ScreenNode {
  const owner = ownerOf(screen, node);
  const isRow = (it: ScreenNode) => it.role === "item" || it.parent?.role === "list";
  return owner !== node ? owner : closest(node, isRow) ?? node;
}

export interface Prose {
  text: string;
  pattern?: string;
  /** The descriptions that have matched in this run, and by which rule at best. It is added to. */
  matched: Map<string, string>;
  /** A part of a text will do. */
  allowsPart?: boolean;
  use?: Pick<Use, "read" | "counted" | "anywhere" | "searched">;
}

export function proseSubject({ text, pattern, matched, allowsPart, use }: Prose): Subject {
  const description = { ...readDescription(text), read: use?.read };
  const isShown = (node: ScreenNode) => isOnScreen(node) || isSystemToast(node);
  return {
    name: quote(text) + (pattern === undefined ? "" : ` with /${pattern}/`),
    words: pattern === undefined ? text : undefined,
    find(screen, wanted): MatchResult {
      const pool = screen.nodes.filter((it) =>
        isShown(it) || (use?.anywhere && isScrolledAway(screen, it))
      );
      const all = [...matchesOf(screen, description, pool, patternFilter(screen, pattern))];
      const [best] = all;
      const match = all.find((it) => (!it.weak || best.weak) && wanted && it.nodes.some(wanted)) ??
        best;
      if (!match) return { rule: "none", nodes: [] };
      if (use?.searched && description.kind === "row") {
        match.nodes = match.nodes.map((node) => rowAround(screen, node));
      }
      if (!use?.counted) match.nodes = narrow(match.nodes, [isShown]);
      if (!match.weak) matched.set(text, "whole");
      if (!match.weak || pattern !== undefined) return match;
      // Once "Login" has been seen, or while it is only out of view, "Login help" is something else.
      const [anywhere] = matchesOf(
        screen,
        description,
        screen.nodes.filter((it) => isInTree(it) || it.hidden),
      );
      const known = matched.get(text) === "whole" && match.rule !== "clause";
      if (known || !anywhere.weak) return { rule: "none", nodes: [] };
      if (!matched.has(text)) matched.set(text, "part");
      if (match.rule !== "substring" || allowsPart) return match;
      // "Saved" is a part of "Nothing was saved", and so it is in every language.
      const ambiguity = `${quote(text)} is only a part of ${quote(nameOf(match.nodes[0]))}`;
      return { ...match, ambiguity, partial: true };
    },
    possibleMatches(screen) {
      const nodes = possibleMatchesOf(screen, description, screen.nodes.filter(isInTree));
      if (nodes.length > 0 && !matched.has(text)) matched.set(text, "part");
      // "Milk deleted" in a toast tells that the row "Milk", which was seen, has gone.
      const onlyMentions = (node: ScreenNode) =>
        matched.get(text) === "whole" && !!closest(node, isToast) &&
        nameOf(node) !== "" && lookalikeOf(nameOf(node), description.whole) === undefined;
      return nodes.filter(patternFilter(screen, pattern))
        .filter((it) => !denies(it, description) && !onlyMentions(it));
    },
    suspects(screen) {
      const pool = screen.nodes.filter(isInTree);
      // Once the whole text has been seen, its denial is the change that the test waits for.
      const denials = matched.get(text) === "whole"
        ? []
        : possibleMatchesOf(screen, description, pool).filter((it) => denies(it, description));
      return [...denials, ...matched.has(text) ? [] : suspectsOf(description, pool)];
    },
    doubtMs: (absence) =>
      mayBeParaphrase(description, absence) && !matched.has(text)
        ? doubtMsOf(description)
        : undefined,
  };
}

/** For a step that has a `target_pattern`, which then says more than a vague `target` can. */
export function patternSubject(pattern: string): Subject {
  const among = (screen: Screen, nodes: ScreenNode[]) =>
    oneEach(screen, nodes.filter((it) => nameOf(it) !== "").filter(patternFilter(screen, pattern)));
  return {
    name: `/${pattern}/`,
    find: (screen) => ({ rule: "pattern", nodes: among(screen, screen.nodes.filter(isOnScreen)) }),
    possibleMatches: (screen) => among(screen, screen.nodes.filter(isInTree)),
  };
}

export function boundSubject(text: string, binding: Binding, pattern?: string, use?: Use): Subject {
  // To look for "Paid $4.50" is to expect those words, wherever the binding leads.
  const isExpected = use && !use.acted &&
    binding.ways.some((way) => !way.match && normalize(way.text ?? "") === normalize(text));
  const parts = binding.ways.flatMap((way) => way.match === "contains" && way.text ? way.text : []);
  // "Paid" is a part of "Unpaid" too.
  const cutsWord = (screen: Screen, node: ScreenNode) =>
    parts.some((part) =>
      ![node.text, node.label, node.hint, textOf(screen, node)].some((it) => holdsWords(it, part))
    );
  const says = (screen: Screen, node: ScreenNode) =>
    findAll(screen, { text }).some((it) => holds(node, it) || holds(it, node));
  return {
    name: quote(text),
    words: isExpected && pattern === undefined ? text : undefined,
    sought: isExpected
      ? undefined
      : `${describeLocator(binding.ways[0])}, to which ${quote(text)} is bound`,
    find(screen) {
      const seen = findBound(screen, binding, text);
      const nodes = seen.nodes.filter(patternFilter(screen, pattern))
        .filter((node) => !isExpected || says(screen, node));
      if (nodes.length === 0) return { rule: seen.rule, nodes };
      return {
        ...seen,
        nodes,
        rule: nodes.every((node) => cutsWord(screen, node)) ? "substring" : seen.rule,
      };
    },
    possibleMatches: (screen) =>
      possibleBoundMatches(screen, binding).filter(patternFilter(screen, pattern)),
  };
}

export type Purpose = "touch" | "type" | "read";

/** Narrows equal matches by what the step is to do with one, never by their order. */
export function choose(screen: Screen, subject: Subject, purpose: Purpose): MatchResult {
  const suits = {
    touch: (node: ScreenNode) => isControl(ownerOf(screen, node)),
    type: isField,
    read: undefined,
  }[purpose];
  const seen = subject.find(screen, purpose === "type" ? suits : undefined);
  // A tap on a field's caption often does not focus it.
  const captions = purpose === "type" && !seen.nodes.some(isField);
  const meant = seen.nodes.map((node) => {
    const field = captions && asKind(screen, node, "field");
    // A field under a floating label may be clear until that label is tapped.
    const isUnderLabel = field && field.hidden && intersect(field.bounds, node.bounds);
    return field && !isUnderLabel ? field : node;
  });
  const shown = [...new Set(meant)].filter((node) => node.visible);
  const nodes = narrow(shown, [(node) => !isBehindOverlay(screen, node), suits]);
  return { ...seen, nodes: seen.ambiguity ? shown : nodes };
}

/** Whether a description needs no binding to give this node, or a part of the same control. */
export function resolvesTo(
  screen: Screen,
  text: string,
  node: ScreenNode,
  purpose: Purpose = "touch",
) {
  const { nodes, weak } = choose(screen, proseSubject({ text, matched: new Map() }), purpose);
  if (nodes.length !== 1 || weak) return false;
  return nodes[0] === node ||
    (purpose === "touch" && ownerOf(screen, nodes[0]) === ownerOf(screen, node));
}
