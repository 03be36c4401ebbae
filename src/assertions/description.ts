/** What kind of thing a description is: a text, an id, a text with a role word, or a meaning. */
import { tidy } from "../screen/text.ts";

const KIND_WORDS = {
  button: "button btn link tab chip fab",
  field: "field input textfield textbox textarea edittext",
  toggle: "switch toggle checkbox radio",
  image: "image icon logo picture photo avatar thumbnail",
  list: "list grid table feed carousel",
  row: "row item cell card tile entry option",
  title: "title heading header",
  text: "text label message caption banner badge",
  dialog: "dialog alert popup modal sheet prompt",
  toast: "toast snackbar",
};
export type Kind = keyof typeof KIND_WORDS;

const KIND_OF = new Map(
  Object.entries(KIND_WORDS).flatMap(([kind, words]) =>
    words.split(" ").map((word) => [word, kind as Kind])
  ),
);
/** Role words of two parts, whose last part alone would be taken for another role or for none. */
const COMPOUNDS: [RegExp, Kind][] = [
  [/ (text (input )?(field|box|area|input)|input (field|box))$/, "field"],
  [/(?<=\bsearch) (bar|box)$/i, "field"],
  [/ (radio button|toggle (button|switch)|check box)$/, "toggle"],
  [/ (icon button|menu (item|button)|tab (button|item))$/, "button"],
  [/ list (item|row|entry)$/, "row"],
  [/ (toast|snackbar) message$/, "toast"],
];
/** Words for a place or a purpose, which a screen rarely shows. */
const REGION = new RegExp(
  "\\b(screen|page|view|preview|section|area|panel|container|bar|indicator|detail|price|" +
    "amount|element|content|form|menu|overlay|placeholder|shimmer|skeleton)$",
);
const PLACED = /^(the )?(first|second|third|last|top|bottom|any) .|\b(screen|detail) \p{Ll}/iu;
/** With a capital these still name a role, whereas "Gift Card" and "New Message" are texts. */
const CAPITALISED = "Button|Field|Input|Checkbox|Switch|Toggle|Tab|Icon|Dialog|Toast|Snackbar";
const LAST_WORD = new RegExp(`^(.+) (\\p{Ll}+|${CAPITALISED})$`, "u");
/** "Order number" is a caption on one screen, and on another the author's name for "A-1001". */
const VALUE = / (number|total|count|counter|name|date|time|status|value|balance|code|address)$/i;
const LOADING =
  /^(the )?((loading|progress|activity) (spinner|indicator|bar|wheel)|spinner|loader)$/i;

export interface Description {
  whole: string;
  /**
   * - `literal`: a text or an id. If it does not show, it is not there.
   * - `named`: a capitalised text and a role word. The text may still be the author's own word.
   * - `vague`: a paraphrase, a meaning or a region.
   */
  style: "literal" | "named" | "vague";
  /** What is left without the role words, the longest first. */
  cores: string[];
  kind?: Kind;
  /** It names a progress indicator, whichever one. */
  loading: boolean;
  /** It has a word for a role or a region, and so is more than a text in lower case. */
  marked: boolean;
  /** What its element holds is checked too, so the description need not be a text that shows. */
  read?: boolean;
}

export function isRoleWord(word: string): boolean {
  return KIND_OF.has(word);
}

export function readDescription(text: string): Description {
  const whole = tidy(text);
  const { core, kind } = withoutRoleWords(whole);
  const loading = LOADING.test(whole);
  const quoted = /(?:^|\s)["'“‘](.+)["'”’](?:\s|$)/.exec(whole)?.[1];
  // Other words around a quoted text, as in `"Add" button of the second row`, would be lost.
  if (quoted && core.length === quoted.length + 2) {
    return { whole, style: "literal", cores: [quoted], kind, loading, marked: false };
  }
  const region = REGION.test(whole) || (kind !== undefined && PLACED.test(whole));
  const marked = kind !== undefined || region || isRoleWord(whole);
  // "Show menu button" is the button "Show menu" sooner than the menu button "Show".
  const longest = whole.replace(/^the /i, "").replace(/ \S+$/, "");
  const cores = kind ? [...new Set([longest, core, ...withoutFiller(core, kind)])] : [];
  return { whole, style: styleOf(whole, core, kind, region), cores, kind, loading, marked };
}

function styleOf(whole: string, core: string, kind: Kind | undefined, region: boolean) {
  if (LOADING.test(whole)) return "literal";
  if (!whole.includes(" ")) {
    return isRoleWord(whole) || (region && /^\p{Ll}+$/u.test(whole)) ? "vague" : "literal";
  }
  // "iPhone storage" starts in lower case and is still a name.
  if (/^\p{Ll}+( |$)/u.test(core)) return "vague";
  // "1 item" and "Add item" are whole texts far more often than a "1" or an "Add" in a row.
  if (kind === "row" && !core.includes(" ") && / items?$/.test(whole)) return "literal";
  if (kind) return region ? "vague" : "named";
  return region ? "named" : "literal";
}

/** Only at the end: "Switch account" is a text. */
function withoutRoleWords(whole: string): { core: string; kind?: Kind } {
  const bare = whole.replace(/^the /i, "");
  const compound = COMPOUNDS.find(([words]) => words.test(bare));
  if (compound) return { core: bare.replace(compound[0], ""), kind: compound[1] };
  const [, core, last] = LAST_WORD.exec(bare) ?? [];
  const kind = KIND_OF.get(last?.toLowerCase());
  return kind ? { core, kind } : { core: whole };
}

/** "Premium Widget" of "Premium Widget product row". Never "Blue" of "Blue mug row". */
function withoutFiller(core: string, kind: Kind): string[] {
  const filler = kind === "row"
    ? / (product|result|menu|list|contact|setting|settings|cart|order)$/
    : / (nav|navigation|bottom-nav|toolbar|action)$/;
  return filler.test(core) && !/^\p{Ll}/u.test(core) ? [core.replace(filler, "")] : [];
}

/** Whether matching nothing may only mean that the author used other words than the app. */
export function mayBeParaphrase(description: Description, absence: boolean): boolean {
  const { whole, style, loading, read } = description;
  // A plural such as "Search results" may stand for a list that is full.
  if (read && (absence ? /\p{Ll}s$/u : VALUE).test(whole) && !whole.includes("_")) return true;
  // A lone "error" may be an id, which is worth looking for, or a meaning, which proves no absence.
  return style !== "literal" || (absence && !loading && /^[a-z]+$/.test(whole));
}

/** A field is nearly always found by its hint, label or id. */
export function looksUnbound({ style, kind }: Description): boolean {
  return style === "vague" && kind !== "field";
}
