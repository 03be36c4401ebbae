/** A flow's variables, and filling in `${...}`. */
import type { Secrets } from "../../device/secrets.ts";
import type { Position } from "../../parsing/position.ts";
import type { Scripts } from "./script/scripts.ts";
import { comparedOutputs, type Part, requiredNames } from "./template.ts";

/** Words that mean something to a script though no variable has their name. */
const SCRIPT_WORDS = /^(output|maestro|http|json|faker|relativePoint|true|false|null|this)$/;

/** A text whose `${...}` are filled in. */
export interface Filled {
  text: string;
  /** Says which value it lacks. A variable passes this on to the texts that use it. */
  gap?: string;
  /** A name in it that came to "". The flow may mean that, unless nothing else is left. */
  blank?: string;
}

const PLAIN_NAME = /^[A-Za-z_]\w*$/;
const DOTTED_NAME = /^[A-Za-z_][\w.]*$/;
const PROPERTY = /^\w+(\.\w+|\[\d+\])+$/;

function howToSet(name: string): string {
  const shell = name.startsWith("MAESTRO_")
    ? "or in the shell"
    : "since only MAESTRO_* names come from the shell";
  return `Set it with -e ${name}=VALUE, ${shell}`;
}

/** A variable from `-e` or the shell. An empty one is most often an unset variable of the CI job. */
export function givenVariable(name: string, text: string): Filled {
  return { text, gap: text === "" ? `\${${name}} is empty. ${howToSet(name)}` : undefined };
}

/** For a text that a step types, seeks or opens. */
export function usedText({ text, gap, blank }: Filled, warnings: string[] = []): string {
  const isNothing = blank && text.replace(/\.[*+]/g, "").trim() === "";
  const warning = gap ??
    (isNothing && `\${${blank}} is empty${PLAIN_NAME.test(blank) ? `. ${howToSet(blank)}` : ""}`);
  if (warning && !warnings.includes(warning)) warnings.push(warning);
  return text;
}

export class Variables {
  #values = new Map<string, Filled>();

  constructor(readonly scripts: Scripts, readonly secrets: Secrets) {}

  define(entries: [name: string, value: Filled][]): void {
    for (const [name, { text }] of entries) this.secrets.addVariable(name, text);
    this.#values = new Map([...this.#values, ...entries]);
  }

  /** What `body` defines ends with it. */
  async scoped(body: () => Promise<void>): Promise<void> {
    const outer = this.#values;
    try {
      await body();
    } finally {
      this.#values = outer;
    }
  }

  async fill(parts: Part[], at: Position, log?: string[]): Promise<Filled> {
    const filled: Filled = { text: "" };
    for (const part of parts) {
      if (typeof part === "string") {
        filled.text += part;
        continue;
      }
      const code = part.expression.trim();
      const value = await this.#evaluate(code, at, log);
      filled.text += value;
      filled.gap ??= this.#gapIn(code, value);
      if (value === "" && DOTTED_NAME.test(code)) filled.blank ??= code;
    }
    return filled;
  }

  /** Says which variable a condition reads, though it has no value or is empty. */
  async gapInCondition(parts: Part[], at: Position): Promise<string | undefined> {
    const code = parts.flatMap((it) => typeof it === "string" ? [] : it.expression);
    return code.flatMap(requiredNames).filter((name) => this.#values.get(name)?.text !== "null")
      .map((name) => this.#gapOf(name)).find(Boolean) ??
      await this.#gapInOutput(code.flatMap(comparedOutputs), at);
  }

  /** Such a value differs from any text, so a check that something has changed could not fail. */
  async #gapInOutput(paths: string[], at: Position): Promise<string | undefined> {
    for (const path of paths) {
      const value = path.replaceAll(".", "?.");
      const code = `Number.isNaN(${value}) ? "NaN" : typeof ${value}`;
      const kind = await this.scripts.run({ code, ...at, variables: [] });
      if (kind === "undefined") return `\${${path}} has no value, so it reads "undefined"`;
      if (kind === "NaN") return `\${${path}} is NaN`;
    }
  }

  #gapOf(name: string): string | undefined {
    if (this.#values.has(name) || name in globalThis) return this.#values.get(name)?.gap;
    return `\${${name}} is not set, so it reads "undefined". ${howToSet(name)}`;
  }

  #gapIn(code: string, value: string): string | undefined {
    if (this.#values.has(code)) return this.#values.get(code)!.gap;
    if (value === "null" && code === "maestro.copiedText") {
      return "${maestro.copiedText} is null: nothing was copied";
    }
    if (["null", "[object Object]"].includes(value) && PROPERTY.test(code)) {
      return `\${${code}} reads "${value}". Name a value that has a text`;
    }
    if (value === "NaN" && !code.includes("NaN")) return `\${${code}} is NaN`;
    if (!value.includes("undefined") || code.includes("undefined")) return;
    const names = PLAIN_NAME.test(code)
      ? [code]
      : code.match(/(?<![\w.'"])[A-Z][A-Z\d_]+\b/g) ?? [];
    return names.map((name) => this.#gapOf(name)).find(Boolean) ??
      (value === "undefined" ? `\${${code}} has no value, so it reads "undefined"` : undefined);
  }

  #texts(): [name: string, text: string][] {
    return [...this.#values].map(([name, { text }]) => [name, text]);
  }

  async runFile(
    file: { path: string; shownAs: string; text: string },
    log: string[],
  ): Promise<void> {
    const { path, shownAs, text } = file;
    await this.scripts.run({ code: text, file: shownAs, path, variables: this.#texts() }, log);
  }

  /** No script can change a variable beyond its own end, so a plain name needs no interpreter. */
  async #evaluate(code: string, at: Position, log?: string[]): Promise<string> {
    if (code === "") return "";
    const known = this.#values.get(code)?.text ?? this.scripts.knownValue(code);
    if (known !== undefined) return known;
    if (PLAIN_NAME.test(code) && !SCRIPT_WORDS.test(code) && !(code in globalThis)) {
      return "undefined";
    }
    const value = await this.scripts.run({ code, ...at, variables: this.#texts() }, log);
    // `output.user.password` is as secret as `PASSWORD`.
    this.secrets.addVariable(/\w*$/.exec(code.slice(-100))![0], value);
    return value;
  }
}
