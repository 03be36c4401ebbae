/** Finds a point at which a touch really reaches an element. */
import { hasArea, overlap } from "./boxes.js";
import { isControl, summarize } from "./facts.js";
import { ancestry, elementAt } from "./flat_tree.js";

const SPOTS = [
  [0.5, 0.5],
  [0.2, 0.5],
  [0.8, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.05, 0.1],
  [0.95, 0.1],
  [0.05, 0.9],
  [0.95, 0.9],
];
const LINES_TRIED = 4;

/** A link that wraps has a box on each line, and nothing in the middle of them all. */
function pointsOn(element, clip, view) {
  const boxes = [...element.getClientRects()].map((box) => overlap(box, clip))
    .filter((box) => hasArea(box)).slice(0, LINES_TRIED);
  // Whole numbers on the screen, whose origin is the viewport's.
  const between = (low, high, share, origin) =>
    origin + Math.floor(low + (high - low) * share - origin);
  return SPOTS.flatMap(([across, down]) =>
    boxes.map((box) => ({
      x: between(box.left, box.right, across, view.left),
      y: between(box.top, box.bottom, down, view.top),
    }))
  );
}

/** "yes", "no", or "nested" when another control inside the element would take the touch. */
function reaches(target, { element, node, owner }) {
  if (target === element) return "yes";
  const chain = ancestry(target);
  const depth = chain.indexOf(element);
  if (depth > 0) {
    const taken = node.type !== "label" &&
      chain.slice(0, depth).some((at) => element.contains(at) && isControl(at));
    return taken ? "nested" : "yes";
  }
  if (chain.some((at) => at.localName === "label" && at.control === element)) return "yes";
  const above = ancestry(element);
  // Text put into a slot is reported as its host.
  if (target === element.getRootNode().host) return "yes";
  if (node.native.interactive) return "no";
  const stands = above.includes(target) || chain.includes(owner) ||
    above.some((at) => at.localName === "label" && at.control === target);
  return stands ? "yes" : "no";
}

export function hitTest(entry, view) {
  let cover, nested;
  for (const point of pointsOn(entry.standIn ?? entry.element, entry.node.clip, view)) {
    const target = elementAt(point);
    const verdict = target ? reaches(target, entry) : "no";
    if (verdict === "yes") return point;
    if (verdict === "nested") nested ??= point;
    else cover ??= target;
  }
  return nested ?? { cover: summarize(cover) };
}

/** For each point, what lies over the frame there; null where nothing does. */
export function frameCovers(frame, points) {
  return points.map(elementAt).map((target) => target === frame ? null : summarize(target));
}
