/** The simplest query of a verb that gives an element and no other, by what a user sees of it. */
import { distinguishingKey } from "../actions/selector.ts";
import type { Element, ScreenNode } from "../core/screen.ts";
import { captioned } from "../screen/caption.ts";
import { lastingId } from "../screen/lasting_id.ts";
import { findAll, type Query } from "../screen/query.ts";
import { titleOfRow } from "../screen/row_titles.ts";
import { nameOf, tidy } from "../screen/text.ts";
import { deepName, hasNameApart, isControl, isField, ownerOf, shownRole } from "../screen/tree.ts";
import type { TargetUse } from "./model.ts";

const LONGEST_TEXT = 80;

function* namesOf({ screen, node }: Element, use: TargetUse): Generator<Query> {
  const owner = ownerOf(screen, node);
  const holdsValue = isField(node) || (use === "read" && hasNameApart(node)) ||
    owner.role === "select" || owner.role === "slider";
  const label = tidy(holdsValue ? owner.label : "");
  const text = tidy(holdsValue ? node.hint : use === "read" ? "" : deepName(screen, node));
  const id = lastingId({ screen, node }) ?? lastingId({ screen, node: owner });
  const role = shownRole(owner);
  if (label) yield* [{ label }, { label, role }];
  // A text with a number in it, such as "Cart (2)", is the likelier one to change.
  if (id && /\d/.test(text)) yield { id };
  if (text) yield* [{ text }, { text, role }];
  if (id) yield { id };
  const caption = use === "type" && screen.nodes.slice(0, node.index).findLast(nameOf);
  if (caption && !isField(caption) && /\p{L}/u.test(nameOf(caption))) {
    yield { text: tidy(nameOf(caption)) };
  }
  if (isControl(owner)) yield { role };
}

export function queryFor(
  element: Element,
  use: TargetUse,
  isSecret: (text: string) => boolean,
): Query | undefined {
  const { screen, node } = element;
  const owner = ownerOf(screen, node);
  const isIt = (found: ScreenNode) =>
    use === "type"
      ? (captioned(screen, found, isField) ?? found) === node
      : found === node || (use !== "read" && ownerOf(screen, found) === owner);
  const works = (query: Query) => {
    const found = findAll(screen, query);
    const texts = [query.text, query.label, query.within].filter((it) => it !== undefined);
    return found.length === 1 && isIt(found[0]) &&
      texts.every((it) => it.length <= LONGEST_TEXT && !isSecret(it));
  };
  const heading = titleOfRow(element);
  const title = heading && tidy(nameOf(heading));
  return namesOf(element, use).flatMap((query) => {
    // What is alone in a list today has a twin in every row tomorrow.
    const inRow = title && title !== query.text ? [{ ...query, within: title }] : [];
    const found = findAll(screen, query).find(isIt);
    const [key, value] = found && distinguishingKey(screen, query, found) || [];
    // The only field of a form is not the only one for long.
    const isBare = Object.keys(query).join() === "role";
    return [...inRow, ...isBare ? [] : [query], ...key ? [{ ...query, [key]: value }] : []];
  }).find(works);
}
