/** What an action's reply says of the screen, so that an agent needs no second read. */
import type { Screen } from "../../core/screen.ts";
import type { Device } from "../../device/device.ts";
import { signatureOf } from "../../screen/change.ts";
import { type Diff, diffLines } from "../../screen/diff.ts";

const MOST_LINES = { added: 60, changed: 20, removed: 4 };

export function screenDiff(device: Device, before: Screen | undefined, after: Screen) {
  const { snapshots } = device.state;
  const was = before ? snapshots.linesOf(before) : [];
  const now = snapshots.take(after);
  const { app, partial, pending } = after;
  const changed = shorten(diffLines(was, now.lines));
  return { app, partial, pending, changed, snapshot_id: now.id };
}

function shorten(diff: Diff): Partial<Diff> {
  const parts = (Object.keys(MOST_LINES) as (keyof Diff)[]).filter((part) => diff[part].length > 0);
  return Object.fromEntries(parts.map((part) => {
    const left = diff[part].length - MOST_LINES[part];
    const shown = diff[part].slice(0, MOST_LINES[part]);
    return [part, left > 1 ? [...shown, `… and ${left} more`] : diff[part]];
  }));
}

const repeatState = () => ({ key: "", screen: "", count: 0 });
const STUCK_AT = 3;

/** Counts the same action on the same screen. Without a screen nothing can be said. */
export function countRepeat(device: Device, key: string, screen: Screen | undefined) {
  const last = device.state.get(repeatState);
  const signature = screen ? signatureOf(screen) : "";
  const again = signature !== "" && last.key === key && last.screen === signature;
  Object.assign(last, { key, screen: signature, count: again ? last.count + 1 : 1 });
  if (last.count < STUCK_AT) return;
  const hint = "Repeating this action does not change the screen. Try something else.";
  return { repeat_count: last.count, hint };
}
