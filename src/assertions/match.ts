/** Finding what a description names, by ordered rules. The first rule that matches anything wins. */
import type { Screen, ScreenNode } from "../core/screen.ts";
import { isScroller } from "../screen/build.ts";
import { captioned } from "../screen/caption.ts";
import { isDecorated, plainNamesOf } from "../screen/plain_name.ts";
import { oneEach } from "../screen/query.ts";
import { hasId, inAnyCase, nameOf, normalize, shortId, tidy, wordsIn } from "../screen/text.ts";
import {
  closest,
  descendantsOf,
  holds,
  isControl,
  isField,
  isPageSized,
  ownerOf,
} from "../screen/tree.ts";
import { holdsClause, holdsWords, lookalikeOf } from "../screen/words.ts";
import { type Description, isRoleWord, type Kind } from "./description.ts";
import { isToast } from "./surfaces.ts";

export interface Match {
  rule: string;
  nodes: ScreenNode[];
  /** A better match may be about to show, so this one counts only on a screen at rest. */
  weak?: boolean;
}

type Rule = [name: string, find: (pool: ScreenNode[]) => ScreenNode[]];

const PARTIAL_RULES = ["clause", "substring", "paraphrase"];

/** What is typed into a field does not name it, unless nothing else has those words. */
function namesOf(node: ScreenNode): string[] {
  return [node.password ? "" : node.text, node.label, node.hint].filter(Boolean);
}

function named(screen: Screen, pool: ScreenNode[], fits: (name: string) => boolean): ScreenNode[] {
  const all = pool.filter((node) => namesOf(node).some(fits));
  const typed = all.filter((it) => isField(it) && ![it.label, it.hint].some(fits));
  // React Native gives a field's text to the box around it, as a label.
  const untyped = all.filter((it) => !typed.some((field) => holds(it, field)));
  return oneEach(screen, untyped.length > 0 ? untyped : all);
}

function rulesFor(screen: Screen, description: Description): Rule[] {
  const { whole, cores, kind, loading } = description;
  const byId = (pool: ScreenNode[]) => pool.filter((node) => hasId(node, whole));
  const ofKind = (nodes: ScreenNode[]) => [
    ...new Set(nodes.flatMap((node) => asKind(screen, node, kind) ?? [])),
  ];
  const byCore = (name: string, fits: (core: string) => (name: string) => boolean) =>
    cores.map((core): Rule => [name, (pool) => ofKind(named(screen, pool, fits(core)))]);
  return [
    ["text", (pool) => {
      // `products` is the list with that id, not the tab "Products".
      const asWritten = pool.some((node) => namesOf(node).some((name) => tidy(name) === whole));
      return asWritten || byId(pool).length === 0 ? named(screen, pool, inAnyCase(whole)) : [];
    }],
    ["id", byId],
    ...byCore("text_and_role", inAnyCase),
    ...byCore("text_and_role", (core) => (name) => isRespelt(core, name)),
    ...[whole, ...cores].map((words): Rule => ["text_and_role", (pool) => {
      const fits = (it: ScreenNode) => Object.values(plainNamesOf(it)).some(inAnyCase(words));
      const nodes = oneEach(screen, pool.filter(isDecorated).filter(fits));
      return words === whole ? nodes : ofKind(nodes);
    }]),
    ["id_words", (pool) => ofKind(pool.filter((node) => idSays(node, description)))],
    ["role", (pool) => loading ? pool.filter((node) => node.role === "progress") : []],
    ["clause", (pool) => named(screen, pool, (name) => holdsClause(name, whole))],
    ...byCore("clause", (core) => (name) => holdsClause(name, core)),
    ["substring", (pool) => named(screen, pool, (name) => holdsWords(name, whole))],
    ...byCore("paraphrase", (core) => (name) => paraphrases(core, name, kind)),
    ...cores.map((core): Rule => [
      "paraphrase",
      (pool) => ofKind(pool.filter((it) => paraphrases(core, wordsOfId(it).join(" "), kind))),
    ]),
  ];
}

/** "Login" for "Log in", and "Wifi" for "Wi-Fi". */
function isRespelt(core: string, name: string): boolean {
  const letters = (text: string) => normalize(text).replace(/(?<=\p{L})[ -](?=\p{L})/gu, "");
  return letters(core) === letters(name);
}

/** Words that leave a button's purpose as it is, unlike "Cancel" or "Add to". */
const LEAD = /^((open|use|show|view|launch|start|take|go to) )?/;
const FILLER = /^(a|an|the|my|your|new)$/;
const SECOND_FIELD = /\b(confirm|repeat|retype|re-?enter)/i;

