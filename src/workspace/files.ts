/** Writing that survives a crash, a full disk and other writers. */
import { Failure } from "../core/failure.ts";
import { basename, dirname, join } from "../core/path.ts";
import { sleep } from "../core/time.ts";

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
}

/** Readers see the old content or the new, never a part. Makes the folders, and follows a link. */
export async function writeAtomic(
  path: string,
  content: string | Uint8Array,
  { durable = true, mode }: WriteOptions = {},
): Promise<void> {
  const target = unlessAbsent(() => Deno.realPathSync(path)) ?? path;
  mode ??= unlessAbsent(() => Deno.statSync(target))?.mode ?? undefined;
  const folder = dirname(target);
  await Deno.mkdir(folder, { recursive: true });
  const unique = crypto.randomUUID().slice(0, 8);
  const temporary = join(folder, `.${basename(target).slice(0, 40)}.${unique}.tmp`);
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
    throw error;
  }
}

/** Two-space JSON with a final newline. */
export function writeJson(path: string, value: unknown, options?: WriteOptions): Promise<void> {
  return writeAtomic(path, JSON.stringify(value, null, 2) + "\n", options);
}

/** Moves a file out of the way and gives its new path. */
export function setAside(path: string, why: "corrupt" | "edited" = "corrupt"): string {
  let stamp = Date.now();
  while (exists(`${path}.${why}.${stamp}`)) stamp++;
  Deno.renameSync(path, `${path}.${why}.${stamp}`);
  return `${path}.${why}.${stamp}`;
}

const LOCK_WAIT_MS = 5000;
const LOCK_STALE_MS = 10_000;

/**
 * Runs `work` while holding the file `lock`, which mobile-automator honours too. The wait starts
 * anew whenever the lock changes hands, so a long line of writers does not time out.
 */
export async function withLock<T>(lock: string, work: () => T | Promise<T>): Promise<T> {
  Deno.mkdirSync(dirname(lock), { recursive: true });
  let holder = "";
  let giveUpAt = Date.now() + LOCK_WAIT_MS;
  while (!tryToCreate(lock, `${Deno.pid} ${crypto.randomUUID()}`)) {
    const now = unlessAbsent(() => Deno.readTextFileSync(lock));
    if (now === undefined) continue;
    if (now !== holder) [holder, giveUpAt] = [now, Date.now() + LOCK_WAIT_MS];
    if (breakIfAbandoned(lock)) continue;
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
    removeIfPresent(lock);
  }
}

function tryToCreate(path: string, content: string): boolean {
  try {
    Deno.writeTextFileSync(path, content, { createNew: true });
    return true;
  } catch (error) {
    if (error instanceof Deno.errors.AlreadyExists) return false;
    // A full disk leaves the file made but empty.
    if (unlessAbsent(() => Deno.statSync(path))?.size === 0) removeIfPresent(path);
    throw error;
  }
}

function breakIfAbandoned(lock: string): boolean {
  const file = unlessAbsent(() => Deno.openSync(lock, { read: true, write: true }));
  if (!file) return true;
  try {
    const { mtime, ino } = file.statSync();
    if (Date.now() - (mtime?.getTime() ?? 0) < LOCK_STALE_MS) return false;
    // Two waiters may both find it stale; only one may remove it, and only this very file.
    file.lockSync(true);
    if (unlessAbsent(() => Deno.statSync(lock))?.ino === ino) removeIfPresent(lock);
    return true;
  } finally {
    file.close();
  }
}
