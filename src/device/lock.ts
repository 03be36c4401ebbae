/** Keeps other workspaces off a device. It is the system's lock on a file, so it ends with us. */
import { digestOf } from "../core/bytes.ts";
import { clock, sleep } from "../core/clock.ts";
import type { Env } from "../core/driver.ts";
import { Failure } from "../core/failure.ts";
import { join } from "../core/path.ts";
import { jsonObjectIn } from "../parsing/json.ts";
import { isAt, unlessAbsent } from "../workspace/files.ts";

const POLL_MS = 40;

export interface LockRequest {
  env: Env;
  signal: AbortSignal;
  waitMs: number;
  /** What a waiting workspace is told. */
  holder: { project: string; verb: string };
  progress(line: string): void;
}

/** Jobs on one machine often differ in `HOME` and `TMPDIR`, so neither decides. */
function folderOf(env: Env): string {
  if (!env.MAUTO_LOCK_DIR) return Deno.build.os === "windows" ? env.TEMP ?? "." : "/tmp";
  Deno.mkdirSync(env.MAUTO_LOCK_DIR, { recursive: true });
  return env.MAUTO_LOCK_DIR;
}

/** The calls of this process share it, and their queue gives them turns. */
export class DeviceLock {
  #name?: Promise<string>;
  #unlock?: () => void;
  #users = 0;

  /** `identity` is the same in every process that reaches this device. */
  constructor(readonly device: string, readonly identity: string[]) {}

  /** Resolves with the function that gives it back. */
  async take({ env, signal, waitMs, holder, progress }: LockRequest): Promise<() => void> {
    const name = await (this.#name ??= digestOf(this.identity));
    const path = join(folderOf(env), `mauto-device-${name}.lock`);
    const giveUpAt = clock.now() + waitMs;
    for (let tries = 0; !(this.#unlock ??= tryLock(path, holder)); tries++) {
      if (clock.now() >= giveUpAt) throw this.#busy(path, waitMs);
      if (tries === 1) progress(`Waiting for ${this.device}, in use by ${holderAt(path).words}`);
      await sleep(POLL_MS, signal);
    }
    this.#users++;
    return () => {
      if (--this.#users > 0) return;
      this.#unlock?.();
      this.#unlock = undefined;
    };
  }

  #busy(path: string, waitMs: number): Failure {
    const { holder, words } = holderAt(path);
    const message = `${this.device} is in use by ${words}. Waited ${waitMs} ms, and sent nothing`;
    return new Failure("DEVICE_BUSY", message, {
      hint: "Repeat the call when that has ended, or pass another --device.",
      details: { holder },
    });
  }
}

function holderAt(path: string): { holder?: Record<string, unknown>; words: string } {
  try {
    const holder = jsonObjectIn(Deno.readTextFileSync(path));
    if (holder) return { holder, words: `${holder.verb} in ${holder.project} (pid ${holder.pid})` };
  } catch { /* It has just been given back, or this system lets nobody read a locked file. */ }
  return { words: "another workspace" };
}

/** Undefined while another process has it. */
function tryLock(path: string, holder: LockRequest["holder"]): (() => void) | undefined {
  let file: Deno.FsFile;
  try {
    file = openShared(path);
    // The last holder removes the file, perhaps after we have opened it.
    if (!file.tryLockSync(true) || !isAt(path, file)) return void file.close();
  } catch (error) {
    if (error instanceof Deno.errors.AlreadyExists) return;
    // A folder that cannot be written, as in a sandbox, must not stop all work.
    return () => {};
  }
  try {
    // Anyone can put a link in a shared folder, and what it leads to is not ours to write.
    if (Deno.lstatSync(path).isFile && (file.statSync().nlink ?? 1) === 1) {
      Deno.chmodSync(path, 0o666);
      file.truncateSync();
      file.writeSync(new TextEncoder().encode(JSON.stringify({ ...holder, pid: Deno.pid })));
    }
  } catch { /* The lock holds without the holder's name. */ }
  return () => {
    try {
      if (isAt(path, file)) Deno.removeSync(path);
    } catch { /* Another user's file stays, and serves the next holder. */ }
    file.close();
  };
}

/** Reading is enough to lock a file, and may be all that another user's file allows. */
function openShared(path: string): Deno.FsFile {
  try {
    return unlessAbsent(() => Deno.openSync(path, { read: true, write: true })) ??
      Deno.openSync(path, { write: true, createNew: true });
  } catch (error) {
    if (error instanceof Deno.errors.PermissionDenied) return Deno.openSync(path);
    throw error;
  }
}
