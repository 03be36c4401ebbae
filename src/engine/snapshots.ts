/** One device's refs and latest outlines. */
import { edgesOf } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { printLine, type SnapshotLine } from "../screen/diff.ts";
import { identitiesOf } from "../screen/identity.ts";
import { outlineOf, type OutlineOptions } from "../screen/outline.ts";

export interface Snapshot {
  id: string;
  lines: SnapshotLine[];
}

const MOST_SNAPSHOTS = 20;

/** An element keeps its ref for as long as it stays as it is. A number is never given out twice. */
export class Snapshots {
  #refs = new Map<string, string>();
  #refsAreOf?: Screen;
  #kept: Snapshot[] = [];

  /** `nextNumber` is shared by all devices, so that one's ref means nothing on another. */
  constructor(readonly nextNumber: () => number) {}

  refOf(screen: Screen, node: ScreenNode): string {
    this.#dropAbsent(screen);
    const key = identitiesOf(screen)[node.index];
    let ref = this.#refs.get(key);
    if (!ref) this.#refs.set(key, ref = `e${this.nextNumber()}`);
    return ref;
  }

  /** The element that `ref` was given to, if it is on this screen unchanged. */
  nodeOf(screen: Screen, ref: string): ScreenNode | undefined {
    const key = this.#refs.entries().find(([, given]) => given === ref)?.[0];
    return key === undefined ? undefined : screen.nodes[identitiesOf(screen).indexOf(key)];
  }

  linesOf(screen: Screen, options?: OutlineOptions): SnapshotLine[] {
    return outlineOf(screen, options).map(({ node, depth, line }) => ({
      ref: this.refOf(screen, node),
      depth,
      line,
      place: [node.type, node.id, ...edgesOf(node.bounds).slice(0, 2)].join("\0"),
    }));
  }

  outline(screen: Screen, options?: OutlineOptions): string {
    return this.linesOf(screen, options).map(printLine).join("\n");
  }

  /** Keeps the default outline under a new id, for `diff`. */
  take(screen: Screen): Snapshot {
    const lines = this.linesOf(screen);
    const snapshot = { id: `s${this.nextNumber()}`, lines };
    this.#kept = [...this.#kept.slice(1 - MOST_SNAPSHOTS), snapshot];
    return snapshot;
  }

  get(id: string): Snapshot | undefined {
    return this.#kept.find((snapshot) => snapshot.id === id);
  }

  /** The last one that a caller was given. */
  get latest(): Snapshot | undefined {
    return this.#kept.at(-1);
  }

  #dropAbsent(screen: Screen): void {
    if (this.#refsAreOf === screen) return;
    this.#refsAreOf = screen;
    const present = new Set(identitiesOf(screen));
    for (const key of this.#refs.keys()) if (!present.has(key)) this.#refs.delete(key);
  }
}
