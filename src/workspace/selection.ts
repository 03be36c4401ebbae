/** The device saved by `devices use`. */
import { Failure } from "../core/failure.ts";
import { join } from "../core/path.ts";
import { removeIfPresent, unlessAbsent, writeAtomic } from "./files.ts";
import { sessionFile, type Workspace } from "./locate.ts";

const FILE = "selection.json";

/** A damaged file is an error: going on without it could reach another device. */
export function savedDevice({ session }: Workspace): string | undefined {
  const path = join(session, FILE);
  const text = unlessAbsent(() => Deno.readTextFileSync(path));
  if (text === undefined) return;
  try {
    const { device } = JSON.parse(text.trim());
    if (typeof device === "string" || device === null) return device || undefined;
  } catch { /* Reported below. */ }
  throw new Failure("INVALID_FILE", `${path} does not name a device`, {
    hint: "mauto devices clear",
    details: { file: path },
  });
}

export function saveDevice(workspace: Workspace, device: string): Promise<void> {
  return writeAtomic(sessionFile(workspace, FILE), JSON.stringify({ device }) + "\n");
}

export function clearDevice({ session }: Workspace): void {
  removeIfPresent(join(session, FILE));
}
