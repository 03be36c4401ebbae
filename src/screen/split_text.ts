/** A code that shows in several boxes, as one for signing in does. */
import type { Screen } from "../core/screen.ts";
import { visibleNodes } from "./tree.ts";

const lettersOf = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** The texts that follow one another and together spell the code. Empty if there are none. */
export function partsShowing(screen: Screen, code: string): string[] {
  const wanted = lettersOf(code);
  const texts = visibleNodes(screen).filter((it) => it.children.length === 0)
    .map((it) => it.text).filter(lettersOf);
  for (let start = 0; start < texts.length; start++) {
    let [spelled, end] = ["", start];
    while (end < texts.length && wanted.startsWith(spelled + lettersOf(texts[end]))) {
      spelled += lettersOf(texts[end++]);
    }
    if (spelled === wanted && end - start > 1) return texts.slice(start, end);
  }
  return [];
}
