/** A user's text in a Maestro flow, so that it stays text to `${}` and to YAML. */
import { stringify } from "yaml";
import { shellWord } from "../../core/shell.ts";
import { fixedText, scanTemplate } from "../../formats/maestro/template.ts";

export type Value = string | number | boolean | Value[] | { [key: string]: Value | undefined };

function withBackslashes(text: string): string | undefined {
  return [text, text.replaceAll("${", () => "\\${")]
    .find((it) => fixedText(scanTemplate(it)) === text);
}

function unicodeEscape(character: string): string {
  return character.split("").map((it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .join("");
}

/** A backslash escapes only a whole `${…}`, so some texts must be a script's string. */
export function literalTemplate(text: string): string {
  return withBackslashes(text) ?? `\${${JSON.stringify(text).replace(/[${}]/g, unicodeEscape)}}`;
}

/** The value of a `mauto:` step: one line where that can be escaped, else a list of words. */
export function commandValue(words: string[]): string | string[] {
  return withBackslashes(words.map(shellWord).join(" ")) ?? words.map(literalTemplate);
}

/** What a reviewer could not see, or YAML would take for a line break. */
const UNSEEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Zl}\p{Zp}]|(?! )\p{Zs}/gu;

function scalarOf(text: string, inBraces: boolean): string {
  if (text.search(UNSEEN) >= 0) return JSON.stringify(text).replace(UNSEEN, unicodeEscape);
  // Maestro reads YAML 1.1, in which `no` is a boolean.
  const style = { compat: "yaml-1.1", lineWidth: 0, blockQuote: false } as const;
  return inBraces
    ? stringify([text], { ...style, collectionStyle: "flow" }).trim().slice(2, -2)
    : stringify({ k: text }, style).slice("k: ".length, -1);
}

/** On one line, as it stands after a key. */
export function inline(value: Value, inBraces = false): string {
  if (typeof value === "string") return scalarOf(value, inBraces);
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) return `[${value.map((it) => inline(it, true)).join(", ")}]`;
  const pairs = Object.entries(value)
    .flatMap(([key, it]) => it === undefined ? [] : `${key}: ${inline(it, true)}`);
  return pairs.length > 0 ? `{ ${pairs.join(", ")} }` : "{}";
}
