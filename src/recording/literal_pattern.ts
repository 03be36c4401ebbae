/**
 * A pattern that matches just this text, and that a person can still read, unlike that of
 * `RegExp.escape`. It holds no `${`, since both signs are escaped.
 */
export function literalPattern(text: string): string {
  return text.replace(/[\\^$.|?*+()[\]{}]/g, "\\$&");
}
