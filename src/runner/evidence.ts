/** Screenshots and outlines for reports, taken and written off the critical path. */
import { withoutSecrets } from "../actions/screenshot.ts";
import { Failure, toFailure } from "../core/failure.ts";
import { join } from "../core/path.ts";
import type { Screen } from "../core/screen.ts";
import type { Device } from "../device/device.ts";
import { sameScreen } from "../screen/change.ts";
import { diffLines } from "../screen/diff.ts";
import { writeAtomic } from "../workspace/files.ts";
import type { EvidenceStore } from "./evidence_store.ts";
import type { Evidence } from "./result.ts";

/** `failures` keeps it for the step that did not pass; `all` for every step that used the device. */
export type EvidenceLevel = "failures" | "all";

interface Picture {
  png: Promise<Uint8Array>;
  /** Settles when the screen may change, which may be before the picture has arrived. */
  taken: Promise<unknown>;
}

/** A change also waits for `earlier`, so that a slow device is never at work on many pictures. */
function takePicture(device: Device, earlier?: Picture): Picture {
  const { sent } = device;
  const { promise: told, resolve } = Promise.withResolvers<void>();
  let isLate = false;
  const onTaken = () => {
    isLate = device.sent !== sent;
    resolve();
  };
  const png = device.ask("screenshot", { onTaken }).then((png) => {
    // A picture that a broken link has cut off is taken again, and the next change may have left.
    if (isLate) throw new Failure("TRANSPORT_DEGRADED", "The screenshot was cut off");
    return png;
  });
  return { png, taken: Promise.allSettled([earlier?.png, Promise.race([told, png])]) };
}

export class ScreenshotQueue {
  /** Paths that were promised and could not be written. */
  readonly missing = new Set<string>();
  /** Why the first of them that the device did give could not be written. */
  fault?: Failure;
  #capturing: Promise<unknown> = Promise.resolve();
  #writing: Promise<unknown>[] = [];
  #count = 0;
  #last?: Picture & {
    device: string;
    generation: number;
    screen?: Screen;
    path?: string;
  };

  /** Without a store, its pictures are not evidence of a run. */
  constructor(readonly folder: string, readonly store?: EvidenceStore) {}

  /** Resolves when the device has taken every picture asked for, so that a change may leave. */
  async captured(): Promise<void> {
    await this.#capturing;
  }

  async written(): Promise<void> {
    await Promise.all(this.#writing);
  }

  /** One picture serves for as long as nothing was sent, no reply has come and the tree is the same. */
  save(device: Device, path?: string): string {
    const { generation, reads } = device.state;
    const screen = reads.at(-1)?.screen;
    const last = this.#last;
    const current = last?.device === device.info.id && last.generation === generation && screen &&
      last.screen && last.screen.pending === screen.pending &&
      last.screen.nodes.every((node, at) => node.text === screen.nodes[at]?.text) &&
      sameScreen(last.screen, screen);
    const shot = this.#last = current
      ? last
      : { ...takePicture(device, last), device: device.info.id, generation, screen };
    if (!path && shot.path) return shot.path;
    const file = path ?? join(this.folder, `screen-${++this.#count}.png`);
    shot.path ??= file;
    this.#capturing = Promise.allSettled([this.#capturing, shot.taken]).then(() => {});
    const known = screen ?? device.state.lastSeen;
    const written = shot.png.then((png) => withoutSecrets(device, png, known))
      .then((png) => this.#write(file, png));
    this.#writing.push(written.catch(() => this.missing.add(file)));
    return file;
  }

  async #write(file: string, png: Uint8Array): Promise<void> {
    const written = this.store?.writeScreenshot(file, png) ??
      writeAtomic(file, png, { durable: false });
    await written.catch((error) => {
      throw this.fault ??= toFailure(error);
    });
  }
}

/** The outline of `after`, and how it differs from `before`. */
export function outlineEvidence(
  device: Device,
  before: Screen | undefined,
  after: Screen,
): Evidence {
  const { snapshots } = device.state;
  const was = before && before !== after ? snapshots.linesOf(before) : undefined;
  const changed = was && diffLines(was, snapshots.linesOf(after));
  return { screenSize: after.size, outline: snapshots.outline(after), changed };
}