/** "camera button" is "Use camera" or `open_camera`, but "Login button" is not "Login help". */
function paraphrases(core: string, name: string, kind?: Kind): boolean {
  if (kind === "field") {
    return holdsWords(name, core) && SECOND_FIELD.test(name) === SECOND_FIELD.test(core);
  }
  if (kind !== "button" || !/^\p{Ll}/u.test(core)) return false;
  const gist = (text: string) =>
    wordsIn(text).filter((it) => !FILLER.test(it) && !isRoleWord(it)).join(" ");
  return gist(core) !== "" && [gist(name), gist(name).replace(LEAD, "")].includes(gist(core));
}

/** `btn_login` and `loginButton` for "Login button". Every other word must be the same. */
function idSays(node: ScreenNode, { whole, cores, style, read }: Description): boolean {
  if (node.id === "" || (style === "literal" && !read)) return false;
  const words = wordsOfId(node);
  const own = words.filter((it) => !isRoleWord(it)).join("");
  const spells = (letters: string, text: string) => letters === wordsIn(text).join("");
  return spells(words.join(""), whole) ||
    own !== "" && (style === "literal" ? [whole] : cores).some((it) => spells(own, it));
}

function wordsOfId(node: ScreenNode): string[] {
  return wordsIn(shortId(node.id));
}

/**
 * "Not active" hardly shows that "Active" is there. These English words never decide a pass: they
 * turn an absence that would fail into a question.
 */
const DENIED =
  /(\b(not|no|never|cannot|without|(unable|failed) to)|n['’]t) (\w+ )?$|\b(non|un|in)-$/;

export function denies(node: ScreenNode, { whole }: Description): boolean {
  const [before, ...rest] = normalize(nameOf(node)).split(normalize(whole));
  return rest.length === 1 && DENIED.test(before);
}

/** A text with the id `error` may be what "Validation error" means, whatever it says. */
export function suspectsOf({ whole }: Description, pool: ScreenNode[]): ScreenNode[] {
  const headOf = (words: string[]) => words.findLast((it) => !isRoleWord(it));
  const head = headOf(wordsIn(whole));
  if (!head || /^\S*[_:]\S*$|^\p{Ll}\S*$/u.test(whole)) return [];
  return pool.filter((it) => it.text !== "" && !isControl(it) && headOf(wordsOfId(it)) === head);
}

/** The element of that kind which a matching node is, or is the caption of. */
export function asKind(screen: Screen, node: ScreenNode, kind?: Kind): ScreenNode | undefined {
  const owner = ownerOf(screen, node);
  const only = (fits: boolean) => fits ? node : undefined;
  switch (kind) {
    case "button":
      return only(owner.role !== "textfield" && (isControl(owner) || isIdleButton(screen, node)));
    case "field":
      return captioned(screen, node, (it) => it.role === "textfield");
    case "toggle":
      return captioned(screen, node, (it) => it.checkable);
    case "image":
      return only(node.role === "image" || node.text === "");
    case "list":
      return only(isScroller(node) || (node.text === "" && node.children.length > 0));
    case "dialog":
      return closest(node, (it) => it.role === "dialog" || /(parentPanel|dialog)$/i.test(it.id));
    case "toast":
      return only(!!closest(node, isToast));
    case "title":
      return only(!isControl(node) && (owner === node || !isIdleButton(screen, node)));
    case "text":
      return only(node.role !== "textfield");
    case "row":
      return only(node.role !== "heading" && node.role !== "textfield");
    default:
      return node;
  }
}

/** The open tab and a disabled button take no taps, and React Native's iOS buttons have no type. */
function isIdleButton(screen: Screen, node: ScreenNode): boolean {
  const button = closest(
    node,
    (it) => ["button", "link", "tab"].includes(it.role) || it.selected || !it.enabled,
  );
  // A form's root may take taps, to close the keyboard. Its heading is no button.
  const isRoot = button && button !== node && isPageSized(screen, button) &&
    descendantsOf(screen, button).some((it) => it !== node && (nameOf(it) || isControl(it)));
  return (!!button && !isRoot) ||
    (node.role === "group" && node.label !== "" && node.children.length === 0);
}

/** Each rule that matches, in order. `keep` narrows what a rule found. */
export function* matchesOf(
  screen: Screen,
  description: Description,
  pool: ScreenNode[],
  keep: (node: ScreenNode) => boolean = () => true,
): Generator<Match> {
  for (const [rule, find] of rulesFor(screen, description)) {
    const nodes = find(pool).filter(keep);
    if (nodes.length > 0) yield { rule, nodes, weak: PARTIAL_RULES.includes(rule) };
  }
}

/** For an absence: whatever any rule finds, the plural, and the same words in another spelling. */
export function possibleMatchesOf(screen: Screen, description: Description, pool: ScreenNode[]) {
  const { whole } = description;
  const alike = named(
    screen,
    pool,
    (name) => holdsWords(name, `${whole}s`) || !!lookalikeOf(name, whole),
  );
  const found = [...matchesOf(screen, description, pool)].flatMap(({ nodes }) => nodes);
  return [...new Set([...found, ...alike])];
}
