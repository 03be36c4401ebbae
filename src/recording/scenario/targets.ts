/** A scenario's name for an element: words that resolve alone where any do, and a binding. */
import { readDescription } from "../../assertions/description.ts";
import type { Screen, ScreenNode } from "../../core/screen.ts";
import type { Binding, BoundLocator } from "../../formats/scenario/bindings.ts";
import { bindingFor, possibleBoundMatches } from "../../formats/scenario/locators.ts";
import { boundSubject, choose, resolvesTo } from "../../formats/scenario/targets.ts";
import { namesIn } from "../../formats/scenario/variables.ts";
import { lastingId } from "../../screen/lasting_id.ts";
import type { NamedElement } from "../../screen/row_titles.ts";
import { nameOf, tidy } from "../../screen/text.ts";
import { deepName, hasNameApart, ownerOf, shownRole } from "../../screen/tree.ts";
import type { CheckQuery, RecordedTarget, TargetUse } from "../model.ts";

const LONGEST_TEXT = 80;

/** A replay would fill `${name}` in. */
function literal(words: string): string {
  return words.replaceAll("${", "$ {");
}

function wordsFor(
  { text, label, id, role, within, after, before, nth }: BoundLocator,
  name = "",
): string {
  const beside = after ?? before;
  return literal(
    [
      name || (text ?? label ?? id ?? role),
      nth !== undefined && `number ${nth + 1}`,
      within && within !== name && `in ${within}`,
      beside && `${after ? "after" : "before"} ${beside.text ?? beside.id}`,
    ].filter(Boolean).join(" "),
  );
}

export function nameForScenario(
  { screen, node, within }: NamedElement,
  use: TargetUse,
  isSecret: (text: string) => boolean,
): RecordedTarget | undefined {
  const purpose = use === "see" ? "read" : use;
  const owner = use === "touch" ? ownerOf(screen, node) : node;
  const usable = (text: string) => text !== "" && text.length <= LONGEST_TEXT && !isSecret(text);
  const says = tidy(node.role === "textfield" ? node.label || node.hint : deepName(screen, node));
  const name = usable(says) && (use !== "read" || hasNameApart(node)) ? says : "";
  if (use === "see" && name && tidy(nameOf(node)) === name) {
    const seen = queryForScenario({ text: name }, screen, node);
    if (seen && choose(screen, boundSubject(name, seen.binding!), "read").nodes.length > 0) {
      return seen;
    }
  }
  if (use === "see" && says && !name) return;

  const givesIt = (binding: Binding | undefined) => {
    const { nodes } = binding ? choose(screen, boundSubject("", binding), purpose) : { nodes: [] };
    return nodes.length === 1 && [node, owner].includes(nodes[0]);
  };
  const binding = [...new Set([node, owner])].values()
    .map((it) => bindingFor(screen, it, { read: use === "read", isSecret, within })).find(givesIt);
  const resolving = [name, ...[node, owner].map((it) => lastingId({ screen, node: it }) ?? "")]
    .filter((words) =>
      words.trim() && namesIn(words).length === 0 && resolvesTo(screen, words, node, purpose)
    );
  const plain = resolving.find((words) => readDescription(words).style === "literal");
  if (!binding) return plain === undefined ? undefined : { words: plain };
  const [first] = binding.ways;
  const inRow = first.within !== undefined && first.within !== name;
  const alone = inRow ? undefined : plain ?? resolving[0];
  return { words: alone ?? wordsFor(first, name || first.id || shownRole(node)), binding };
}

/** Bound to the query itself: unbound, "Active" would be satisfied by "Not active". */
export function queryForScenario(
  { loose, ...query }: CheckQuery,
  screen: Screen,
  found?: ScreenNode,
): RecordedTarget | undefined {
  const way: BoundLocator = JSON.parse(JSON.stringify(query));
  const binding = { ways: loose ? [way, { id: way.text }] : [way] };
  const holds = !found || possibleBoundMatches(screen, binding).length > 0;
  return holds ? { words: wordsFor(way), binding } : undefined;
}
