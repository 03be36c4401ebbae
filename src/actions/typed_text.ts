/** What one read of the screen shows of the text that was typed. */
import type { Screen, ScreenNode } from "../core/screen.ts";
import { sameScreen } from "../screen/change.ts";
import { compareTyped } from "../screen/formatting.ts";
import { follow } from "../screen/identity.ts";
import { digitless, normalize } from "../screen/text.ts";
import { isField, visibleNodes, whyUnproven } from "../screen/tree.ts";
import { lookalikeOf } from "../screen/words.ts";
import type { Focus } from "./focus.ts";

export interface Typed extends Focus {
  screen: Screen;
  text: string;
  secret: boolean;
  /** The field was emptied first. */
  cleared: boolean;
}

/** One field, before the keys and after. */
export interface FieldChange {
  was: ScreenNode;
  now: ScreenNode;
}

export interface Reading {
  /**
   * - `moved_on`: the field has left the screen, as a code field does at its last digit.
   * - `cut`: it holds as much as it declares that it takes.
   * - `spread`: it shows beside the field, in the next box of a phone number or as a tag.
   * - `unsure`: the app may have meant it so.
   * - `hidden`: the tree does not show what it holds.
   */
  outcome: "arrived" | "moved_on" | "cut" | "spread" | "unsure" | "hidden" | "lost";
  field?: FieldChange;
  /** The field that has taken the rest of the text. */
  next?: ScreenNode;
}

export function textBefore({ cleared }: Typed, field: ScreenNode | undefined): string {
  return cleared ? "" : field?.text ?? "";
}

export function readingOf(typed: Typed, screen: Screen): Reading {
  const { screen: before, node, text } = typed;
  const changeOf = (was: ScreenNode): FieldChange[] => {
    const now = follow({ screen: before, node: was }, screen);
    return now ? [{ was, now }] : [];
  };
  const fields = before.nodes.filter(isField).flatMap(changeOf);
  const changed = fields.filter(({ was, now }) => now.text !== was.text);
  const focused = fields.find(({ now }) => now.focused);
  const field = node ? changeOf(node)[0] : changed[0] ?? focused;
  if (!field && node) return { outcome: whyUnproven(screen) ? "hidden" : "moved_on" };
  if (!field) return { outcome: wentNowhere(before, screen) ? "lost" : "hidden" };

  const own = outcomeIn(typed, field);
  if (own === "arrived") return { outcome: own, field };
  const others = changed.filter(({ was }) => was !== field.was);
  if (others.length > 0) {
    const now = { ...field.now, text: changed.map(({ now }) => now.text).join("") };
    const boxes = { was: field.was, now };
    if (changed[0].was === field.was && outcomeIn(typed, boxes) === "arrived") {
      const outcome = outcomeOfSplit(changed.map(({ now }) => now));
      return outcome === "arrived"
        ? { outcome, field: boxes }
        : { outcome, field, next: others[0].was };
    }
    const focusMoved = !typed.chosen && changed.length === 1 && changed[0] === focused;
    if (focusMoved && outcomeIn(typed, focused) === "arrived") {
      return { outcome: "arrived", field: focused };
    }
    return { outcome: own === "hidden" ? "lost" : own, field };
  }
  // A field for tags or messages takes the text out again, and one that selects all replaces it.
  const consumed = own === "lost" && changed.length === 0 && text !== "" &&
    (field.now.text === text || textBesideFields(before) !== textBesideFields(screen));
  if (!consumed) return { outcome: own, field };
  return { outcome: becameTags(typed, screen) ? "spread" : "unsure", field };
}

function becameTags({ screen: before, text }: Typed, screen: Screen): boolean {
  const countOf = (within: Screen, tag: string) =>
    visibleNodes(within).filter((it) => !isField(it) && lookalikeOf(it.text, tag) === "whole")
      .length;
  const tags = text.split(/[,;]/).filter((tag) => tag.trim() !== "");
  return tags.length > 0 && tags.every((tag) => countOf(screen, tag) > countOf(before, tag));
}

/** All of the text is in these fields. That is by design for the boxes of a code or a card number. */
function outcomeOfSplit(parts: ScreenNode[]): Reading["outcome"] {
  const [first] = parts;
  const inOneRow = parts.every(({ bounds }) =>
    bounds.top < first.bounds.bottom && bounds.bottom > first.bounds.top
  );
  const areEven = parts.every(({ text }) => text.length === first.text.length);
  const areFull = parts.every(({ text, maxLength }) => text.length === maxLength);
  if (areFull || (areEven && (inOneRow || first.text.length === 1))) return "arrived";
  return inOneRow ? "spread" : "unsure";
}

function outcomeIn(typed: Typed, { was, now }: FieldChange): Reading["outcome"] {
  const { text } = typed;
  const [had, has] = [textBefore(typed, was), now.text];
  if (now.password) return outcomeInPassword(text, had, { was, now });
  if (text === "") {
    return has === "" || (was.hint === "" && isNewHint(has, was.text)) ? "arrived" : "lost";
  }
  if (isInserted(has, text, had)) return "arrived";
  // Where a tree shows a hint as content, a text that equals the hint reads as none.
  if (has === "" && now.hint !== "" && normalize(now.hint) === normalize(had + text)) {
    return "hidden";
  }
  if (has === had) return "lost";
  // What it showed before may have been a placeholder or a selection, which the text replaced.
  const comparisons = [had + text, text].map((meant) => compareTyped(meant, has));
  if (comparisons.includes("same")) return "arrived";
  if (has.length === now.maxLength && (had + text).startsWith(has)) return "cut";
  return comparisons.includes("unsure") ? "unsure" : "lost";
}

/** The text stands whole in the value, wherever the caret was, and the rest is what was there. */
function isInserted(value: string, text: string, before: string): boolean {
  for (let at = value.indexOf(text); at >= 0; at = value.indexOf(text, at + 1)) {
    if (value.slice(0, at) + value.slice(at + text.length) === before) return true;
  }
  return false;
}

/** Dots tell only a length. Those that were there before may have been a placeholder. */
function outcomeInPassword(text: string, had: string, field: FieldChange): Reading["outcome"] {
  const { length } = field.now.text;
  const lengths = [text.length, [...text].length];
  if (lengths.includes(length - had.length)) return "arrived";
  if (lengths.includes(length)) return length === had.length ? "unsure" : "arrived";
  if (length > 0) return length === field.now.maxLength ? "cut" : "lost";
  // A hint that is still drawn in the field's place proves that the field is empty.
  const [was, is] = [field.was, field.now].map(({ native, hint }) => native?.text === hint && hint);
  return is && was === is ? "lost" : "hidden";
}

/** What a cleared field shows is a hint only if it is no remnant of what the field held. */
function isNewHint(value: string, held: string): boolean {
  if (held.includes(value)) return false;
  for (let split = 0; split <= value.length; split++) {
    if (held.startsWith(value.slice(0, split)) && held.endsWith(value.slice(split))) return false;
  }
  return true;
}

export function textBesideFields(screen: Screen): string {
  return digitless(
    visibleNodes(screen).filter((it) => !isField(it)).map((it) => it.text).join("\n"),
  );
}

/** The platform tells what has the focus, nothing has it, and the keys changed nothing. */
function wentNowhere(before: Screen, screen: Screen): boolean {
  const nodes = visibleNodes(screen);
  return !screen.keyboard && nodes.some((it) => it.focusable) &&
    !nodes.some((it) => it.focused) && sameScreen(before, screen);
}
