/** Finds secrets in a text, also where they are escaped, formatted or cut short. */
import { tidy } from "../screen/text.ts";

export type Span = [start: number, end: number];

/** A shorter secret counts only where it stands alone, or every "1" would. */
const SHORTEST_INSIDE_WORDS = 4;
/** This much of a secret counts wherever it stands, whoever cut off the rest. */
const FRAGMENT = 16;
/** A code of this length is found however its groups are set apart. */
const SHORTEST_CODE = 6;
/** As in a URL inside a URL, or inside JSON. */
const DECODING_DEPTH = 2;

/** A text after some rewriting, with the way back to places in the original. */
interface View {
  text: string;
  original(span: Span): Span;
}

function rewritten(view: View, pattern: RegExp, replace: (found: string) => string): View {
  const edits: { now: Span; was: Span }[] = [];
  let shift = 0;
  const text = view.text.replace(pattern, (found, at: number) => {
    const put = replace(found);
    if (put.length === found.length) return put;
    edits.push({ now: [at - shift, at - shift + put.length], was: [at, at + found.length] });
    shift += found.length - put.length;
    return put;
  });
  const sourceOf = (at: number): Span => {
    const { now, was } = edits.findLast(({ now }) => now[0] <= at) ?? { now: [0, 0], was: [0, 0] };
    return at < now[1] ? [was[0], was[1]] : [was[1] + at - now[1], was[1] + at - now[1] + 1];
  };
  return {
    text,
    original: ([start, end]) => view.original([sourceOf(start)[0], sourceOf(end - 1)[1]]),
  };
}

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
/** One character in UTF-8. */
const PERCENT = /%[0-7]\w|%[cd]\w%\w\w|%e\w(?:%\w\w){2}|%f\w(?:%\w\w){3}/gi;

function fromLatin1(escape: string): string {
  return String.fromCharCode(parseInt(escape.replace(/%u?/i, ""), 16));
}

/** No pattern has a capturing group. */
const DECODERS: [RegExp, (found: string) => string][] = [
  [PERCENT, decodeURIComponent],
  [new RegExp(`\\+|${PERCENT.source}`, "gi"), (it) => it === "+" ? " " : decodeURIComponent(it)],
  // As a form in a Latin-1 page, and JavaScript's `escape`, write them.
  [/%u[\da-f]{4}|%[\da-f]{2}/gi, fromLatin1],
  [/\+|%[\da-f]{2}/gi, (it) => it === "+" ? " " : fromLatin1(it)],
  // As JSON and regular expressions write them.
  [
    /\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|[bfnrt]|[^\w\s])/g,
    (it) => /\w/.test(it) ? JSON.parse(`"${it.replace("x", "u00")}"`) : it[1],
  ],
  // A quote inside a shell's quotes.
  [/'\\''/g, () => "'"],
  [
    /&(?:amp|lt|gt|quot|apos|#\d+|#x[\da-f]+);/g,
    (it) => ENTITIES[it.slice(1, -1)] ?? String.fromCodePoint(Number(`0${it.slice(2, -1)}`)),
  ],
];

/** The text as it stands, and with each kind of escape undone. */
function decodings(text: string): View[] {
  const views = new Map<string, View>([[text, { text, original: (span) => span }]]);
  for (let depth = 0; depth < DECODING_DEPTH; depth++) {
    for (const view of [...views.values()]) {
      for (const [pattern, decode] of DECODERS) {
        const next = rewritten(view, pattern, (found) => {
          try {
            return decode(found);
          } catch {
            return found;
          }
        });
        if (!views.has(next.text)) views.set(next.text, next);
      }
    }
  }
  return [...views.values()];
}

/** In lower case, with single spaces. */
function folded(view: View): View {
  // "İ" is the one letter that lower case makes longer.
  const { text, original } = rewritten(view, /\s{2,}|[^\S ]|İ/g, (it) => it === "İ" ? "i" : " ");
  return { text: text.toLowerCase().replaceAll("ς", "σ"), original };
}

const SEPARATORS = /[ .()/\u2010-\u2015-]+/g;
/** An ellipsis, after the escape that the cut may have split. */
const CUT = /(?:(?:%\w{0,2}){1,4}|\\\w{0,4}|&#?\w{0,6})?(?:…|\.{3})/g;

class Needles {
  #fragments = new Set<string>();

  constructor(readonly all: string[]) {
    for (const needle of all) {
      for (let at = 0; at + FRAGMENT <= needle.length; at++) {
        this.#fragments.add(needle.slice(at, at + FRAGMENT));
      }
    }
  }

  spansIn({ text, original }: View): Span[] {
    const spans = this.all.filter(({ length }) => length < FRAGMENT)
      .flatMap((needle) => wholeIn(text, needle));
    for (let at = 0; this.#fragments.size > 0 && at + FRAGMENT <= text.length; at++) {
      if (this.#fragments.has(text.slice(at, at + FRAGMENT))) spans.push([at, at + FRAGMENT]);
    }
    for (const { 0: mark, index } of text.matchAll(CUT)) {
      const end = index + mark.search(/[….]/);
      spans.push(...this.#startsBefore(text, index, end), ...this.#startsBefore(text, end, end));
    }
    return merged(spans).map(original);
  }

  #startsBefore(text: string, cut: number, end: number): Span[] {
    for (let length = Math.min(cut, FRAGMENT); length >= SHORTEST_INSIDE_WORDS; length--) {
      const start = text.slice(cut - length, cut);
      if (this.all.some((needle) => needle.startsWith(start))) return [[cut - length, end]];
    }
    return [];
  }
}

function wholeIn(text: string, needle: string): Span[] {
  const spans: Span[] = [];
  for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + 1)) {
    const end = at + needle.length;
    const inWord = /[\p{L}\p{N}]/u.test(text.charAt(at - 1) + text.charAt(end));
    if (!inWord || needle.length >= SHORTEST_INSIDE_WORDS) spans.push([at, end]);
  }
  return spans;
}

/** In order, with those that overlap as one. */
function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else result.push([start, end]);
  }
  return result;
}

function formsOf(secret: string): string[] {
  const lines = secret.split(/[\r\n]+/).filter((it) => it.trim().length >= SHORTEST_INSIDE_WORDS);
  // A PIN is often shown a digit at a time.
  const spaced = /^\d{4,}$/.test(secret) ? [[...secret].join(" ")] : [];
  // A script that cannot parse it quotes its first word.
  const word = /^\w{4,}(?=\W)/.exec(secret)?.map((it) => `'${it}'`) ?? [];
  return [secret, secret.toWellFormed(), tidy(secret), ...lines, ...spaced, ...word]
    .map((text) => folded({ text: text.trim(), original: (span) => span }).text);
}

/** Makes the search for some secrets. It gives their places in a text, in order. */
export function searchFor(secrets: string[]): (text: string) => Span[] {
  const forms = [...new Set(secrets.flatMap(formsOf))].filter(Boolean);
  const plain = new Needles(forms);
  const codes = new Needles(
    forms.map((form) => form.replace(SEPARATORS, ""))
      .filter((code) => code.length >= SHORTEST_CODE && /\d/.test(code)),
  );
  return (text) =>
    merged(
      decodings(text).map(folded).flatMap((view) => [
        ...plain.spansIn(view),
        ...codes.all.length > 0 ? codes.spansIn(rewritten(view, SEPARATORS, () => "")) : [],
      ]),
    );
}
