/** Finding what a description names, by ordered rules. The first rule that matches anything wins. */
import { areaOf } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { isScroller } from "../screen/build.ts";
import { oneEach } from "../screen/query.ts";
import { idMatches, nameOf, normalize, shortId, tidy } from "../screen/text.ts";
import { closest, descendantsOf, isAppNode, isControl, ownerOf } from "../screen/tree.ts";
import { type Description, isRoleWord, type Kind } from "./description.ts";
import { isSystemToast, isToast } from "./surfaces.ts";
import { holdsClause, holdsWords, wordsIn } from "./words.ts";

export interface Match {
  rule: string;
  nodes: ScreenNode[];
  /** A better match may be about to show, so this one counts only on a screen at rest. */
  weak?: boolean;
}

type Rule = [name: string, find: (pool: ScreenNode[]) => ScreenNode[]];

export const PARTIAL_RULES = ["clause", "substring"];

/** What is typed into a field does not name it, unless nothing else has those words. */
function namesOf(node: ScreenNode): string[] {
  return [node.password ? "" : node.text, node.label, node.hint].filter(Boolean);
}

function named(screen: Screen, pool: ScreenNode[], fits: (name: string) => boolean): ScreenNode[] {
  const all = pool.filter((node) => namesOf(node).some(fits));
  const untyped = all.filter((it) => it.role !== "textfield" || [it.label, it.hint].some(fits));
  return oneEach(screen, untyped.length > 0 ? untyped : all);
}

function rulesFor(screen: Screen, description: Description): Rule[] {
  const { whole, cores, kind, loading } = description;
  const equal = (words: string) => (name: string) => normalize(name) === normalize(words);
  const byId = (pool: ScreenNode[]) => pool.filter((node) => idMatches(node.id, whole));
  const ofKind = (nodes: ScreenNode[]) => [
    ...new Set(nodes.flatMap((node) => asKind(screen, node, kind) ?? [])),
  ];
  const byCore = (name: string, fits: (core: string) => (name: string) => boolean) =>
    cores.map((core): Rule => [name, (pool) => ofKind(named(screen, pool, fits(core)))]);
  return [
    ["text", (pool) => {
      // `products` is the list with that id, not the tab "Products".
      const asWritten = pool.some((node) => namesOf(node).some((name) => tidy(name) === whole));
      return asWritten || byId(pool).length === 0 ? named(screen, pool, equal(whole)) : [];
    }],
    ["id", byId],
    ...byCore("text_and_role", equal),
    ["id_words", (pool) => ofKind(pool.filter((node) => idSays(node, description)))],
    ["role", (pool) => loading ? pool.filter((node) => node.role === "progress") : []],
    ["clause", (pool) => named(screen, pool, (name) => holdsClause(name, whole))],
    ...byCore("clause", (core) => (name) => holdsClause(name, core)),
    ["substring", (pool) => named(screen, pool, (name) => holdsWords(name, whole))],
    ...byCore("substring", (core) => (name) => paraphrases(core, name, kind)),
  ];
}

/** "camera button" is "Use camera", but "Login button" is not "Login help". */
function paraphrases(core: string, name: string, kind?: Kind): boolean {
  if (!holdsWords(name, core)) return false;
  return kind === "field" ||
    kind === "button" && /^\p{Ll}/u.test(core) && normalize(name).endsWith(normalize(core));
}

/** `btn_login` and `loginButton` for "Login button". Every other word must be the same. */
function idSays(node: ScreenNode, { whole, cores: [core], style }: Description): boolean {
  if (node.id === "" || style === "literal") return false;
  const words = wordsIn(shortId(node.id));
  return words.join("") === wordsIn(whole).join("") ||
    core !== undefined && words.filter((it) => !isRoleWord(it)).join("") === wordsIn(core).join("");
}

/** The element of that kind which a matching node is, or is the caption of. */
function asKind(screen: Screen, node: ScreenNode, kind?: Kind): ScreenNode | undefined {
  const owner = ownerOf(screen, node);
  const only = (fits: boolean) => fits ? node : undefined;
  switch (kind) {
    case "button":
      return only(
        owner.role !== "textfield" &&
          (isControl(owner) || ["button", "link", "tab"].includes(owner.role)),
      );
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
    case "text":
      return only(node.role !== "textfield" && !isControl(node));
    case "row":
      return only(node.role !== "heading" && node.role !== "textfield");
    default:
      return node;
  }
}

/** The control itself, the next element if that is a nameless one, or the only one in its row. */
function captioned(screen: Screen, node: ScreenNode, fits: (node: ScreenNode) => boolean) {
  const own = closest(node, fits);
  if (own) return own;
  const isNameless = (it: ScreenNode) => it.role === "textfield" || nameOf(it) === "";
  const next = screen.nodes.slice(node.index + 1).find((it) => fits(it) || nameOf(it) !== "");
  if (next && fits(next) && isNameless(next) && !isControl(node) && isBeside(node, next)) {
    return next;
  }
  const inRow = descendantsOf(screen, ownerOf(screen, node)).filter(fits);
  return inRow.length === 1 ? inRow[0] : undefined;
}

function isBeside({ bounds: caption }: ScreenNode, { bounds: control }: ScreenNode): boolean {
  return control.bottom > caption.top &&
    control.top - caption.bottom < caption.bottom - caption.top;
}

export function isOnScreen(node: ScreenNode): boolean {
  return isAppNode(node) && node.visible !== null;
}

/** Drawn, though perhaps scrolled out of view. */
export function isInTree(node: ScreenNode): boolean {
  return isSystemToast(node) || (isAppNode(node) && !node.hidden && areaOf(node.bounds) > 0);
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

/** For an absence: whatever any rule finds, and the plural too. */
export function tracesOf(screen: Screen, description: Description, pool: ScreenNode[]) {
  const plural = named(screen, pool, (name) => holdsWords(name, `${description.whole}s`));
  const found = [...matchesOf(screen, description, pool)].flatMap(({ nodes }) => nodes);
  return [...new Set([...found, ...plural])];
}
