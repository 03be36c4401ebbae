/**
 * Whether typed text arrived. A flow cannot say that a field formats, masks or shortens what it
 * is given, as real ones do, so only what looks like lost or misdirected keys counts as a fault.
 */
import type { Screen } from "../../core/screen.ts";
import { follow } from "../../engine/locate.ts";
import { type Field, isField } from "../../engine/typing.ts";
import { normalize } from "../../screen/text.ts";
import { visibleNodes } from "../../screen/tree.ts";

export type Arrival =
  | { kind: "arrived" }
  /** `doubtful`: the field may have meant it so. */
  | { kind: "doubtful" | "lost"; value: string; masked: boolean };

const MASKS = /[•●∙*]/;

/** Without letter case and the separators that a formatting field adds and drops. */
function bare(text: string): string {
  return normalize(text).replace(/[\s()/.,:+_–—-]/g, "").replace(/[‘’]/g, "'").replace(
    /[“”]/g,
    '"',
  );
}

/** In order, though not side by side. A mask stands for any character. */
function contains(value: string, part: string): boolean {
  const wanted = [...part];
  let at = 0;
  for (const character of value) if (character === wanted[at] || MASKS.test(character)) at++;
  return at >= wanted.length;
}

export function tookText(before: string, now: string, text: string): boolean {
  if (now === before) return false;
  const [had, has, typed] = [before, now, text].map(bare);
  if (/^[•●∙*]+$/.test(now)) {
    return [text.length, [...text].length, typed.length]
      .some((length) => now.length === length || now.length === before.length + length);
  }
  if (!contains(has, typed)) return false;
  // What it showed before may have been a hint, a selection or a mask, which the text replaced.
  const plain = (value: string) => value.replace(/[^\p{L}\p{N}]/gu, "");
  return has.length >= had.length + typed.length || !contains(has, had) ||
    plain(has) === plain(typed);
}

/** A longest length, or a field for digits only. */
function tookPart(before: string, now: string, text: string): boolean {
  const [had, has, typed] = [before, now, text].map(bare);
  const added = has.startsWith(had) ? has.slice(had.length) : has;
  return added !== "" && (typed.startsWith(added) || added === typed.replace(/\D/g, ""));
}

function wordsBesideFields(screen: Screen): string {
  return visibleNodes(screen).filter((node) => !isField(node)).map((node) => node.text).join("\n");
}

export function judgeArrival(field: Field, screen: Screen, text: string): Arrival {
  const now = follow(field, screen);
  // A code field may leave the screen by itself at its last digit.
  if (!now || tookText(field.node.text, now.text, text)) return { kind: "arrived" };
  const changed = field.screen.nodes.filter(isField).flatMap((node) => {
    const later = follow({ screen: field.screen, node }, screen);
    return later && later.text !== node.text ? [later] : [];
  });
  // One box for each digit, with the focus moving on.
  const spread = changed[0] === now && changed.length > 1;
  if (spread && tookText("", changed.map((it) => it.text).join(""), text)) {
    return { kind: "arrived" };
  }

  const consumed = changed.length === 0 &&
    ((now.password && now.text === "") || now.text === text ||
      wordsBesideFields(field.screen) !== wordsBesideFields(screen));
  const doubtful = consumed || (changed.length === 1 && tookPart(field.node.text, now.text, text));
  return { kind: doubtful ? "doubtful" : "lost", value: now.text, masked: now.password };
}
