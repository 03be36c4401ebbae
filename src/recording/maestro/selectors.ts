/** The selector that a person would write for an element, tried with Maestro's own rules. */
import { textOf } from "../../assertions/subject.ts";
import { centerOf } from "../../core/geometry.ts";
import type { Element, Screen, ScreenNode } from "../../core/screen.ts";
import { readingsOf } from "../../formats/maestro/attributes.ts";
import { javaPattern } from "../../formats/maestro/java_regex.ts";
import { allMatches, bestMatch } from "../../formats/maestro/matching.ts";
import type { Criteria } from "../../formats/maestro/selector.ts";
import { controlLabelledBy } from "../../screen/caption.ts";
import { hitTest } from "../../screen/hit_test.ts";
import { lastingId } from "../../screen/lasting_id.ts";
import { describeQuery } from "../../screen/query.ts";
import { type NamedElement, titlesOf } from "../../screen/row_titles.ts";
import { nameOf, normalize, shortId, tidy } from "../../screen/text.ts";
import {
  closest,
  deepName,
  descendantsOf,
  holds,
  isControl,
  isField,
  ownerOf,
  rowOf,
  visibleNodes,
} from "../../screen/tree.ts";
import {
  type CheckQuery,
  type MaestroSelector,
  NoSuchStep,
  type RecordedTarget,
  type TargetUse,
} from "../model.ts";
import { literalPattern } from "../literal_pattern.ts";

const LONGEST_TEXT = 80;
/** How far above an element its row or card is sought, and how deep in that its title. */
const LEVELS = { up: 5, down: 3 };
const TITLES_TRIED = 4;

type IsSecret = (text: string) => boolean;

export function criteriaOf({ text, id, childOf, containsChild }: MaestroSelector): Criteria {
  const wanted = (written?: string) =>
    written === undefined ? undefined : { written, pattern: javaPattern(written) };
  return {
    text: wanted(text),
    id: wanted(id),
    childOf: childOf && criteriaOf(childOf),
    containsChild: containsChild && criteriaOf(containsChild),
  };
}

function matchesOf(screen: Screen, selector: MaestroSelector): ScreenNode[] {
  return allMatches(screen, criteriaOf(selector));
}

/** Maestro takes a line break or a no-break space for a space, but not two spaces for one. */
function spellingsOf(text: string): string[] {
  return [...new Set([tidy(text), text.replace(/[\n\p{Zs}]/gu, " ")])];
}

/** Never what a field holds, since the test is about to change that. */
function textsOf({ screen, node }: Element, isSecret: IsSecret): string[] {
  const holdsValue = isField(node) || node.role === "select";
  const texts = holdsValue
    ? [node.label, node.hint]
    : readingsOf(screen).flatMap((reading) => reading.texts(node));
  return texts.filter((it) => tidy(it) !== "" && it.length <= LONGEST_TEXT && !isSecret(it))
    .flatMap(spellingsOf);
}

/** The nodes on which a touch does what it does on this one: its control's parts, and its labels. */
function facesOf({ screen, node }: Element): ScreenNode[] {
  const owner = ownerOf(screen, node);
  if (!isControl(owner)) return [node];
  const others = visibleNodes(screen).filter((it) =>
    it !== node &&
    (holds(owner, it) ? ownerOf(screen, it) === owner : controlLabelledBy(screen, it) === owner)
  );
  return isField(owner) ? [...others, node] : [node, ...others];
}

function ownSelectors(screen: Screen, faces: ScreenNode[], isSecret: IsSecret): MaestroSelector[] {
  const texts = [...new Set(faces.flatMap((node) => textsOf({ screen, node }, isSecret)))];
  const ids = faces.flatMap((node) => lastingId({ screen, node }) ?? []);
  const byText = (fits: (text: string) => boolean) =>
    texts.filter(fits).map((text) => ({ text: literalPattern(text) }));
  // A text with a number in it, such as "Cart (2)", is likelier to change than an id. But the id
  // of a list's only row may be that of every row.
  const row = rowOf(faces[0]);
  const isOnlyRow = row?.parent?.children.length === 1 && holds(ownerOf(screen, faces[0]), row);
  const isFirst = (text: string) => isOnlyRow || (/\p{L}/u.test(text) && !/\p{N}/u.test(text));
  return [
    ...byText(isFirst),
    ...ids.map((id) => ({ id: literalPattern(id) })),
    ...byText((text) => !isFirst(text)),
  ];
}

/** The box around a title, if Maestro can tell it from all others by that title. */
function scopeBy({ screen, node: title }: Element, box: ScreenNode, isSecret: IsSecret) {
  const [text] = textsOf({ screen, node: title }, isSecret);
  if (text === undefined) return [];
  let [scope, depth]: [MaestroSelector, number] = [{ text: literalPattern(text) }, 0];
  for (let at = title; at !== box; at = at.parent!, depth++) scope = { containsChild: scope };
  return depth <= LEVELS.down && matchesOf(screen, scope).length === 1 ? [scope] : [];
}

