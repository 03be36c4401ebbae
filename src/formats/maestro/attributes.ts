/** The texts and ids of an element that a selector is compared with. */
import type { Screen, ScreenNode } from "../../core/screen.ts";
import { tidy } from "../../screen/text.ts";

export interface Reading {
  texts(node: ScreenNode): string[];
  ids(node: ScreenNode): string[];
}

const present = (...values: (string | undefined)[]) => values.filter((it): it is string => !!it);

const NATIVE: Reading = {
  texts: (
    { text, hint, label, native },
  ) => [text, ...present(hint, label, native?.value, native?.error)],
  ids: ({ id }) => present(id),
};

/** A page as Maestro reads it: one text and one id for each element. */
const PAGE: Reading = {
  texts(node) {
    const { type, text, hint, label, native } = node;
    if (type !== "input" && type !== "textarea") return ownTexts(node);
    return [text || native?.value || hint || (label === native?.name ? label : "")];
  },
  ids: ({ id, native }) => present(native?.maestroId ?? id),
};

/** A page as a person reads it: the words of an element's children count, and so does its label. */
const WHOLE_PAGE: Reading = {
  texts({ role, text, hint, label, native }) {
    // A value takes the place of the placeholder and the `aria-label`, and not of a `<label>`.
    if (role === "textfield" && text !== "") {
      return present(text, label === native?.name ? "" : label);
    }
    // Tidied, it has no soft hyphens.
    return present(text, tidy(text), hint, label);
  },
  ids: (
    node,
  ) => [...PAGE.ids(node), ...present(node.native?.["data-testid"], node.native?.["data-test-id"])],
};

/** A later one counts only if the one before finds nothing, so it never changes Maestro's choice. */
export function readingsOf({ platform }: Screen): Reading[] {
  return platform === "chromium" ? [PAGE, WHOLE_PAGE] : [NATIVE];
}

/** Without the words of its children: trimmed, and as the page has it. */
function ownTexts({ type, text, children, native }: ScreenNode): string[] {
  const { ownText, maestroText } = native ?? {};
  // A closed `<details>` and a `<canvas>` hold words that are not drawn.
  const isDrawn = type !== "select" && ownText?.split(" ").every((word) => text.includes(word));
  if (!isDrawn) return [children.length === 0 || type === "select" ? text : ""];
  return present(maestroText?.replace(/[ \t\n\r]+/g, " ").trim(), ownText, maestroText);
}

/** What `copyTextFrom` takes. */
export function copiedText({ platform }: Screen, node: ScreenNode): string {
  const own = platform === "chromium" && node.role !== "textfield" && node.children.length > 0;
  return (own && ownTexts(node)[0]) || node.text || node.hint || node.label;
}
