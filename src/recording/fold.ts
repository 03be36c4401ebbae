/** Several calls that are one step to whoever reads the test. */
import { OPPOSITE } from "../engine/scrolling.ts";
import type { Act, ActOf, Handle } from "./acts.ts";

/** Acts to put in the place of the last `replaces` ones. */
export interface Splice {
  replaces: number;
  acts: Act[];
}

export function foldOnto(acts: Act[], act: Act): Splice {
  const last = acts.at(-1);
  const folded = last && pair(last, act);
  return folded ? { replaces: 1, acts: [folded] } : { replaces: 0, acts: [act] };
}

function pair(last: Act, act: Act): Act | undefined {
  if (last.kind === "stop" && act.kind === "launch" && last.app === act.app) {
    return { ...act, restart: true };
  }
  if (last.kind === "touch" && act.kind === "type" && focuses(last, act)) {
    // The tap's name was made on the screen that a replay will have to find the field on.
    return { ...act, on: last.on, asCalled: undefined };
  }
  const isEnter = act.kind === "key" && act.key === "ENTER";
  if (last.kind === "type" && last.on && !last.submit && isEnter) {
    return { ...last, submit: true, landmarks: act.landmarks, asCalled: undefined };
  }
}

function focuses({ on, field, times = 1, holdMs }: ActOf<"touch">, typing: ActOf<"type">): boolean {
  return !!on && times === 1 && !holdMs && field !== undefined && field === typing.field;
}

/** The scrolls that a recording ends with as one search, if they brought that element into view. */
export function foldScrolls(acts: Act[], on: Handle, fingerprint: number): Splice | undefined {
  const last = acts.at(-1)?.scrolled;
  if (!last) return;
  const { direction, within } = last;
  const start =
    acts.findLastIndex(({ scrolled }) =>
      !scrolled || JSON.stringify(scrolled.within) !== JSON.stringify(within) ||
      ![direction, OPPOSITE[direction]].includes(scrolled.direction)
    ) + 1;
  const moves = acts.slice(start).map((act) => act.scrolled!);
  const lead = moves.reduce((sum, move) => sum + (move.direction === direction ? 1 : -1), 0);
  if (lead === 0 || moves[0].inView.includes(fingerprint)) return;
  return {
    replaces: moves.length,
    acts: [{ kind: "seek", on, direction: lead > 0 ? direction : OPPOSITE[direction], within }],
  };
}
