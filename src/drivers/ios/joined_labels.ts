/**
 * React Native gives a view with no label those of all its children, joined. So a pattern for a row
 * that is scrolled away would match the wrapper of the whole screen, and a tap would go to its middle.
 */
import { areaOf, heightOf, holdsRect, intersect, type Rect, widthOf } from "../../core/geometry.ts";
import type { RawNode } from "../../core/screen.ts";

const SEPARATORS = [" ", ", "];

/** The labels that a view hands up to its parent: all of them, and those that are in view. */
interface Labels {
  all: string[];
  shown: string[];
}

/** Takes the children that are out of `view` out of the joined labels of `node` and all below it. */
export function narrowJoinedLabels(node: RawNode, view: Rect): Labels {
  const { label = "", role, children = [] } = node;
  const parts = children.map((child) => {
    // An empty clip is no view: it hides a wrapper of which only the margin shows.
    const inner = child.clip && areaOf(child.clip) > 0 ? child.clip : view;
    const { all, shown } = narrowJoinedLabels(child, inner);
    return { all, shown: isLeftOutOfLabel(child, node, inner) ? [] : shown };
  });
  const [all, shown] = [parts.flatMap((it) => it.all), parts.flatMap((it) => it.shown)];
  if (label === "") return { all, shown };
  const isWrapper = role === "group" || role === "scroll";
  const separator = isWrapper ? SEPARATORS.find((it) => all.join(it) === label) : undefined;
  if (separator === undefined) return { all: [label], shown: [label] };
  node.label = shown.join(separator);
  return { all: [label], shown: node.label ? [node.label] : [] };
}

/** A row or a card keeps its whole label while an edge cuts it, since a test names it by that. */
function isLeftOutOfLabel(child: RawNode, parent: RawNode, view: Rect): boolean {
  if (areaOf(child.bounds) === 0 || intersect(child.bounds, child.clip ?? view)) return false;
  const fits = heightOf(parent.bounds) <= heightOf(view) && widthOf(parent.bounds) <= widthOf(view);
  return !!parent.scrollable || !fits || !holdsRect(parent.bounds, child.bounds);
}
