/**
 * Values that must not be shown, kept in memory only. What a verb was given lasts as long as the
 * daemon; what a test was given ends with the test.
 */
import { resolve } from "../core/path.ts";
import type { ScreenNode } from "../core/screen.ts";
import { quote, wordsIn } from "../screen/text.ts";
import { shownRole } from "../screen/tree.ts";
import { searchFor, type Span } from "./secret_search.ts";

export const MASK = "[secret]";

/** Words of our own, which a secret that happens to be "pass" must not turn into nonsense. */
const STRUCTURAL = new Set([
  ...["status", "kind", "code", "type", "role", "format", "platform", "schema_version", "recovery"],
  ...["device", "ref", "trace_id", "snapshot_id", "capture_id", "operation_id", "resume_token"],
  ...["run_id", "scenario_id", "step_id", "assertion_id", "assertion", "timestamp", "startedAt"],
]);

/** Tried on a name's words, joined by "_". */
const SECRET_NAME = new RegExp(
  "pass_?(word|wd|code|phrase)|secret|token|credential|cookie|(api|private|access|auth)_?key|" +
    "(^|_)(pass|pwd?|pin|otp|cvv|cvc)\\d*($|_)|(^|_)key\\d*$",
);
/** What an unset variable and a switch such as `SHOW_PASSWORD` come to. */
const NO_SECRETS = ["undefined", "null", "true", "false"];
/** For what nobody has called a secret. Masking every "1" would spoil a report. */
const SHORTEST_INFERRED = 4;
/** A longer secret is not in a file's name by chance. */
const LONGEST_IN_A_PATH = 12;

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(wordsIn(name).join("_"));
}

/** Unlike words such as `spring2025`, an address or an element's id, which secret names hold too. */
export function looksGenerated(value: string): boolean {
  return /^[^\s:]{8,}$/.test(value) && /\d[a-z]+\d|[a-z\d]{24}/i.test(value);
}

