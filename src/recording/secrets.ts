/** Secrets become named variables. Their values stay in the daemon's memory. */
import type { DeviceContext } from "../runner/context.ts";
import type { Recording } from "./model.ts";
import { warn } from "./store.ts";

export interface Typed {
  value: string;
  /** The variable that it came from. */
  env?: string;
  password: boolean;
}

const memoryState = () => ({ recording: "", values: new Map<string, string>() });

export class RecordedSecrets {
  /** By name, those that this daemon masks. */
  #values: Map<string, string>;

  constructor(recording: Recording, readonly context: DeviceContext) {
    const memory = context.device.state.get(memoryState);
    if (memory.recording !== recording.id) {
      Object.assign(memory, memoryState(), { recording: recording.id });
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
    const [known] = this.#values.entries().find(([, it]) => it === value) ?? [];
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
    const values = [...this.#values.values()];
    for (const action of recording.acts) {
      action.autoWaits &&= action.autoWaits.filter(({ words }) => !secrets.holds(words));
      if (action.kind === "verb" && values.includes(action.typed ?? "")) {
        const { words, typed: value = "" } = action;
        // The text stands first, or last after "--".
        action.words = words[1] === value ? words.toSpliced(1, 1) : words.slice(0, -2);
        action.secret = this.nameFor(recording, { value, password: false });
        action.typed = undefined;
      }
      if (action.kind !== "type" || !values.includes(action.text)) continue;
      action.secret = this.nameFor(recording, { value: action.text, password: false });
      Object.assign(action, { text: "", asCalled: undefined });
    }
    recording.acts = recording.acts.filter((action) => {
      if (action.kind !== "verb" || !action.words.some((it) => secrets.holds(it))) return true;
      warn(recording, `An earlier ${action.words[0]} is left out, as it contains a secret.`);
      return false;
    });
  }
}
