/** A field that is not empty after enough keys to erase all that it held. */
import type { Element, Screen } from "../core/screen.ts";
import { follow } from "../screen/identity.ts";
import { describe } from "../screen/tree.ts";
import type { ActionContext } from "./context.ts";
import { review, warnWhile } from "./last_action.ts";

/** What the last try left in its field, and how to take back the warning of that. */
const erasures = (): { last?: { rest: string; withdraw(): void } } => ({});

export function warnUnlessEmptied(context: ActionContext, field: Element, after: Screen): void {
  const { device, report } = context;
  const kept = device.state.get(erasures);
  // Flows erase twice for this very reason.
  if (kept.last?.rest === field.node.text) kept.last.withdraw();
  const refill = refillOf(field, after);
  if (refill) report.warnings.push(refill);
  // A later read may show that the last keys were still on their way.
  warnWhile(context, (screen) => {
    const rest = follow(field, screen)?.text ?? "";
    const warning = restAfterCaret(field, rest);
    const withdraw = () => report.warnings = report.warnings.filter((it) => it !== warning);
    kept.last = warning ? { rest, withdraw } : undefined;
    return warning;
  });
  review(device, after);
}

/** A tap puts the caret amid a long text. A field may rightly keep a number's zeros or unit. */
function restAfterCaret(field: Element, rest: string): string | undefined {
  const had = field.node.text;
  if (rest === "" || rest === had || !had.endsWith(rest)) return;
  if (!/\p{L}/u.test(had.slice(0, -rest.length)) && !/[1-9]/.test(rest)) return;
  const name = describe(field.screen, { ...field.node, text: "" });
  return `${name} was erased only up to the caret, and keeps its last ${rest.length} characters`;
}

/** An app may put a default into a field that was emptied, and the next keys then add to that. */
function refillOf(field: Element, after: Screen): string | undefined {
  const text = follow(field, after)?.text ?? "";
  if (!/^[1-9]\d*$/.test(text) || field.node.text.endsWith(text)) return;
  return `${describe(field.screen, field.node)} was erased, but the app then put ${text} into it`;
}
