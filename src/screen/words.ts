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
  /[\r\n;|•·()!?…，、：；。！？（）،؛؟।]|(?<!\d)[,:]|[,:](?!\d)|\.(?!\d)|(?<=[\p{L}\p{N}]) [-–—] /u;

/** In accounts, an amount's minus may stand apart from it or after it, or be a dash or brackets. */
function withSign(text: string): string {
  return text.replace(/(?<=^|: )\((\p{Sc}? ?\d[\d.,]*[.,]\d\d ?\p{Sc}?)\)$/u, "-$1")
    .replace(/(?<=^|: )(\p{Sc}?\d[\d.,]*[.,]\d\d)[-−]$/u, "-$1")
    .replace(/(?<=^|: )[-−–] ?(?=\p{Sc}\d|\d+[.,]\d\d)/u, "-");
}

function clausesOf(text: string): string[] {
  return withSign(text).split(SEPARATORS);
}

/** Whether `right` begins with the space or apostrophe that sets off a number's thousands. */
function joinsThousands(left: string, right: string): boolean {
  return /^[ '’]\d{3}(?!\d)/.test(right) && /(?<![\p{L}\d.,:/#])\d{1,3}$/u.test(left);
}

/** Where `part` stands in `text` without cutting a word or a number. */
function placesOf(text: string, part: string): number[] {
  const places: number[] = [];
  for (let at = part ? text.indexOf(part) : -1; at >= 0; at = text.indexOf(part, at + 1)) {
    const [before, after] = [text.slice(Math.max(0, at - 3), at), text.substr(at + part.length, 2)];
    const cutsStart = /^\p{Sc}/u.test(part) && /[A-Z](?<!US)$/.test(before) ||
      STARTS_WORD.test(part) && ENDS_WORD.test(before) ||
      /^\d/.test(part) && /\d[.,]$/.test(before) ||
      /^\p{Sc}?\d/u.test(part) && SIGN.test(before);
    const cutsEnd = ENDS_WORD.test(part) && STARTS_WORD.test(after) ||
      /\d$/.test(part) && /^[.,-]\d/.test(after);
    const end = at + part.length;
    // The number of a name ends with it: `iPhone 15 128 GB`.
    const cutsNumber = (/\p{L}/u.test(part) ? [at - 1] : [at - 1, end]).some((gap) =>
      gap > 0 && joinsThousands(text.slice(0, gap), text.slice(gap))
    );
    const cutsAddress = part.includes("@") && /\w[.+_-]$/.test(before);
    if (!cutsStart && !cutsEnd && !cutsNumber && !cutsAddress) places.push(at);
  }
  return places;
}

/** "4" is not in "40", "4.5" or "-4". Letter case counts. */
export function holdsWhole(text: string, part: string): boolean {
  return placesOf(text, part).length > 0;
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

/** As one whole line or clause: "Total" in "Total: $4.50", "More" in "More\nTab 3 of 3". */
export function holdsClause(text: string, words: string): boolean {
  const part = normalize(withSign(words));
  return part !== "" && clausesOf(text).some((clause) => normalize(clause) === part);
}

/** Without case and accents. In capitals, `ß` is `SS` and Turkish `ı` is `I`. */
function folded(text: string): string {
  return normalize(text).normalize("NFKD").replace(/(?<=[\p{sc=Latn}\p{sc=Grek}])\p{M}+/gu, "")
    .normalize("NFC").replaceAll("ß", "ss").replaceAll("ı", "i");
}

/** Looser than `holdsWords`, for what should be absent. Korean joins its endings to the word. */
export function mentions(text: string, words: string): boolean {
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

/** Also in scripts that put no spaces between words. */
export function wordCountOf(text: string): number {
  const segments = new Intl.Segmenter(undefined, { granularity: "word" }).segment(text);
  return [...segments].filter(({ isWordLike }) => isWordLike).length;
}
