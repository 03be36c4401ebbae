/** A checked command, and the entry of the table that makes one. */
import type { Capability } from "../../core/driver.ts";
import type { Size } from "../../core/geometry.ts";
import type { Platform } from "../../core/screen.ts";
import type { Device } from "../../device/device.ts";
import type { Secrets } from "../../device/secrets.ts";
import type { Position } from "../../parsing/position.ts";
import type { YamlNode } from "../../parsing/yaml_node.ts";
import type { VerbStep } from "../verb_step.ts";
import type { Options } from "./options.ts";
import type { FlowRun } from "./state.ts";
import type { Template, Value } from "./value.ts";

export type EnvMap = [name: string, value: Template][];

/** The fields that it shares with `Step` mean the same. It holds no state of a run. */
export interface Behaviour {
  needs?: Capability[];
  preflight?(device: Device): void | Promise<void>;
  platforms?: Platform[];
  when?(run: FlowRun): Promise<string | undefined>;
  act?(run: FlowRun): Promise<void>;
  children?: Command[];
  repeat?(run: FlowRun, round: number): Promise<boolean>;
  /** Variables that end with it. Each map sees those before it. */
  scopes?: EnvMap[];
  maxRetries?: Value<number>;
  always?: boolean;
}

export interface Command extends Behaviour {
  kind: string;
  title: string;
  at: Position;
  optional?: boolean;
  /** How many steps it is with all that it includes, and how many levels. */
  size: number;
  height: number;
}

export interface Flow {
  name?: string;
  app: Value<string>;
  /** The header's `appId` or `url`, as written. */
  appText: string;
  hasUrl: boolean;
  /** Android's WebViews are to be read through their DevTools socket. */
  usesDevTools: boolean;
  /** The size of its browser. Maestro has no such key, and ignores it. */
  viewport?: Size;
  tags: string[];
  properties: Record<string, string>;
  env: EnvMap;
  /** With its hooks. */
  commands: Command[];
  /** The header's `onFlowFailure`. */
  onFailure?: { at: Position; commands: Command[] };
}

/** The file that a command stands in. */
export interface FlowFile {
  folder: string;
  app: Value<string>;
  commands(node: YamlNode, what: string): Command[];
  include(node: YamlNode, what: string): Flow;
  /** A file that it names, which must exist. */
  locate(node: YamlNode, what: string): { path: string; shownAs: string };
  script(node: YamlNode, what: string): { path: string; shownAs: string; text: string };
  env(node: YamlNode | undefined, what: string): EnvMap;
  secrets: Secrets;
  /** It is checked once the whole flow has been read. */
  verbStep(words: string[], at: Position): VerbStep;
  warn(at: Position, code: string, message: string): void;
}

export interface CommandSpec {
  /** Besides `label` and `optional`. */
  keys?: readonly string[];
  /** It may stand without a value. */
  bare?: boolean;
  /** Its first key may be the whole value. */
  short?: boolean;
  build(options: Options, file: FlowFile): Behaviour;
}

export type CommandSpecs = Record<string, CommandSpec>;
