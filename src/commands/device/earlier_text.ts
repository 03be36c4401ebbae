/** What an element said at the last look, for `assert text_changed`. */
import { lastAction } from "../../actions/last_action.ts";
import { lastLook } from "../../actions/last_look.ts";
import { type Subject, textOf, uncoveredMatches } from "../../assertions/subject.ts";
import type { Claim } from "../../assertions/verdict.ts";
import type { Screen, ScreenNode } from "../../core/screen.ts";
import type { Device } from "../../device/device.ts";
import { tidy } from "../../screen/text.ts";

/** On the previous assert's screen. Else a test goes by its last action, and a call by its outline. */
export function earlierTextOn(
  device: Device,
  subject: Subject,
  inTest?: boolean,
): Claim["earlierText"] {
  const { message, before, shown } = lastAction(device);
  const earlier = lastLook(device) ??
    (inTest ? message?.before?.screen ?? before ?? shown : undefined);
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
