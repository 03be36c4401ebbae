/** `${name}`: what was captured, else `-e`, else for a secret the environment. */
import { Failure } from "../../core/failure.ts";
import type { Context } from "../../runner/context.ts";
import type { Scenario } from "./scenario.ts";

const REFERENCE = /\$\{([A-Za-z_]\w*)\}/g;

export function namesIn(text: string | null | undefined): string[] {
  return [...text?.matchAll(REFERENCE) ?? []].map(([, name]) => name);
}

/** Whether `text` is what `template` becomes with some values. */
export function fillsIn(template: string, text: string): boolean {
  const parts = template.split(REFERENCE).filter((_, at) => at % 2 === 0);
  return new RegExp(`^${parts.map(RegExp.escape).join(".*")}$`, "s").test(text);
}

export function secretNames({ variables = {} }: Scenario): string[] {
  return Object.keys(variables).filter((name) => variables[name].secret === true);
}

/** Those that have a value, by name. */
export function secretsOf(
  scenario: Scenario,
  given: Record<string, string>,
  { env }: Context,
): [name: string, value: string][] {
  const values = new Map(Object.entries(given));
  return secretNames(scenario).flatMap((name) => {
    // The recorder names a secret after its environment variable, in lower case.
    const upper = name.toUpperCase();
    const value = values.get(name) ?? values.get(upper) ?? (env[upper] || undefined);
    return value === undefined ? [] : [[name, value]];
  });
}

export class Variables {
  readonly captured = new Map<string, string>();
  /** Those that were given as "" and used. That is most often an unset variable of a CI job. */
  #usedEmpty = new Set<string>();
  #given: Map<string, string>;
  #secrets: string[];

  constructor(scenario: Scenario, given: Record<string, string>, readonly context: Context) {
    this.#given = new Map(Object.entries(given));
    this.#secrets = secretNames(scenario);
    for (const [name, value] of secretsOf(scenario, given, context)) {
      this.#given.set(name, value);
      context.host.secrets.add(value);
    }
  }

  get(name: string): string | undefined {
    return this.captured.get(name) ?? this.#given.get(name);
  }

  capture(name: string, value: string): void {
    const { secrets } = this.context.host;
    if (this.isSecret(name)) secrets.add(value);
    else secrets.addVariable(name, value);
    this.captured.set(name, value);
  }

  /** Takes over from the run that this one resumes. What was given again stays. */
  inherit(earlier: Variables): void {
    this.#given = new Map([...earlier.#given, ...this.#given]);
    for (const [name, value] of earlier.captured) this.captured.set(name, value);
  }

  isSecret(name: string): boolean {
    return this.#secrets.includes(name);
  }

  require(name: string): string {
    const value = this.get(name);
    if (value === "" && !this.captured.has(name)) this.#usedEmpty.add(name);
    if (value !== undefined) return value;
    throw new Failure("TEST_FAILED", `The variable ${name} has no value: no step has captured it`);
  }

  takeWarnings(): string[] {
    const names = [...this.#usedEmpty];
    this.#usedEmpty.clear();
    return names.map((name) => `\${${name}} is empty. Set it with -e ${name}=VALUE`);
  }

  expand(text: string, escape = (value: string) => value): string {
    return text.replace(REFERENCE, (_, name) => escape(this.require(name)));
  }
}
