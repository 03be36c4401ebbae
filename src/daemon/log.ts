/** `daemon.log`: which verbs ran and how they ended. Never their arguments, which hold typed text. */
import { unlessAbsent } from "../workspace/files.ts";

const ROTATE_BYTES = 1024 * 1024;

export type Log = (line: string) => void;

export function openLog(path: string): Log {
  let size = unlessAbsent(() => Deno.statSync(path))?.size ?? 0;
  return (line) => {
    try {
      if (size >= ROTATE_BYTES) {
        size = 0;
        Deno.renameSync(path, `${path}.1`);
      }
      const entry = `${new Date().toISOString()} ${line}\n`;
      Deno.writeTextFileSync(path, entry, { append: true, mode: 0o600 });
      size += entry.length;
    } catch { /* A full disk must not stop the daemon. */ }
  };
}
