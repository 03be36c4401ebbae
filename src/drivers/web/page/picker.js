/** A select's open list is drawn outside the page, so its options are given places of their own. */
/** @import { Box, PageNode } from "./shapes.js" */
import { focusedElement } from "./flat_tree.js";
import { wasJustPressed } from "./motion.js";

const ROW_HEIGHT = 28;

/**
 * WebKit has no `:open`, so there the press that opens the list stands for it.
 * @param {HTMLSelectElement} select
 */
function isOpen(select) {
  if (CSS.supports("selector(:open)")) return select.matches(":open");
  return !select.multiple && select.size <= 1 && select === focusedElement() &&
    wasJustPressed(select);
}

/** @param {HTMLSelectElement} select */
function listedOptions(select) {
  return [...select.options].filter((it) => getComputedStyle(it).display !== "none");
}

/**
 * The option of the focused select that has this `native.pick`.
 * @param {number} pick
 */
export function optionAt(pick) {
  const select = focusedElement();
  if (!(select instanceof HTMLSelectElement)) return null;
  return listedOptions(select).filter((option) => !option.matches(":disabled"))[pick] ?? null;
}

/**
 * `native.pick` is the option's place among those that the arrow keys stop at.
 * @param {Element} element @param {Box} box @param {Box} view @returns {PageNode[]}
 */
export function pickerNodes(element, box, view) {
  if (!(element instanceof HTMLSelectElement) || !isOpen(element)) return [];
  const options = listedOptions(element);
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
      native: { ownText: option.label, interactive: "true", pick, optionValue: option.value },
    };
  });
}
