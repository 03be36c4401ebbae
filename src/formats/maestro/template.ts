/** Finding the `${...}` in a text. */

export type Part = string | { expression: string };

/**
 * An expression runs to the last `}` before the next `$`, so it may hold braces but no `$`.
 * `\${x}` is the text `${x}`. No two texts stand side by side in the result, and none is empty.
 */
export function scanTemplate(text: string): Part[] {
  const [first, ...pieces] = text.split("$");
  const parts: Part[] = [];
  let [done, last] = ["", first];
  for (const piece of pieces) {
    const close = piece.startsWith("{") ? piece.lastIndexOf("}") : -1;
    if (close < 0) [done, last] = [done + last, `$${piece}`];
    else if (last.endsWith("\\")) [done, last] = [done + last.slice(0, -1), `$${piece}`];
    else {
      parts.push(done + last, { expression: piece.slice(1, close) });
      [done, last] = ["", piece.slice(close + 1)];
    }
  }
  return [...parts, done + last].filter((part) => part !== "");
}

/** The text, if it holds no expression. */
export function fixedText(parts: Part[]): string | undefined {
  return parts.every((part) => typeof part === "string") ? parts.join("") : undefined;
}
