/** A select's open list is drawn outside the page, so its options are given places of their own. */
/** @import { Box, PageNode } from "./shapes.js" */

const ROW_HEIGHT = 28;

/**
 * `native.pick` is the option's place among those that the arrow keys stop at.
 * @param {Element} element @param {Box} box @param {Box} view @returns {PageNode[]}
 */
export function pickerNodes(element, box, view) {
  if (!(element instanceof HTMLSelectElement) || !CSS.supports("selector(:open)")) return [];
  if (!element.matches(":open")) return [];
  const options = [...element.options].filter((it) => getComputedStyle(it).display !== "none");
  const height = Math.min(ROW_HEIGHT, (view.bottom - view.top) / options.length);
  const start = Math.max(view.top, Math.min(box.bottom, view.bottom - height * options.length));
  let stops = 0;
  return options.map((option, row) => {
    const top = start + row * height;
    const enabled = !option.matches(":disabled");
    const pick = enabled ? String(stops++) : undefined;
    return {
      type: "option",
      role: "item",
      text: option.label,
      bounds: { left: box.left, right: box.right, top, bottom: top + height },
      clip: view,
      hit: { x: (box.left + box.right) / 2, y: top + height / 2 },
      clickable: true,
      selected: option.selected,
      enabled,
      native: { ownText: option.label, interactive: "true", pick },
    };
  });
}
