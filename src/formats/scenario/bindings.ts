/** `NAME.bindings.json`: what a scenario's descriptions and judged assertions were tied to. */
import { basename, dirname, join, stem } from "../../core/path.ts";
import { ROLES } from "../../core/screen.ts";
import { isJsonObject, parseJson, parseJsonTree, positionOf } from "../../parsing/json.ts";
import { pointerTo } from "../../parsing/pointer.ts";
import { invalidFile } from "../../parsing/position.ts";
import type { Query } from "../../screen/query.ts";
import { MATCH_MODES } from "../../screen/text.ts";
import { confine } from "../../workspace/confine.ts";
import { withLock, writeAtomic } from "../../workspace/files.ts";
import { readStored } from "../../workspace/stored.ts";
import { expectedOf, type ScenarioAssertion } from "./scenario.ts";

export const BINDINGS_VERSION = 1;

export interface Neighbour {
  id?: string;
  text?: string;
}

/** A query, or the `nth` element of a `role` that comes `after` or `before` a neighbour. */
export interface BoundLocator extends Query {
  after?: Neighbour;
  before?: Neighbour;
}

export interface Binding {
  /** The most durable first. */
  ways: BoundLocator[];
  /** The form of its text, such as `$9` for a price, where the text itself is not a way. */
  shape?: string;
}

/** What proves an assertion that would otherwise need a judge. */
export interface Proof {
  /** The assertion as it was bound. Once that is edited, the proof no longer counts. */
  of: string;
  /** Its description then, which is all that some assertions claim. Version 0.1.0 did not keep it. */
  description?: string;
  shows?: Query;
  /** Relative to the scenario. */
  image?: string;
}

export interface Bindings {
  /** By description, or by `keyFor` it and one step. */
  targets: Record<string, Binding>;
  /** By id. */
  assertions: Record<string, Proof>;
}

export function bindingsPath(scenarioPath: string): string {
  return join(dirname(scenarioPath), `${stem(scenarioPath)}.bindings.json`);
}

export function keyFor(description: string, stepId?: string): string {
  return stepId === undefined ? description : `${description} @${stepId}`;
}

/** The key of the binding that holds in that step or assertion, if there is one. */
export function boundKey({ targets }: Bindings, description: string, id: string) {
  return [keyFor(description, id), description].find((key) => Object.hasOwn(targets, key));
}

export function gistOf(assertion: ScenarioAssertion): string {
  const { type, element_description, operator, expected_count, pattern, after_step } = assertion;
  const parts = [element_description, expectedOf(assertion), pattern, operator, expected_count];
  return [type, ...parts, "after", after_step].filter((part) => part !== undefined).join(" ");
}

export function proofOf({ assertions }: Bindings, assertion: ScenarioAssertion): Proof | undefined {
  const proof = Object.hasOwn(assertions, assertion.id) ? assertions[assertion.id] : undefined;
  const { of, description = assertion.description } = proof ?? {};
  return of === gistOf(assertion) && description === assertion.description ? proof : undefined;
}

/** Empty if the scenario has none. A damaged file is `INVALID_FILE`, and is left as it is. */
export function readBindings(scenarioPath: string): Bindings {
  const path = bindingsPath(scenarioPath);
  const text = readStored(path);
  if (text === undefined) return { targets: {}, assertions: {} };
  const stored = parseJson(text, path);
  const fault = faultIn(stored);
  if (fault) throw invalidFile(positionOf(parseJsonTree(text, path), fault[0]), fault[1]);
  const { targets = {}, assertions = {} } = stored as Partial<Bindings>;
  return { targets, assertions };
}

function faultIn(stored: unknown): [pointer: string, reason: string] | undefined {
  if (!isJsonObject(stored) || stored.version !== BINDINGS_VERSION) {
    return ["", `"version" must be ${BINDINGS_VERSION}`];
  }
  const { targets = {}, assertions = {} } = stored;
  if (!isJsonObject(targets) || !isJsonObject(assertions)) {
    return ["", "targets and assertions must be objects"];
  }

  for (const [key, binding] of Object.entries(targets)) {
    const ways = isJsonObject(binding) && binding.ways;
    if (Array.isArray(ways) && ways.length > 0 && ways.every(isLocator)) continue;
    return [
      pointerTo("targets", key),
      `"${key}" needs "ways", each with an id, text, label or role`,
    ];
  }
  for (const [id, proof] of Object.entries(assertions)) {
    if (isJsonObject(proof) && (isLocator(proof.shows) || typeof proof.image === "string")) {
      continue;
    }
    return [pointerTo("assertions", id), `"${id}" needs "shows" or "image"`];
  }
}

const isWords = (value: unknown) => typeof value === "string" && value.trim() !== "";
const isNeighbour = (value: unknown) => isJsonObject(value) && isWords(value.id ?? value.text);
const LOCATOR_KEYS: Record<string, (value: unknown) => boolean> = {
  id: isWords,
  text: isWords,
  label: isWords,
  within: isWords,
  after: isNeighbour,
  before: isNeighbour,
  role: (value) => ROLES.some((role) => role === value),
  match: (value) => MATCH_MODES.some((mode) => mode === value),
  nth: (value) => Number.isInteger(value) && Number(value) >= 0,
};

/** A misspelt key would leave a way that matches more than was meant. */
function isLocator(locator: unknown): boolean {
  return isJsonObject(locator) && ["id", "text", "label", "role"].some((key) => key in locator) &&
    Object.entries(locator).every(([key, value]) =>
      Object.hasOwn(LOCATOR_KEYS, key) && LOCATOR_KEYS[key](value)
    );
}

/** Changes the file atomically, under a lock, and gives its path. */
export async function updateBindings(
  scenarioPath: string,
  change: (bindings: Bindings) => void,
): Promise<string> {
  const path = confine(bindingsPath(scenarioPath), [dirname(scenarioPath)]);
  await withLock(join(dirname(path), `.${basename(path)}.lock`), () => {
    const bindings = readBindings(scenarioPath);
    change(bindings);
    return writeAtomic(path, `${print({ version: BINDINGS_VERSION, ...bindings })}\n`);
  });
  return path;
}

/** One way to a line, so that a change reads well in a diff. */
function print(value: unknown, indent = ""): string {
  const inner = `${indent}  `;
  const block = (open: string, lines: string[], close: string) =>
    lines.length === 0
      ? open + close
      : `${open}\n${inner}${lines.join(`,\n${inner}`)}\n${indent}${close}`;
  const oneLine = (locator: unknown) => JSON.stringify(locator, null, 1).replace(/\n */g, " ");
  if (Array.isArray(value)) return block("[", value.map(oneLine), "]");
  if (!isJsonObject(value)) return JSON.stringify(value);
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return block(
    "{",
    entries.map(([key, item]) => `${JSON.stringify(key)}: ${print(item, inner)}`),
    "}",
  );
}