/** The values of such parameters as `?token=`, as the address spells them. */
export function tokensIn(url: string): string[] {
  return [...url.matchAll(/[?&#]([\w.-]{1,60})=([^&#\s]+)/g)]
    .filter(([, name, value]) => isSecretName(name) && looksGenerated(value))
    .map(([, , value]) => value);
}

/** A text that is too short to be masked by itself is masked with its role, as an outline has it. */
function withRoleIfShort(node: ScreenNode): string | undefined {
  const isShort = node.text !== "" && node.text.length < SHORTEST_INFERRED;
  return isShort ? `${shownRole(node)} ${quote(node.text)}` : undefined;
}

interface Scope {
  values: Set<string>;
  outer?: Scope;
  /** By test file, the secrets of the runs that wait to be resumed. All scopes share it. */
  paused: Map<string, string[]>;
}

export class Secrets {
  #scope: Scope;
  #folders: string[];
  #search?: { key: string; find(text: string): Span[] };

  constructor(scope: Scope = { values: new Set(), paused: new Map() }, folders: string[] = []) {
    this.#scope = scope;
    this.#folders = folders;
  }

  /** The same secrets, for a call whose relative paths start from one of `folders`. */
  withPathsFrom(folders: string[]): Secrets {
    return new Secrets(this.#scope, folders);
  }

  /** A scope for one test. It masks these secrets too, and what it is given stays in it. */
  forTest(): Secrets {
    const outer = this.#scope;
    return new Secrets({ values: new Set(), outer, paused: outer.paused }, this.#folders);
  }

  /** The test waits for its agent, whose calls must not show its secrets meanwhile. */
  pause(file: string): void {
    this.#scope.paused.set(file, [...this.#scope.values]);
  }

  /** Takes over the secrets of the test's paused run, if it has one. */
  takeOver(file: string): void {
    for (const value of this.#scope.paused.get(file) ?? []) this.add(value);
    this.#scope.paused.delete(file);
  }

  add(secret: string): void {
    if (secret.trim() !== "") this.#scope.values.add(secret.trim());
  }

  /** For a part of a secret, or what went into a password field. */
  addUnlessShort(text: string): void {
    if (text.length >= SHORTEST_INFERRED) this.add(text);
  }

  /** What stays in a field that held a secret, once its last characters are erased. */
  addRestOf(text: string, erased: number): void {
    if (this.maskText(text) === MASK) this.addUnlessShort(text.slice(0, -erased));
  }

  /**
   * For one of the boxes that a secret is spread over. A short part is masked only in a test: after a
   * verb it would hide every such element for as long as the daemon runs.
   */
  addBox(box: ScreenNode, { inTest }: { inTest: boolean }): void {
    this.addUnlessShort(box.text);
    if (inTest) this.add(withRoleIfShort(box) ?? "");
  }

  /** In every format, a variable is a secret if its name looks like one. An address's password is one too. */
  addVariable(name: string, value: string): void {
    if (isSecretName(name) && !NO_SECRETS.includes(value)) this.add(value);
    this.addCredentialsIn(value);
  }

  /**
   * The user name goes with the password, so that one such as "test" is not masked elsewhere. A long
   * name with no password is a token. In a sentence, a port or a colon may end the address.
   * A token among its parameters is added too.
   */
  addCredentialsIn(url = ""): void {
    this.add(
      /^[\w+.-]+:\/\/([^\s/?#:]*:(?!\d*[,.]?\s)[^/?#]+|[^\s/?#]{12,})@/.exec(url)?.[1] ?? "",
    );
    for (const token of tokensIn(url)) this.add(token);
  }

  get isEmpty(): boolean {
    return this.#values().length === 0;
  }

  holds(text: string): boolean {
    return this.maskText(text) !== text;
  }

  isShownBy(node: ScreenNode): boolean {
    return [node.text || node.hint, withRoleIfShort(node)].some((it) => !!it && this.holds(it));
  }

  maskText(text: string): string {
    return this.mask(text);
  }

  /** A copy of plain data with every secret in its strings masked. */
  mask<T>(value: T): T {
    const values = this.#values();
    if (values.length === 0) return value;
    const key = JSON.stringify(values);
    if (this.#search?.key !== key) this.#search = { key, find: searchFor(values) };
    const { find } = this.#search;
    return mapStrings(value, (text) => this.#cover(text, find(text))) as T;
  }

  #values(): string[] {
    const values = [...this.#scope.paused.values()].flat();
    for (let scope: Scope | undefined = this.#scope; scope; scope = scope.outer) {
      values.push(...scope.values);
    }
    return values;
  }

  #cover(text: string, spans: Span[]): string {
    let [masked, done] = ["", 0];
    for (const span of spans) {
      if (isInMask(text, span) || isInPath(text, span, this.#folders)) continue;
      masked += text.slice(done, span[0]) + MASK;
      done = span[1];
    }
    return masked + text.slice(done);
  }
}

function mapStrings(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (!value || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      key,
      STRUCTURAL.has(key) && typeof item !== "object" ? item : mapStrings(item, change),
    ]),
  );
}

/** Masking twice changes nothing. */
function isInMask(text: string, [start, end]: Span): boolean {
  const at = text.lastIndexOf(MASK, start);
  return at >= 0 && end <= at + MASK.length;
}

const PATH_END = /[^\s"'`=,;:?#|()<>]*$/;
const NAME_START = /^[^\s"'`=,;:?#|()<>/\\]*[\p{L}\p{N}]/u;
const LONGEST_PATH = 400;

/** Masking "test" in the path of a real `tests/a.yaml` would break it, and give the secret away. */
function isInPath(text: string, [start, end]: Span, folders: string[]): boolean {
  const found = text.slice(start, end);
  if (found.length > LONGEST_IN_A_PATH || /[/\\]/.test(found)) return false;
  const before = text.slice(Math.max(0, start - LONGEST_PATH), start);
  const after = text.slice(end, end + LONGEST_PATH);
  // A path is a word of a message, or the whole text, and then it may hold spaces.
  const readings = [
    [PATH_END.exec(before)![0], NAME_START.exec(after)?.[0] ?? ""],
    [before, after.split(/[/\\]/)[0]],
  ];
  return readings.some(([head, tail]) => {
    const isPath = /[/\\]/.test(head + after.charAt(tail.length)) || /\.\w+$/.test(tail);
    return isPath && folders.some((folder) => isThere(resolve(folder, head + found + tail)));
  });
}

/** Any text may be tried, so any fault means no. */
function isThere(path: string): boolean {
  try {
    Deno.lstatSync(path);
    return true;
  } catch {
    return false;
  }
}
