/** What an element said at the last look, for `assert text_changed`. */
import { lastAction } from "../../actions/last_action.ts";
import { type Look, looksOn } from "../../actions/looks.ts";
import { type Subject, textOf, uncoveredMatches } from "../../assertions/subject.ts";
import type { Claim } from "../../assertions/verdict.ts";
import type { Screen, ScreenNode } from "../../core/screen.ts";
import type { Device } from "../../device/device.ts";
import { tidy } from "../../screen/text.ts";
import { holds } from "../../screen/tree.ts";

/** That of the previous assert. A test also goes by a check of the element, or by its last action. */
function earlierScreen(device: Device, subject: Subject, inTest?: boolean): Screen | undefined {
  const isOfSubject = ({ screen, nodes }: Look) =>
    !nodes || inTest &&
      uncoveredMatches(screen, subject).nodes.some((it) =>
        nodes.some((found) => holds(it, found) || holds(found, it))
      );
  return looksOn(device).find(isOfSubject)?.screen ??
    (inTest ? lastAction(device).before : undefined);
}

/** From that screen, else outside a test from the last outline that a caller was given. */
export function earlierTextOn(
  device: Device,
  subject: Subject,
  inTest?: boolean,
): Claim["earlierText"] {
  const earlier = earlierScreen(device, subject, inTest);
  const { snapshots } = device.state;
  const lines = inTest ? [] : snapshots.latest?.lines ?? [];
  return (screen: Screen, node: ScreenNode) => {
    const [was] = earlier ? uncoveredMatches(earlier, subject).nodes : [];
    if (was) return textOf(earlier!, was);
    const ref = snapshots.refOf(screen, node);
    const now = snapshots.linesOf(screen).find((line) => line.ref === ref);
    const then = lines.find((line) => line.place === now?.place);
    if (!now || !then) return;
    const [before, after] = [then, now].map(({ line }) =>
      /^\w+ "(.*?)"( |$)/.exec(line)?.[1] ?? ""
    );
    return before === after ? textOf(screen, node) : tidy(before);
  };
}
