/** Checks for which a format's own step would ask less than the call did. They stay `mauto:` steps. */
import { hasSelector, selectorOf } from "../actions/selector.ts";
import type { WrittenAssertion } from "../assertions/decide.ts";
import { TYPE_RULES } from "../assertions/types.ts";
import type { Element } from "../core/screen.ts";
import { findAll } from "../screen/query.ts";
import { isField } from "../screen/tree.ts";
import { isScrolledAway } from "../screen/visibility.ts";
import { holdsWords } from "../screen/words.ts";
import { NoSuchStep, type RecordedAction } from "./model.ts";
import type { RecordedCall } from "./recorded_call.ts";

/** For a step that asks only whether `text` is in view. */
export function refuseWeakerAbsence({ latest, recording }: RecordedCall, text = ""): void {
  if (latest?.platform !== "chromium") return;
  if (latest.nodes.some((it) => isScrolledAway(latest, it))) {
    throw new NoSuchStep("the format's step would miss what is scrolled out of view");
  }
  const wasTyped = recording.acts.some((it) => it.kind === "type" && holdsWords(it.text, text));
  if (recording.format === "flow" && wasTyped) {
    throw new NoSuchStep("Argent reads a field's placeholder, and not what it holds");
  }
}

export function refuseWeakerClaim(
  call: RecordedCall,
  args: WrittenAssertion,
  found: Element | undefined,
): void {
  const { format } = call.recording;
  const { type, text, target, expected = "" } = args;
  if (type === "element_not_exists" && format !== "scenario") {
    refuseWeakerAbsence(call, text ?? target);
  }
  if (format !== "flow" || !found || !TYPE_RULES[type].readsText) return;
  const { screen, node } = found;
  if (isField(node) && [node.hint, node.label].some((it) => holdsWords(it, expected))) {
    throw new NoSuchStep("Argent would find the text in the field's placeholder");
  }
  if (type === "element_text" && !isField(node) && node.text && node.native?.name) {
    throw new NoSuchStep("Argent joins an element's label to its text");
  }
  if (!args.ref && hasSelector(args) && findAll(screen, selectorOf(args)).length > 1) {
    throw new NoSuchStep("Argent reads only the first of the matches");
  }
}

/** A call compares with the previous `assert`, and a flow's step with the screen before its action. */
export function warnOfTextChanged(call: RecordedCall): void {
  const isCheck = (it: RecordedAction) =>
    it.kind === "claim" || (it.kind === "verb" && it.words[0] === "assert");
  const { acts } = call.recording;
  const since = acts.slice(acts.findLastIndex(isCheck) + 1).filter(({ kind }) => kind !== "wait");
  if (since.length < 2) return;
  call.warn(
    "In a replay, text_changed may compare only with the screen before the last action. " +
      "Record it right after the action that changes the text.",
  );
}
