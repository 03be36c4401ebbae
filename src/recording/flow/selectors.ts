/** The simplest selector that, by Argent's rules, gives an element and nothing that rivals it. */
import type { Screen, ScreenNode } from "../../core/screen.ts";
import { describePlace } from "../../formats/argent/describe.ts";
import type { Fields, FlowSelector } from "../../formats/argent/flow.ts";
import { bestMatch, firstMatch, visibleMatches } from "../../formats/argent/match.ts";
import { type FlowNode, flowNodes } from "../../formats/argent/nodes.ts";
import { lastingId } from "../../screen/lasting_id.ts";
import { isLasting, type NamedElement, titleOfRow, titlesOf } from "../../screen/row_titles.ts";
import { isInOtherRow } from "../../screen/rows.ts";
import { hasId, nameOf, normalize, shortId, tidy } from "../../screen/text.ts";
import { holds, isControl, ownerOf, rowOf } from "../../screen/tree.ts";
import { literalPattern } from "../literal_pattern.ts";
import { type CheckQuery, NoSuchStep, type RecordedTarget, type TargetUse } from "../model.ts";

const LONGEST_TEXT = 80;
const ANCHORS_TRIED = 8;
const VAGUE_ROLE = /^(View|ViewGroup|StaticText|AXGroup|AXStaticText|view|div|span|p|)$|Layout/;

type IsSecret = (text: string) => boolean;

function handleOf(selector: FlowSelector | undefined, words?: string): RecordedTarget | undefined {
  return selector ? { words: words ?? describePlace(selector), selector } : undefined;
}

/** A plain text is a substring, and "Active" is a part of "Inactive". */
function exactly(text: string): Fields {
  return { text: { matches: `^${literalPattern(tidy(text))}$` } };
}

function gives(
  screen: Screen,
  selector: FlowSelector,
  isIt: (node: ScreenNode) => boolean,
): boolean {
  const best = bestMatch(screen, selector);
  return !!best && isIt(best.node) &&
    visibleMatches(screen, selector).every(({ node, exact }) =>
      exact < best.exact || isIt(node) || holds(node, best.node)
    );
}

function textsOf({ node, texts }: FlowNode, isSecret: IsSecret): string[] {
  // Argent names a page's checkbox by its `value`, which is "on" unless the page sets one.
  const value = node.checkable && node.type === "input" ? "on" : undefined;
  const content = node.role === "textfield" ? tidy(node.text) : value;
  return node.password
    ? []
    : texts.map(tidy).filter((text) =>
      text !== "" && text !== content && text.length <= LONGEST_TEXT && !isSecret(text)
    );
}

function ownFields(screen: Screen, seen: FlowNode, use: TargetUse, isSecret: IsSecret): Fields[] {
  const { node, role } = seen;
  // Argent knows an element by one id, which is its test id only if it has no other.
  const id = lastingId({ screen, node });
  const ids = id === shortId(node.id) ? [{ id }] : [];
  const texts = textsOf(seen, isSecret).map((text) => ({ text }));
  const roles = VAGUE_ROLE.test(role) ? [] : [{ role }];
  if (use === "see") return texts;
  if (use === "read") return [...ids, ...roles];
  const both = [...ids, ...roles].flatMap((it) => texts.map((text) => ({ ...it, ...text })));
  return [...rowOf(node) ? [...texts, ...ids] : [...ids, ...texts], ...both, ...roles];
}

/** Scopes that tie a selector to one of these nodes. */
function* scopesBy(screen: Screen, anchors: FlowNode[], isSecret: IsSecret): Generator<Fields> {
  for (const seen of anchors.slice(0, ANCHORS_TRIED)) {
    const anchor = ownFields(screen, seen, "touch", isSecret)
      .find((it) => !it.role && gives(screen, it, (node) => node === seen.node));
    if (anchor) yield* [{ within: anchor }, { next: anchor }];
  }
}

