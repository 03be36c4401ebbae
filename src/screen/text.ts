/** Comparing what a screen shows with what a person wrote. */
import { compilePattern } from "../core/pattern.ts";
import type { NodeFacts } from "../core/screen.ts";
import { shorten } from "../core/shorten.ts";

export const MATCH_MODES = ["normalized", "exact", "contains", "regex"] as const;
export type MatchMode = typeof MATCH_MODES[number];

/** Direction marks, zero-width spaces and soft hyphens: nobody can see or type them. */
const INVISIBLE = /[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]/g;

/** One line with single spaces. Letter case is kept. */
export function tidy(text: string): string {
  return text.replace(INVISIBLE, "").normalize("NFC").replace(/[\s\u0085]+/g, " ").trim();
}

export function normalize(text: string): string {
  return tidy(text).toLowerCase();
}

/**
 * Whether a text is this one in some letter case. A button's capitals do not always turn back into
 * its words: `ß` becomes `SS`, Turkish has two kinds of `I`, and Greek drops its accents.
 */
export function inAnyCase(text: string): (shown: string) => boolean {
  const plain = normalize(text);
  const capitals = ["de", "tr", "el"].map((language) => tidy(text.toLocaleUpperCase(language)));
  return (shown) => {
    const line = tidy(shown);
    return line.toLowerCase() === plain || capitals.includes(line);
  };
}

/** Equal for texts that differ only in their numbers. */
export function digitless(text: string): string {
  return text.replace(/\d+/g, "#");
}

/** Throws `SyntaxError` for a bad regular expression. An absent text matches nothing. */
export function textMatcher(wanted: string, mode: MatchMode): (text: string) => boolean {
  if (mode === "exact") return (text) => text !== "" && text === wanted;
  if (mode === "regex") {
    const pattern = compilePattern(wanted);
    return (text) => text !== "" && (pattern.test(text) || pattern.test(tidy(text)));
  }
  const plain = normalize(wanted);
  if (plain === "") return () => false;
  return mode === "contains"
    ? (text) => text !== "" && normalize(text).includes(plain)
    : inAnyCase(wanted);
}

/** What a person would call it: its text, else its label, else its hint. */
export function nameOf(node: NodeFacts): string {
  return [node.text, node.label, node.hint].find((text) => text.trim() !== "") ?? "";
}

/** `x` for `pkg:id/x`. */
export function shortId(id: string): string {
  const at = id.indexOf(":id/");
  return at < 0 ? id : id.slice(at + 4);
}

/** `pkg:id/x` and `x` match each other, whichever side has the package. */
export function idMatches(id: string, wanted: string): boolean {
  return id !== "" && (id === wanted || shortId(id) === wanted || id === shortId(wanted));
}

/** A page's element may have one beside its `id`. */
export function testIdOf({ native }: NodeFacts): string | undefined {
  return native?.["data-testid"] ?? native?.["data-test-id"];
}

/** By its own id or its test id. */
export function hasId(node: NodeFacts, wanted: string): boolean {
  return idMatches(node.id, wanted) || testIdOf(node) === wanted;
}

/** In double quotes, on one line and cut to a length that suits a message. */
export function quote(text: string, longest = 200): string {
  const line = text.replace(/[\r\n\u2028\u2029]+/g, " ");
  return `"${shorten(line, longest)}"`;
}

/** `["add", "to", "cart"]` for `addToCart`, `add_to_cart` and "Add to cart". */
export function wordsIn(text: string): string[] {
  return text.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ").toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}
