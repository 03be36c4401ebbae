/** A code that shows in several boxes, as one for signing in does. */
import type { Screen, ScreenNode } from "../core/screen.ts";
import { quote } from "./text.ts";
import { shownRole, visibleNodes } from "./tree.ts";

const withoutSeparators = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** How an outline names a box. A part that is too short to be masked by itself is masked in this form. */
export function withRole(node: ScreenNode): string {
  return `${shownRole(node)} ${quote(node.text)}`;
}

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
