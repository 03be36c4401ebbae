/** Finding words inside a longer text without finding another word. */
import { normalize } from "../screen/text.ts";

/** Letters of scripts that put spaces between words, and digits. */
const WORD = "[[\\p{L}\\p{N}\\p{M}]--[\\p{sc=Han}\\p{scx=Hira}\\p{scx=Kana}\\p{sc=Thai}]]";
const STARTS_WORD = new RegExp(`^${WORD}`, "v");
const ENDS_WORD = new RegExp(`${WORD}$`, "v");

/** A minus, and no hyphen between two words. */
const SIGN = /(?<![\p{L}\p{N}])[-−–]\p{Sc}?$/u;
/** Between digits a comma, a colon or a point is part of one value. */
const SEPARATORS =
  /[\r\n;|•·()!?…、：；。！？（）،؛؟।]|(?<!\d)[,，:]|[,，:](?!\d)|\.(?!\d)|(?<=[\p{L}\p{N}]) [-–—] /u;

/** In accounts, an amount's minus may stand apart from it or after it, or be a dash or brackets. */
function withSign(text: string): string {
  return text.replace(/(?<=^|: )\((\p{Sc}? ?\d[\d.,]*[.,]\d\d ?\p{Sc}?|\p{Sc}\d[\d,]*)\)$/u, "-$1")
    .replace(/(?<=^|: )(\p{Sc}?\d[\d.,]*[.,]\d\d)[-−]$/u, "-$1")
    .replace(/(?<=^|: )[-−–] ?(?=\p{Sc}\d|\d+[.,]\d\d|\d+ ?\p{Sc}$)/u, "-");
}

/** Without its spaces, the dash of a range such as `$10 - $25` or `3 – 5 days` ends no clause. */
function withClosedRange(text: string): string {
  return text.replace(/(?<=(?:^|: )\p{Sc}[\d.,]+) ([-–—]) (?=\p{Sc}\d)/u, "$1")
    .replace(
      /(?<=^|: )(\d{1,3}) ([-–—]) (\d{1,3})(?![\d/:.-])/u,
      (all, low, dash, high) => +low < +high ? low + dash + high : all,
    );
}

function clausesOf(text: string): string[] {
  return withClosedRange(withSign(text)).split(SEPARATORS);
}

/** What stands before and after a place that lies inside one word or value. */
type Join = [before: RegExp, after: RegExp];

