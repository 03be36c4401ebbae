/** What a subject is given and gives back, and how rivals are timed. */
import { REPO } from "../scripts/shell.ts";
import { join } from "../src/core/path.ts";
import type { Upstream } from "./peers.ts";
import type { Program } from "./project.ts";

/** Real captures and flows, which live beside the checkout and may be absent. */
export const SHARED_DATA = join(REPO, "../shared/data");

export interface Bench {
  mauto: Program;
  upstream(): Promise<Upstream>;
  /** A sentence to print below the table. */
  note(text: string): void;
}

export type Subject = (bench: Bench) => Promise<Row[]>;

/** `faster` is the other's time over ours; `atMost` and `atLeast` bound ours over the other's. */
export type Target = { faster: number } | { atMost: number } | { atLeast: number };

export interface Row {
  work: string;
  unit: "ms" | "MB" | "bytes" | "";
  ours: number;
  other: number;
  /** What `other` measures. */
  against: string;
  /** Without one, the row only says how many times as fast `mauto` is. */
  target?: Target;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * Each rival runs once a round and gives its own time, so that a change in the machine's load meets
 * all alike. The order is reversed every round. Gives the medians, without the warm-up rounds.
 */
export async function inTurn(
  { rounds, warmUp }: { rounds: number; warmUp: number },
  ...rivals: (() => Promise<number> | number)[]
): Promise<number[]> {
  const timed = rivals.map((run) => ({ run, times: [] as number[] }));
  for (let round = 0; round < warmUp + rounds; round++) {
    for (const { run, times } of round % 2 ? timed.toReversed() : timed) times.push(await run());
  }
  return timed.map(({ times }) => median(times.slice(warmUp)));
}

export async function timeOf(work: () => unknown): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export function check(holds: unknown, what: string): asserts holds {
  if (!holds) throw new Error(`Cannot count the run: ${what}`);
}
