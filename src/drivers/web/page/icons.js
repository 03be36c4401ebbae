/** An icon font such as Material's draws a picture from a word, which is in the text all the same. */
/** @import { PageNode, Style } from "./shapes.js" */

/** @param {Style} style */
export function firstFontOf(style) {
  return style.fontFamily.split(",")[0];
}

/** @param {string} text @param {string} font Its name, or classes that may choose it. */
export function isLigature(text, font) {
  // Ionicons is an icon font, and Lexicon is none.
  return /^[a-z][a-z_\d]*$/.test(text) && /icons|symbols|(?<![a-z])(icon|symbol)/i.test(font);
}

/**
 * Marks an icon, and notes the words beside the icons in a text. The text keeps their names, by
 * which tests tap a control that has no other.
 * @param {PageNode} node @param {Style} style
 */
export function noteIcons(node, style) {
  if (!node.text) return;
  if (node.children) {
    const words = withoutIcons(node.text, node.children);
    if (words !== node.text) node.native.textBesideIcons = words || undefined;
  } else if (!node.text.includes(" ") && isLigature(node.text, firstFontOf(style))) {
    node.native.icon = "true";
  }
}

/** @param {string} text @param {PageNode[]} parts */
function withoutIcons(text, parts) {
  const [first, last] = [parts[0], parts.at(-1)].map((it) => it?.native.icon && it.text || "");
  const rest = text.startsWith(first) ? text.slice(first.length) : text;
  const mayEndInIcon = parts.length > 1 || rest === text;
  return (mayEndInIcon && rest.endsWith(last) ? rest.slice(0, rest.length - last.length) : rest)
    .trim();
}