const JOINS: Join[] = [
  [ENDS_WORD, STARTS_WORD],
  // 4.50, 12-2, 1万500
  [/\p{Nd}$/u, /^[.,，٫٬-]\p{Nd}/u],
  [/\p{Nd}[.,，٫٬万千億]$/u, /^\p{Nd}/u],
  // -$5, CA$5
  [SIGN, /^\p{Sc}?\d/u],
  [/[A-Z](?<!US)$/, /^\p{Sc}\d/u],
  // 1 250, 1'250, but not +1 555-0100
  [/(?<![\p{L}\d.,:/#])\d{1,3}[ '’]$/u, /^\d{3}(?!\d|[- ]\d{4}|-\d{3}-)/],
  [/\d$/, /^(['’]\d{3}(?!\d)|( \d{3})+([.,]\d| ?\p{Sc}))/u],
];
/** Only for a part with no letters, since `iPhone 15` ends where `iPhone 15 128 GB` goes on. */
const BEFORE_THOUSANDS: Join = [/\d$/, /^ \d{3}(?!\d)/];
const INSIDE_ADDRESS: Join = [/\w[.+_-]$/, /^[\w.+-]+@/];
/** No join looks further back. */
const REACH = 6;

/** "4" is not in "40", "4.5" or "-4". Letter case counts. */
export function holdsWhole(text: string, part: string): boolean {
  const cuts = (at: number, joins: Join[]) =>
    joins.some(([before, after]) =>
      before.test(text.slice(Math.max(0, at - REACH), at)) && after.test(text.slice(at))
    );
  const atStart = part.includes("@") ? [...JOINS, INSIDE_ADDRESS] : JOINS;
  const atEnd = /\p{L}/u.test(part) ? JOINS : [...JOINS, BEFORE_THOUSANDS];
  for (let at = part ? text.indexOf(part) : -1; at >= 0; at = text.indexOf(part, at + 1)) {
    if (!cuts(at, atStart) && !cuts(at + part.length, atEnd)) return true;
  }
  return false;
}

/** The same, and an amount keeps its minus however that is written. */
export function holdsSigned(text: string, value: string): boolean {
  return holdsWhole(withSign(text), withSign(value)) && !gainsEnding(text, value);
}

/** `report.pdf.pdf` is another file than `report.pdf`, and `ex.co.uk` another host than `ex.co`. */
function gainsEnding(text: string, name: string): boolean {
  const rests = /\.\p{L}+$/u.test(name) ? text.split(name).slice(1) : [];
  return rests.length > 0 && rests.every((it) => /^\.\p{Ll}/u.test(it));
}

/** "$5" stands in "-$5" only after its minus. */
export function losesSign(text: string, amount: string): boolean {
  return /^\p{Sc}?\d/u.test(amount) && !holdsWhole(text, amount) &&
    text.split(amount).slice(0, -1).some((before) => SIGN.test(before));
}

/** In any case. "Active" is not in "Inactive". A part says nothing of what the whole means. */
export function holdsWords(text: string, words: string): boolean {
  return holdsWhole(normalize(text), normalize(words));
}

const CODE = [
  // A message's key or an address. `Status:paid` is a caption and its value.
  /^(?!\p{Lu}\p{L}*:)[\p{L}\d_-]+([.:@][A-Za-z][\w-]*)+$/u,
  // A template, or JSON.
  /[{}]/,
  // Markdown, and not a masked number such as `**** 4242`.
  /(?<![*\p{L}\p{N}])\*\*[^\s*]([^*]*[^\s*])?\*\*(?!\*)/u,
];

/** Such a text shows none of its words to a person, as when a translation is missing. */
export function isCode(text: string): boolean {
  return CODE.some((form) => form.test(text.trim()));
}

/** As one whole line or clause: "Total" in "Total: $4.50", "More" in "More\nTab 3 of 3". */
export function holdsClause(text: string, words: string): boolean {
  const part = normalize(withClosedRange(withSign(words)));
  const clauses = isCode(text) ? [text] : clausesOf(text);
  return part !== "" && clauses.some((clause) => normalize(clause) === part);
}

/** In these scripts a word is often written without its marks. */
const OPTIONAL_MARKS = /(?<=[\p{sc=Latn}\p{sc=Grek}\p{sc=Arab}\p{sc=Hebr}])[\p{M}\u0640]+/gu;
/** Letters that people write in place of one another, though Unicode keeps them apart. */
const PLAIN_LETTERS: Record<string, string> = {
  "ß": "ss",
  "ı": "i",
  "ł": "l",
  "đ": "d",
  "ø": "o",
  "ё": "е",
  // The Persian kaf and yeh, and the Arabic yeh without dots.
  "\u06a9": "\u0643",
  "\u06cc": "\u064a",
  "\u0649": "\u064a",
};
const VARIANT_LETTER = new RegExp(Object.keys(PLAIN_LETTERS).join("|"), "g");

/** Without case and accents. */
export function folded(text: string): string {
  return normalize(text).normalize("NFKD").replace(OPTIONAL_MARKS, "").normalize("NFC")
    .replace(VARIANT_LETTER, (letter) => PLAIN_LETTERS[letter]);
}

/** Looser than `holdsWords`, for what should be absent. Korean joins its endings to the word. */
export function mentions(text: string, words: string): boolean {
  if (text === "") return false;
  const part = folded(words);
  const apart = /\p{sc=Hangul}$/u.test(part) ? `${part} ` : part;
  return holdsWhole(folded(text).replaceAll(part, () => apart), part);
}

/**
 * Without case, accents, spaces, punctuation and emoji. A number keeps its sign and its marks, and
 * a name such as "C++" or "A+" its ending.
 */
function lettersOf(text: string): string {
  return folded(withSign(text)).replace(
    /[-−.,](?=\p{Sc}?\d)|(?<=[\p{L}\p{N}])[+#]+(?![\p{L}\p{N}])|([^\p{L}\p{N}\p{M}\p{Sc}]|\ufe0f)/gu,
    (all, mark) => mark ? "" : all,
  );
}

/** How much of `text` a person would call the same words as `words`. */
export function lookalikeOf(text: string, words: string): "whole" | "clause" | undefined {
  const wanted = lettersOf(words);
  const all = wanted && lettersOf(text);
  if (!wanted || !all.includes(wanted)) return;
  if (all === wanted) return "whole";
  return clausesOf(text).some((clause) => lettersOf(clause) === wanted) ? "clause" : undefined;
}