function* candidatesFor(element: NamedElement, use: TargetUse, isSecret: IsSecret) {
  const { screen, node, within } = element;
  const shown = flowNodes(screen).filter((it) => it.visible);
  const owner = use === "touch" ? ownerOf(screen, node) : node;
  const isPart = (it: ScreenNode) =>
    it !== node && isControl(owner) && holds(owner, it) &&
    ownerOf(screen, it) === owner;
  const faces = [node, ...use === "touch" ? screen.nodes.filter(isPart) : []]
    .flatMap((face) => shown.filter((it) => it.node === face));
  const own = faces.flatMap((face) => ownFields(screen, face, use, isSecret));
  const [named, roles] = [
    own.filter((it) => it.id || it.text),
    own.filter((it) => !it.id && !it.text),
  ];
  const scoped = function* (anchors: FlowNode[]) {
    const others = anchors.filter((it) => !faces.includes(it));
    for (const scope of scopesBy(screen, others, isSecret)) {
      yield* [...named, ...roles].map((fields) => ({ ...fields, ...scope }));
    }
  };

  // What is alone in a list today has a twin in every row tomorrow.
  const row = rowOf(node);
  const shownAs = (title?: ScreenNode) => shown.filter((it) => it.node === title);
  yield* scoped(shownAs(titleOfRow(element)));
  yield* named;
  if (!row) yield* roles;
  if (within) yield* scoped(shown.filter((it) => normalize(nameOf(it.node)) === normalize(within)));
  const titles = titlesOf(element).filter(isLasting);
  // A price, or another card's text, would pass to another card with the data.
  if (titles.length > 0) return yield* scoped(titles.flatMap(shownAs));
  const earlier = shown.filter((it) => it.node.index < node.index).reverse();
  yield* scoped(earlier.filter((it) => it.texts.length > 0 && !/\d/.test(it.texts.join())));
  yield* scoped(earlier);
}

/** What stands before its row's title comes `next` after the row above, whichever that is. */
function isAfterOtherRow({ screen, node }: NamedElement, { next }: Fields): boolean {
  return next !== undefined &&
    visibleMatches(screen, next).some((anchor) => isInOtherRow(screen, anchor.node, node));
}

export function nameForFlow(
  element: NamedElement,
  use: TargetUse,
  isSecret: IsSecret,
): RecordedTarget | undefined {
  const { screen, node } = element;
  const owner = ownerOf(screen, node);
  const isIt = (other: ScreenNode) =>
    other === node || use === "touch" && isControl(owner) && ownerOf(screen, other) === owner;
  const selector = candidatesFor(element, use, isSecret).find((it) =>
    gives(screen, it, isIt) && !isAfterOtherRow(element, it) &&
    (use !== "read" || firstMatch(screen, it)?.node === node)
  );
  const handle = handleOf(selector, use === "see" ? tidy(nameOf(node)) : undefined);
  // Argent does not read a page's `<label>`, nor a test id beside an id.
  const byPlace = selector && !selector.id && !selector.text &&
    (node.label !== "" || lastingId(element) !== undefined);
  return handle && byPlace ? { ...handle, byPlace } : handle;
}

/** Undefined if the element may be named in another way. Throws if that would ask less. */
export function queryForFlow(sought: CheckQuery, screen: Screen, found?: ScreenNode) {
  const { id, role, within, nth, match, loose } = sought;
  const words = sought.text ?? sought.label;
  if (words !== undefined && normalize(words) === "") return;
  const withId = (fields: Fields): Fields => id ? { id: shortId(id), ...fields } : fields;
  const whole = match !== "regex" && match !== "contains";
  const asWritten = withId(
    words === undefined ? {} : { text: match === "regex" ? { matches: words } : tidy(words) },
  );
  const isBare = Object.keys(asWritten).length === 0;

  if (!found) {
    // Leaving a role or a scope out asks for more to be absent, not for less.
    const options = isBare
      ? role === "progress" ? [{ role }] : []
      : [loose ? words! : asWritten, ...words && whole ? [withId(exactly(words))] : []];
    return handleOf(options.find((it) => !bestMatch(screen, it)));
  }
  if (role !== undefined) throw new NoSuchStep("Argent's roles are not those of a query");
  const isInBox = within !== undefined && screen.nodes.some((it) => hasId(it, within));
  if (isBare || (within !== undefined && !isInBox) || nth !== undefined) return;
  const shown = [found.text, found.label, found.hint]
    .find((text) => words && whole && normalize(text) === normalize(words));
  const selector: Fields = {
    ...shown ? withId(exactly(shown)) : asWritten,
    ...isInBox && { within: { id: shortId(within) } },
  };
  const matches = visibleMatches(screen, selector);
  const isIt = ({ node }: FlowNode) => holds(node, found) || holds(found, node);
  if (sought.label !== undefined && !matches.every(isIt)) {
    throw new NoSuchStep("Argent does not tell a label from a text");
  }
  if (matches.some(isIt)) return handleOf(selector);
  if (isInBox) throw new NoSuchStep("Argent's `next` would leave the box");
}
