/** What a check asks of a screen, in any format. */
import type { Screen, ScreenNode } from "../core/screen.ts";
import type { Sought } from "./doubts.ts";
import type { Retry } from "./poll.ts";

/** For a check that something can be seen: all the elements that would satisfy it. */
export type InSight = (screen: Screen, found: ScreenNode[]) => ScreenNode[];

export interface Holds {
  /** The elements that it rests on. */
  found: ScreenNode[];
  /** It holds because something is not there, which takes more evidence. */
  absence?: boolean;
  /** A better match may be about to show, so it counts only on a screen at rest. */
  weak?: boolean;
  /** It may hold only until the app has finished, so it waits for that as an absence does. */
  provisional?: boolean;
  /** A state that a form starts in, such as a disabled button. It is provisional if it held before. */
  isInitial?: boolean;
}

export interface Condition extends Sought {
  /** Completes "Cannot ": `find "Receipt"`. */
  goal: string;
  /** It is also put to reads from before the wait, and `isPast` says so. */
  check(screen: Screen, isPast?: boolean): Holds | Retry | Promise<Holds | Retry>;
  /** It asks the device, and so cannot be put to an earlier read. */
  live?: boolean;
  /** If each of these is under an opaque layer, it holds with a warning. */
  inSight?: InSight;
  /** Called with each read on which it does not hold. True ends the wait early. */
  giveUp?(screen: Screen): boolean | Promise<boolean>;
}
