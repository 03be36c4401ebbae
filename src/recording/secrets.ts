/** Secrets become named variables. Their values stay in the daemon's memory. */
import type { DeviceContext } from "../engine/context.ts";
import type { Recording } from "./acts.ts";

export interface Typed {
  /** Unknown when it came from standard input. */
  value?: string;
  /** The variable that it came from. */
  env?: string;
  password: boolean;
}

const memorySlot = () => ({ recording: "", values: new Map<string, string | undefined>() });

export class RecordedSecrets {
  /** By name, those that this daemon masks. */
  #values: Map<string, string | undefined>;

  constructor(recording: Recording, readonly context: DeviceContext) {
    const memory = context.device.seat.slot(memorySlot);
    if (memory.recording !== recording.id) {
      Object.assign(memory, memorySlot(), { recording: recording.id });
    }
    this.#values = memory.values;
    // A new daemon learns again what it can.
    for (const { name, env } of recording.secrets) {
      const value = env && context.env[env];
      if (!value || this.#values.has(name)) continue;
      this.#values.set(name, value);
      context.host.secrets.add(value);
    }
  }

  /** The app may be showing a secret that this daemon could not tell from any other text. */
  mayShowUnknown({ secrets }: Recording): boolean {
    return secrets.some(({ name, shown }) => shown && !this.#values.has(name));
  }

  /** The same value gets the same name, and another value another. */
  nameFor(recording: Recording, { value, env, password }: Typed): string {
    const [known] = this.#values.entries().find(([, it]) => it !== undefined && it === value) ?? [];
    const entry = recording.secrets.find(({ name }) => name === known);
    if (entry) {
      entry.shown ||= !password;
      return entry.name;
    }
    const given = env?.toUpperCase().replace(/^ARGENT_SECRET_/, "").replace(/\W/g, "_");
    const base = given && /^[A-Z]/.test(given) ? given : password ? "PASSWORD" : "SECRET";
    let name = base;
    for (let n = 2; recording.secrets.some((it) => it.name === name); n++) name = `${base}_${n}`;
    recording.secrets.push({ name, env, shown: !password });
    this.#values.set(name, value);
    return name;
  }

  /** A text may be typed in the open first, and be known for a secret only later. */
  scrub(recording: Recording): void {
    const { secrets } = this.context.host;
    const values = [...this.#values.values()].filter((value) => value !== undefined);
    for (const act of recording.acts) {
      act.landmarks &&= act.landmarks.filter(({ words }) => !secrets.holds(words));
      if (act.kind !== "type" || !values.includes(act.text)) continue;
      act.secret = this.nameFor(recording, { value: act.text, password: false });
      Object.assign(act, { text: "", asCalled: undefined });
    }
  }
}
