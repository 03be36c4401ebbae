/** Writing that survives a crash, a full disk and other writers. */
import { sleep } from "../core/clock.ts";
import { Failure, unwritable } from "../core/failure.ts";
import { basename, dirname, join } from "../core/path.ts";

export function exists(path: string): boolean {
  return unlessAbsent(() => Deno.lstatSync(path)) !== undefined;
}

export function isDirectory(path: string): boolean {
  return unlessAbsent(() => Deno.statSync(path))?.isDirectory ?? false;
}

/** Gives undefined in place of "no such file"; every other fault is thrown. */
export function unlessAbsent<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return;
    throw error;
  }
}

export function removeIfPresent(path: string): void {
  unlessAbsent(() => Deno.removeSync(path, { recursive: true }));
}

export interface WriteOptions {
  /** False skips the flush to disk, for evidence that a power cut may take. */
  durable?: boolean;
  mode?: number;
  /** Nobody else writes this file now, so what a killed writer left beside it is cleared away. */
  alone?: boolean;
}

/** Readers see the old content or the new, never a part. Makes the folders, and follows a link. */
export async function writeAtomic(
  path: string,
  content: string | Uint8Array,
  { durable = true, mode, alone = false }: WriteOptions = {},
): Promise<void> {
  const target = unlessAbsent(() => Deno.realPathSync(path)) ?? path;
  mode ??= unlessAbsent(() => Deno.statSync(target))?.mode ?? undefined;
  const folder = dirname(target);
  await Deno.mkdir(folder, { recursive: true });
  const name = basename(target);
  const unique = alone ? name : `${name.slice(0, 40)}.${crypto.randomUUID().slice(0, 8)}`;
  const temporary = join(folder, `.${unique}.tmp`);
  if (alone) removeIfPresent(temporary);
  try {
    {
      using file = await Deno.open(temporary, { write: true, createNew: true, mode });
      const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
      for (let done = 0; done < bytes.length;) done += await file.write(bytes.subarray(done));
      if (durable) await file.sync();
    }
    await Deno.rename(temporary, target);
  } catch (error) {
    await Deno.remove(temporary).catch(() => {});
    throw unwritable(path, error);
  }
}

/** Two-space JSON with a final newline. */
export function writeJson(path: string, value: unknown, options?: WriteOptions): Promise<void> {
  return writeAtomic(path, JSON.stringify(value, null, 2) + "\n", options);
}

/** Moves a file out of the way and gives its new path. */
export function setAside(path: string, why: "corrupt" | "edited" | "replaced" = "corrupt"): string {
  let stamp = Date.now();
  while (exists(`${path}.${why}.${stamp}`)) stamp++;
  Deno.renameSync(path, `${path}.${why}.${stamp}`);
  return `${path}.${why}.${stamp}`;
}

const LOCK_WAIT_MS = 5000;
const LOCK_STALE_MS = 10_000;

/** Starts a lock whose holder also has the system's lock on it, which ends with the process. */
const GUARDED = "mauto ";

/**
 * Runs `work` while holding the file `lock`, which mobile-automator honours too. The wait starts
 * anew whenever the lock changes hands, so a long line of writers does not time out.
 */
export async function withLock<T>(lock: string, work: () => T | Promise<T>): Promise<T> {
  Deno.mkdirSync(dirname(lock), { recursive: true });
  let holder = "";
  let giveUpAt = Date.now() + LOCK_WAIT_MS;
  let held: Deno.FsFile | undefined;
  while (!(held = tryToCreate(lock))) {
    const info = unlessAbsent(() => Deno.lstatSync(lock));
    if (!info || breakIfAbandoned(lock)) continue;
    const now = `${info.ino} ${info.mtime?.getTime()}`;
    if (now !== holder) [holder, giveUpAt] = [now, Date.now() + LOCK_WAIT_MS];
    if (Date.now() > giveUpAt) {
      throw new Failure("FILE_SYSTEM", `Cannot lock ${lock}: another writer still holds it`, {
        hint: "Nothing was written. Repeat the call.",
      });
    }
    await sleep(3 + Math.random() * 15);
  }
  try {
    return await work();
  } finally {
    release(lock, held);
  }
}

function release(lock: string, file: Deno.FsFile): void {
  try {
    if (isAt(lock, file)) removeIfPresent(lock);
  } finally {
    file.close();
  }
}

/** Whether `path` still leads to the open file. */
export function isAt(path: string, file: Deno.FsFile): boolean {
  return unlessAbsent(() => Deno.statSync(path))?.ino === file.statSync().ino;
}

function tryToCreate(lock: string): Deno.FsFile | undefined {
  let file: Deno.FsFile;
  try {
    file = Deno.openSync(lock, { write: true, createNew: true });
  } catch (error) {
    if (error instanceof Deno.errors.AlreadyExists) return;
    throw error;
  }
  try {
    file.lockSync(true);
    file.writeSync(new TextEncoder().encode(`${GUARDED}${Deno.pid}`));
  } catch { /* On a full disk, or one without such locks, only its age can show it abandoned. */ }
  return file;
}

/** Whether it is worth trying again at once. */
function breakIfAbandoned(lock: string): boolean {
  using file = unlessAbsent(() => Deno.openSync(lock, { read: true, write: true }));
  // It has just been released, or is a link to nothing.
  if (!file || isHeld(file)) return false;
  const start = new Uint8Array(GUARDED.length);
  file.readSync(start);
  const ageMs = Date.now() - (file.statSync().mtime?.getTime() ?? 0);
  if (new TextDecoder().decode(start) !== GUARDED && ageMs < LOCK_STALE_MS) return false;
  // Two waiters may both find it abandoned; each may remove only this very file.
  if (isAt(lock, file)) removeIfPresent(lock);
  return true;
}

/** If it is not, the caller has the system's lock until it closes the file. */
function isHeld(file: Deno.FsFile): boolean {
  try {
    return !file.tryLockSync(true);
  } catch {
    return false;
  }
}

/** With links followed. Undefined if there is no such file. */
export function realPath(path: string): string | undefined {
  return unlessAbsent(() => Deno.realPathSync(path));
}

export function textIfPresent(path: string): string | undefined {
  return unlessAbsent(() => Deno.readTextFileSync(path));
}