/** Its row or card by the title. Then each box around it, the nearest first, by a text or its id. */
function* scopesOf(element: NamedElement, isSecret: IsSecret): Generator<MaestroSelector> {
  const { screen, node } = element;
  for (const title of titlesOf(element)) {
    yield* scopeBy({ screen, node: title }, closest(title, (it) => holds(it, node))!, isSecret);
  }
  const [owner, row] = [ownerOf(screen, node), rowOf(node)];
  let box = owner.parent;
  for (let up = 0; box && up < LEVELS.up; up++, box = box === row ? null : box.parent) {
    const titles = descendantsOf(screen, box).filter((it) => {
      const control = ownerOf(screen, it);
      return it.visible && it.text !== "" && !holds(owner, it) && !isField(it) &&
        (control.role !== "button" || control === row || holds(control, owner));
    }).sort((a, b) => Number(/^\P{L}*$/u.test(a.text)) - Number(/^\P{L}*$/u.test(b.text)));
    for (const title of titles.slice(0, TITLES_TRIED)) {
      yield* scopeBy({ screen, node: title }, box, isSecret);
    }
    const id = lastingId({ screen, node: box });
    const byId = id === undefined ? undefined : { id: literalPattern(id) };
    if (byId && matchesOf(screen, byId).length === 1) yield byId;
  }
}

/** Maestro taps the centre on a phone, and warns of whatever is covered. */
function isReachable(screen: Screen, node: ScreenNode): boolean {
  const [hit, centre] = [hitTest(screen, node), centerOf(node.visible ?? node.bounds)];
  return "at" in hit && (!!node.hit || (hit.at.x === centre.x && hit.at.y === centre.y));
}

function* touchSelectors(element: NamedElement, faces: ScreenNode[], isSecret: IsSecret) {
  const { screen, node } = element;
  const own = ownSelectors(screen, faces, isSecret);
  const [owner, row] = [ownerOf(screen, node), rowOf(node)];
  // What is alone in a list today has a twin in every row tomorrow.
  const needsRow = row && owner !== row && isControl(owner) && holds(row, owner) &&
    deepName(screen, row) !== deepName(screen, owner);
  if (!needsRow) yield* own;
  for (const childOf of scopesOf(element, isSecret)) yield* own.map((it) => ({ ...it, childOf }));
}

function touchSelector(element: NamedElement, isSecret: IsSecret): MaestroSelector | undefined {
  const { screen } = element;
  const faces = facesOf(element);
  const takesTaps = (node: ScreenNode) => ownerOf(screen, node).clickable;
  return touchSelectors(element, faces, isSecret).find((selector) => {
    const best = bestMatch(screen, criteriaOf(selector));
    if (!best || !faces.includes(best) || !isReachable(screen, best)) return false;
    // A button wins over a title with the same words, wherever the two move.
    const wins = screen.platform === "chromium" ? takesTaps(best) : best.clickable;
    return matchesOf(screen, selector).every((it) => faces.includes(it) || wins && !takesTaps(it));
  });
}

/** By its id, with the word on whether `text` could check what it says. */
function readTarget(element: Element, id: string | undefined): RecordedTarget | undefined {
  if (id === undefined) return;
  const { screen, node } = element;
  const maestro = { id: literalPattern(id) };
  const isOnly = (selector: MaestroSelector) => {
    const [first, second] = matchesOf(screen, selector);
    return first === node && !second;
  };
  if (!isOnly(maestro)) return;
  const says = textOf(screen, node);
  // A hint or a label would satisfy `text` too, whatever the element held.
  const isReadable = says !== "" && !node.hint && !node.label && !node.password &&
    isOnly({ ...maestro, text: literalPattern(says) });
  return { words: id, maestro, isReadable };
}

export function nameForMaestro(
  element: NamedElement,
  use: TargetUse,
  isSecret: IsSecret,
): RecordedTarget | undefined {
  const { screen, node } = element;
  if (use === "read") return readTarget(element, lastingId(element));
  const maestro: MaestroSelector | undefined = use === "see"
    ? textsOf(element, isSecret).filter((text) => tidy(text) === tidy(nameOf(node)))
      .map((text) => ({ text: literalPattern(text) }))
      .find((it) => matchesOf(screen, it).includes(node))
    : touchSelector(element, isSecret);
  const words = use === "see" ? tidy(nameOf(node)) : maestro?.text ?? maestro?.id;
  return maestro && { words: words!, maestro };
}

/** Any selector that asked for less than the check did would be a false pass. */
export function queryForMaestro(
  sought: CheckQuery,
  screen: Screen,
  found?: ScreenNode,
): RecordedTarget {
  const { text, id, label, role, within, nth, match = "normalized", loose } = sought;
  const isPlain = [label, role, within, nth, loose].every((it) => it === undefined) &&
    ["normalized", "contains"].includes(match);
  const byId = found && text === undefined && id !== undefined &&
    readTarget({ screen, node: found }, shortId(id));
  if (isPlain && byId) return byId;

  const shown = found && [found.text, found.label, found.hint]
    .filter((it) => normalize(it) === normalize(text ?? ""));
  const patterns = text === undefined
    ? [undefined]
    : [tidy(text), ...shown?.flatMap(spellingsOf) ?? []].map(literalPattern)
      .map((it) => match === "contains" ? `.*${it}.*` : it);
  const isIt = (node: ScreenNode) => holds(node, found!) || holds(found!, node);
  const maestro = isPlain &&
    patterns.map((text) => ({ id: id && literalPattern(shortId(id)), text })).find((it) =>
      found ? matchesOf(screen, it).some(isIt) : matchesOf(screen, it).length === 0
    );
  if (!maestro) throw new NoSuchStep("no selector of Maestro's means the same");
  return { words: text ?? describeQuery(sought), maestro };
}
