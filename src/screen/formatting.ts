/** Whether a field holds what was typed. A field may format a value, and may not change it. */
import { inAnyCase, normalize } from "./text.ts";

const MASK = /[•●∙*]/;
const DIGIT = /\p{Nd}/gu;

/** Unicode keeps the digits of each script in runs of ten, from 0. */
function asciiDigit(digit: string): string {
  let value = 0;
  const code = digit.codePointAt(0)!;
  while (/\p{Nd}/u.test(String.fromCodePoint(code - value - 1))) value++;
  return String(value % 10);
}

/** Without letter case, typographic marks, and the blanks of an input mask that are not yet filled. */
function plain(text: string): string {
  return normalize(text.normalize("NFKC")).replace(DIGIT, asciiDigit)
    .replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/[–—−‑]/g, "-")
    .replaceAll("٫", ".").replaceAll("٬", ",").replace(/(?<=[\d\s()/.:-])_[_\s()/.:-]*$/, "");
}

/** The values that a written number can have: `1.234` is two, by the decimal mark. */
function readingsOf(number: string): string[] {
  return [".", ","].flatMap((mark) => {
    const [whole, fraction = "", ...more] = number.split(mark);
    const isGrouped = /^\d*$|^[1-9]\d{0,2}([ ,.']\d{2,3})*[ ,.']\d{3}$/.test(whole);
    if (more.length > 0 || !isGrouped || /\D/.test(fraction)) return [];
    return `${whole.replace(/\D/g, "").replace(/^0+/, "")}.${fraction.replace(/0+$/, "")}`;
  });
}

/** One number, with any currency or unit around it. */
const AMOUNT = /^(\D*?)((?:\d[\d ,.']*)?[.,]?\d|(?<!\p{L})[.,]\d+)[.,]?(\D*)$/u;

function amountIn(text: string) {
  const [, before, number, after] = AMOUNT.exec(text) ?? [];
  if (number === undefined) return;
  const isNegative = /-/.test(before) || /^\s*-$/.test(after) || /^\(.*\)$/.test(text);
  return { number, isNegative, unit: (before + after).replace(/[\s()+-]/g, "") };
}

/** Undefined unless `typed` is an amount and `held` reads as one. */
function isSameAmount(typed: string, held: string): boolean | undefined {
  const [given, shown] = [amountIn(typed), amountIn(held)];
  if (!given || !shown || !/^\p{Sc}?%?$/u.test(given.unit) || given.number.includes(" ")) return;
  // Someone who types one mark means the decimal one.
  const meant = /^\d*[.,]\d+$/.test(given.number)
    ? readingsOf(`0${given.number.replace(",", ".")}`).slice(0, 1)
    : readingsOf(given.number);
  const values = readingsOf(shown.number);
  if (meant.length === 0 || values.length === 0) return;
  const zerosOf = (number: string) => /^0*(?=\d)/.exec(number)![0].length;
  // A code such as 0042 is another code without its zeros.
  const keepsZeros = /^\D/.test(given.number) || /^\D/.test(shown.number) ||
    zerosOf(shown.number) >= zerosOf(given.number);
  return given.isNegative === shown.isNegative && keepsZeros && shown.unit.includes(given.unit) &&
    meant.some((value) => values.includes(value));
}

/** A phone field puts the country's code in front, and drops a national number's 0, or Russia's 8. */
function isSamePhone(typed: string, held: string): boolean {
  if (!/^[\d ().-]{6,}$/.test(typed) || !/^\+[\d ().-]+$/.test(held)) return false;
  const prefix = held.startsWith("+7") ? /^8(?=\d{10}$)/ : /^0+/;
  const [national, whole] = [typed.replace(/\D/g, "").replace(prefix, ""), held.replace(/\D/g, "")];
  return whole.endsWith(national) && whole.length - national.length <= 4;
}

/** A field may show a number with no country code once it has been left. */
export function isNationalForm(typed: string, held: string): boolean {
  return isSamePhone(plain(held), plain(typed));
}

const DIGITS_OF_A_DATE = 8;

/**
 * In a date, a time or an IP address each part is a value, which may gain zeros in front and may not
 * give a digit to its neighbour. Undefined unless both texts have as many such parts.
 */
function hasSameParts(typed: string, held: string): boolean | undefined {
  const [given, shown] = [typed, held].map((text) =>
    /^\d+(([./:-]| \/ )\d+)+$/.test(text) ? text.split(/\D+/) : []
  );
  // A longer number with dashes is a phone's or a card's, whose groups mean nothing.
  const isGrouped = `${typed}${held}`.includes("-") && given.join("").length > DIGITS_OF_A_DATE;
  // The parts of an IP address have no fixed length, so it cannot do without its points.
  if (/^\d{1,3}(\.\d{1,3}){3}$/.test(typed) && shown.length === 0) return false;
  if (given.length === 0 || given.length !== shown.length || isGrouped) return;
  return given.every((part, at) => part.padStart(shown[at].length, "0") === shown[at]);
}

const SEPARATOR = /[ ()/.:-]/;
const DOUBLED = /\d([/.:-])\1+\d/;

/**
 * The same characters in order. Separators may be added. One that was typed may go or change only
 * beside a digit of a code, a date or a phone number. A mask stands for any one character.
 */
function isSameText(typed: string, held: string): boolean {
  // A space that autocorrect puts after a point breaks an address.
  if (/^\S*\p{L}\S*$/u.test(typed) && /[.@] | [.@]/.test(held)) return false;
  if (/^\S+@\S+\.\S+$/.test(typed) && held.length !== typed.length) return false;
  // A mask that adds its own separator has kept the typed one too.
  if (DOUBLED.test(held) && !DOUBLED.test(typed)) return false;
  const isCode = (typed.match(DIGIT)?.length ?? 0) >= 4 && !typed.includes("@");
  const kept = isCode
    ? typed.replace(/(?<=\d)[ ()/-]+|(?<=.)[ ()/-]+(?=\d)|^\((?=\d)/g, "")
      .replace(/(?<=\d)[.:](?=\d+[.:]\d)|(?<=\d[.:]\d+)[.:](?=\d)/g, "")
    : typed;
  const wanted = [...kept];
  let at = 0;
  for (const character of held) {
    if (character === wanted[at] || (MASK.test(character) && at < wanted.length)) at++;
    else if (!SEPARATOR.test(character) && !(at === 0 && /[\p{Sc}#@+]/u.test(character))) {
      return false;
    } else if (at === 0 && character === "-") return false;
  }
  return at === wanted.length;
}

/** What a script prints for a value that it has lost. It is no unit. */
const NO_VALUE = /nan|undefined|null|infinity/;
/** A field that adds its own currency sign has kept the typed one too. */
const DOUBLED_CURRENCY = /(\p{Sc}) ?\1/u;

/** `1,250` may mean 1250 or 1.25, so it cannot be told whether `1.250` or `1,250.00` is the same. */
function isAmbiguous(typed: string, held: string): boolean {
  const [, whole, rest] = /^([1-9]\d{0,2})[.,](\d{3})$/.exec(typed) ?? [];
  const number = amountIn(held)?.number ?? typed;
  return number !== typed && new RegExp(`^${whole}[.,]${rest}([.,]0+)?$`).test(number);
}

/** `25` held as `25,000` may have gained three decimals, or be a thousand times as much. */
function mayGainThousands(typed: string, held: string): boolean {
  const { number = "", unit = "" } = amountIn(held) ?? {};
  const [, whole, mark, rest] = /^([1-9]\d{0,2})([.,])(\d\d0)$/.exec(number) ?? [];
  // A weight, a volume or a rate often has three decimals.
  if (!mark || typed.includes(mark) || /[\p{L}%‰]/u.test(unit)) return false;
  return typed.replace(/\D/g, "") !== whole + rest && isSameAmount(typed, held) === true;
}

type Comparison = "same" | "unsure" | "changed";

/** The Turkish capital of `i` suits a name, and breaks an IBAN or an email address. */
function isInCapitals(typed: string, held: string): boolean {
  const breaksCode = held.split(" ").some((word) => word.includes("İ") && /[\d@]/.test(word));
  return !breaksCode && inAnyCase(typed)(held);
}

/** A month or an hour gains its zero: `930` becomes `09:30`. */
function isPadded(typed: string, held: string): boolean {
  return /^0\d([/:]| \/ )\d\d$/.test(held) && held.replace(/\D+/, "") === `0${typed}`;
}

/** A field for a website completes a host's name to an address. */
function gainsScheme(typed: string, held: string): boolean {
  return /^[^\s/:@]+\.\p{L}{2,}(\/\S*)?$/u.test(typed) &&
    held.replace(/^https?:\/\//, "") === typed;
}

/** A phone field may show the plus of a number outside itself. */
function losesPlus(typed: string, held: string): boolean {
  return /^\+\d{7,}$/.test(typed) && typed === `+${held}`;
}

/** A till's field puts a decimal mark into digits: `1000` becomes `10.00`. */
function isShiftedByTill(typed: string, held: string): boolean {
  const { number = "", isNegative } = amountIn(held) ?? {};
  return /^\d+$/.test(typed) && !isNegative && /[.,]/.test(number) &&
    number.replace(/\D/g, "").replace(/^0+/, "") === typed.replace(/^0+/, "");
}

/** Groups of digits that begin a phone number or a code read as an amount too. */
function beginsCode(typed: string, held: string): boolean {
  return /^\d+$/.test(typed) && !/[.,]/.test(amountIn(held)!.number) && isSameText(typed, held);
}

type Rule = [applies: (typed: string, held: string) => boolean, result: Comparison];

const gains = (pattern: RegExp) => (typed: string, held: string) =>
  pattern.test(held) && !pattern.test(typed);

/** In each list, the first rule that applies decides. */
const FOR_ANY_TEXT: Rule[] = [
  [(typed, held) => typed === held, "same"],
  [isPadded, "same"],
  [isSamePhone, "same"],
  [gainsScheme, "same"],
  [gains(NO_VALUE), "changed"],
  [gains(DOUBLED_CURRENCY), "changed"],
  [isAmbiguous, "unsure"],
  [mayGainThousands, "unsure"],
  [losesPlus, "unsure"],
  [(typed, held) => isSameAmount(typed, held) === true, "same"],
];
const FOR_ANOTHER_AMOUNT: Rule[] = [[isShiftedByTill, "unsure"], [beginsCode, "same"]];
const FOR_NO_AMOUNT: Rule[] = [
  // A second mark in a decimal number is no separator: it leaves no number at all.
  [(typed, held) => /^\d+[.,]\d+$/.test(typed) && /^[\d.,]+$/.test(held), "changed"],
  [(typed, held) => hasSameParts(typed, held) ?? isSameText(typed, held), "same"],
];

/** `unsure` is for what a field does by design, and a broken one does too. */
export function compareTyped(typed: string, held: string): Comparison {
  if (isInCapitals(typed, held)) return "same";
  const [given, shown] = [plain(typed), plain(held)];
  const decide = (rules: Rule[]) => rules.find(([applies]) => applies(given, shown))?.[1];
  return decide(FOR_ANY_TEXT) ??
    decide(isSameAmount(given, shown) === undefined ? FOR_NO_AMOUNT : FOR_ANOTHER_AMOUNT) ??
    "changed";
}

/** A card's field hides all but the last digits once it has lost the focus. */
export function isMasked(typed: string, held: string): boolean {
  return MASK.test(held) && typed.replace(/\D/g, "").endsWith(held.replace(/\D/g, ""));
}
