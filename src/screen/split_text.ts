/** A code that shows in several boxes, as one for signing in does. */
import type { Screen, ScreenNode } from "../core/screen.ts";
import { visibleNodes } from "./tree.ts";

const withoutSeparators = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** The boxes that follow one another and together spell the code. Empty if there are none. */
export function boxesShowing(screen: Screen, code: string): ScreenNode[] {
  const wanted = withoutSeparators(code);
  const boxes = visibleNodes(screen).filter((it) =>
    it.children.length === 0 && withoutSeparators(it.text)
  );
  for (let start = 0; start < boxes.length; start++) {
    let [spelled, end] = ["", start];
    while (end < boxes.length && wanted.startsWith(spelled + withoutSeparators(boxes[end].text))) {
      spelled += withoutSeparators(boxes[end++].text);
    }
    if (spelled === wanted && end - start > 1) return boxes.slice(start, end);
  }
  return [];
}
