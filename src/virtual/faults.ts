/** What can go wrong with the device itself. The app's own bugs are in `app/bugs.ts`. */

/** Every command, those that start with a text, or those that match a pattern. */
export type CommandFilter = boolean | string | RegExp;

export type DumpFault = "empty" | "cut_off" | "null_root" | "not_idle" | "no_windows";

export interface Drop {
  /** "after": the command takes effect and no reply follows. */
  when: "before" | "after";
  /** The commands that count. Without it, every change does. */
  command?: CommandFilter;
  /** Counts down from when the fault is set. Default 1. */
  nth?: number;
  /** How many in a row are dropped. Default 1. */
  times?: number;
}

export interface Faults {
  state?: "device" | "offline" | "unauthorized" | "unplugged";
  drop?: Drop;
  /** Awaited after a change took effect and before its reply. */
  onChange?: (command: string, count: number) => unknown;
  /** These commands have no effect and are never answered. */
  hang?: CommandFilter;
  /** Spoils the next `reads` tree reads, or all of them. */
  dump?: { kind: DumpFault; reads?: number };
  /** Injected input is refused with a SecurityException. */
  inputDenied?: boolean;
  serverInstallBlocked?: boolean;
  /** Setting it installs an older on-device server that someone else signed. */
  signatureClash?: boolean;
  serverNeverReady?: boolean;
  /** The on-device server dies on such a request, without acting on it. */
  serverDies?: CommandFilter;
  /** Another tool holds the device's one UiAutomation connection. */
  otherInstrumentation?: boolean;
  refusesRotation?: boolean;
}

/** Thrown through a service to end its stream with no reply. */
export class LinkDropped extends Error {}

export function passesFilter(filter: CommandFilter | undefined, line: string): boolean {
  if (typeof filter === "string") return line.startsWith(filter);
  return filter instanceof RegExp ? line.search(filter) >= 0 : filter === true;
}

/** Counts this command against the drop fault, and says whether it is the one to drop. */
export function takeDrop(faults: Faults, line: string, isChange: boolean): Drop["when"] | null {
  const { drop } = faults;
  if (!drop || !(drop.command === undefined ? isChange : passesFilter(drop.command, line))) {
    return null;
  }
  const { nth = 1, times = 1 } = drop;
  if (nth > 1) {
    faults.drop = { ...drop, nth: nth - 1 };
    return null;
  }
  faults.drop = times > 1 ? { ...drop, times: times - 1 } : undefined;
  return drop.when;
}

export function takeDumpFault(faults: Faults): DumpFault | undefined {
  const { kind, reads = Infinity } = faults.dump ?? {};
  if (!kind || reads < 1) return undefined;
  faults.dump = reads > 1 ? { kind, reads: reads - 1 } : undefined;
  return kind;
}
