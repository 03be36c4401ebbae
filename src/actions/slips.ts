/** An absence that holds only because the test does not say what its author meant. */
import { compilePattern } from "../core/pattern.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { hasId, normalize, quote } from "../screen/text.ts";
import { describe, holds, visibleNodes } from "../screen/tree.ts";
import { lookalikeOf } from "../screen/words.ts";
import type { ActionContext } from "./context.ts";
import { type Sought, textsOf } from "./doubts.ts";

interface Slip {
  /** Whether the author may have meant this element. */
  meant(node: ScreenNode): boolean;
  warning(element: string): string;
}

/** `error_banner`, `error-banner` or `errorBanner`. An empty box may well have the id `error`. */
const LIKE_AN_ID = /^\S*(\w[_-]\w|[a-z][A-Z])\S*$/;

function* slipsIn(
  screen: Screen,
  { words, literalReading, label, boxed }: Sought,
): Generator<Slip> {
  if (literalReading) {
    yield {
      meant: (node) => textsOf(node).some(literalReading),
      warning: (it) => `the pattern misses ${it}: write .* for any text, and \\ before $ + ? ( [`,
    };
  } else if (words?.includes(".*")) {
    const source = normalize(words).split(".*").map(RegExp.escape).join(".*");
    const pattern = compilePattern(`^${source}$`);
    yield {
      meant: (node) => textsOf(node).some((text) => text !== "" && pattern.test(normalize(text))),
      warning: (it) =>
        `${quote(words)} is sought as a text and not as a pattern, so it misses ${it}`,
    };
  }
  if (words && LIKE_AN_ID.test(words)) {
    yield {
      meant: (node) => hasId(node, words),
      warning: (it) => `${quote(words)} is sought as a text, and is the id of ${it}`,
    };
  }
  if (label) {
    yield {
      meant: ({ text }) => normalize(text) === normalize(label),
      warning: (it) => `${quote(label)} is sought as a label, and is the text of ${it}`,
    };
  }
  if (boxed) {
    const boxes = boxed.boxesOn(screen);
    yield {
      meant: (node) =>
        boxes.some((box) => box !== node && holds(box, node)) &&
        textsOf(node).some((text) => lookalikeOf(text, boxed.words) === "whole"),
      warning: (it) => `the text is sought on the element itself, and shows inside it as ${it}`,
    };
  }
}

export function warnOfSlip({ report }: ActionContext, screen: Screen, sought: Sought): void {
  for (const { meant, warning } of slipsIn(screen, sought)) {
    const node = visibleNodes(screen).find(meant);
    if (node) report.warnings.push(warning(describe(screen, node)));
  }
}
