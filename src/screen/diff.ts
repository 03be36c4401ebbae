/** What differs between two outlines. */

export interface SnapshotLine {
  ref: string;
  depth: number;
  line: string;
  /** The same for an element whose text or state changed where it stands. */
  place: string;
}

export interface Diff {
  added: string[];
  removed: string[];
  /** Each as it is now. */
  changed: string[];
}

export function printLine({ ref, depth, line }: SnapshotLine): string {
  return `${" ".repeat(depth)}${ref} ${line}`;
}

export function diffLines(before: SnapshotLine[], after: SnapshotLine[]): Diff {
  const was = new Map(before.map((entry) => [entry.ref, entry]));
  const stays = new Set(after.map((entry) => entry.ref));
  const gone = before.filter((entry) => !stays.has(entry.ref));
  const vacated = Map.groupBy(gone, (entry) => entry.place);
  const replaced = new Set<SnapshotLine>();
  const diff: Diff = { added: [], removed: [], changed: [] };

  for (const entry of after) {
    const same = was.get(entry.ref);
    if (same?.line === entry.line) continue;
    const older = same ?? vacated.get(entry.place)?.shift();
    if (older) replaced.add(older);
    diff[older ? "changed" : "added"].push(printLine(older ? { ...entry, depth: 0 } : entry));
  }
  diff.removed = gone.filter((it) => !replaced.has(it)).map((it) => printLine({ ...it, depth: 0 }));
  return diff;
}
