/** Java's named sets of characters, in the syntax of JavaScript's `v` flag. */

const SPACE = "\\t-\\r ";
const HORIZONTAL = " \\t\\xa0\\u1680\\u180e\\u2000-\\u200a\\u202f\\u205f\\u3000";
export const VERTICAL = "\\n-\\r\\x85\\u2028\\u2029";
const PUNCTUATION = "\\x21-\\x2f\\x3a-\\x40\\x5b-\\x60\\x7b-\\x7e";

/** By the letter after the backslash. */
export const SHORTHANDS = new Map(Object.entries({
  d: "\\d",
  D: "\\D",
  w: "\\w",
  W: "\\W",
  s: `[${SPACE}]`,
  S: `[^${SPACE}]`,
  h: `[${HORIZONTAL}]`,
  H: `[^${HORIZONTAL}]`,
  v: `[${VERTICAL}]`,
  V: `[^${VERTICAL}]`,
}));

const NAMED = new Map(Object.entries({
  Lower: "a-z",
  Upper: "A-Z",
  Alpha: "a-zA-Z",
  Digit: "0-9",
  Alnum: "a-zA-Z0-9",
  XDigit: "0-9a-fA-F",
  Punct: PUNCTUATION,
  Graph: "\\x21-\\x7e",
  Print: "\\x20-\\x7e",
  Blank: " \\t",
  Space: SPACE,
  Cntrl: "\\x00-\\x1f\\x7f",
  ASCII: "\\x00-\\x7f",
  IsDigit: "\\p{Nd}",
  IsWhiteSpace: "\\p{White_Space}",
  javaLowerCase: "\\p{Lowercase}",
  javaUpperCase: "\\p{Uppercase}",
  javaLetter: "\\p{L}",
  javaDigit: "\\p{Nd}",
  javaLetterOrDigit: "\\p{L}\\p{Nd}",
}));

/** What `\p{name}` stands for between brackets. Undefined where JavaScript has no such set. */
export function propertySet(name: string): string | undefined {
  const bare = name.replace(/^(Is|(script|sc|general_category|gc)=)/, "");
  if (!/^\w+$/.test(bare)) return;
  const script = bare[0].toUpperCase() + bare.slice(1).toLowerCase();
  return NAMED.get(name) ?? [`\\p{${bare}}`, `\\p{Script=${script}}`].find(isKnown);
}

function isKnown(source: string): boolean {
  try {
    return Boolean(new RegExp(source, "v"));
  } catch {
    return false;
  }
}
