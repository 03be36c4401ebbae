/** Reading a flow and all that it names, each file once. */
import { type Failure, hasCode } from "../../core/failure.ts";
import { type Size, viewportIn } from "../../core/geometry.ts";
import { checkLimit } from "../../core/limits.ts";
import { nearest } from "../../core/nearest.ts";
import { dirname, relative, resolve } from "../../core/path.ts";
import { formatPosition, invalidFile, quoted } from "../../parsing/position.ts";
import { readSource } from "../../parsing/text.ts";
import { parseYaml } from "../../parsing/yaml.ts";
import { asList, asMap, asText, type YamlMap, type YamlNode } from "../../parsing/yaml_node.ts";
import type { Context } from "../../runner/context.ts";
import type { Source, Warning } from "../../runner/test.ts";
import { cutTextsIn } from "../cut_text.ts";
import { VerbStep } from "../verb_step.ts";
import type { Command, EnvMap, Flow, FlowFile } from "./command.ts";
import { commandOf, measured, sizeOf } from "./commands/table.ts";
import { templateOf, type Value, valueOf } from "./value.ts";

const SHAPE = "A flow is a header with `appId`, then a line `---`, then a list of commands.";

const MOST_FAULTS = 20;
const HEADER_KEYS = [
  ...["appId", "url", "name", "tags", "env", "properties", "onFlowStart", "onFlowComplete"],
  ...["onFlowFailure", "jsEngine", "androidWebViewHierarchy", "viewport"],
];

export function isEmpty(node: YamlNode): boolean {
  return node.kind === "scalar" && node.value === null;
}

/** A key with nothing after it counts as absent. */
export function presentKeys(node: YamlNode, what: string): Record<string, YamlNode | undefined> {
  const keys = asMap(node, what);
  for (const name in keys) if (isEmpty(keys[name]!)) delete keys[name];
  return keys;
}

/** One text, or a list of them. */
export function textsOf(node: YamlNode | undefined, what: string): string[] {
  return (node?.kind === "list" ? node.items : node ? [node] : []).map((it) => asText(it, what));
}

/** Maestro ignores them in silence, so a misspelt hook never runs. */
function warnOfUnknownKeys({ entries }: YamlMap, file: FlowFile): void {
  for (const [name, { key }] of entries) {
    if (HEADER_KEYS.includes(name)) continue;
    const near = nearest(name, HEADER_KEYS);
    const next = near ? `Did you mean "${near}"?` : "Remove it, or move it under `properties`.";
    file.warn(key, "UNKNOWN_KEY", `the header's key ${quoted(name)} is ignored. ${next}`);
  }
}

function asViewport(node: YamlNode): Size {
  const size = viewportIn(asText(node, "viewport"));
  if (size) return size;
  throw invalidFile(node.at, "viewport must be WIDTHxHEIGHT, such as 390x844");
}

function documentsOf({ text, shownAs }: Source): [header: YamlMap, body: YamlNode] {
  const [header, body, extra] = parseYaml(text, shownAs).filter((node) => !isEmpty(node));
  if (extra) throw invalidFile(extra.at, "a third YAML document starts here", SHAPE);
  if (header?.kind === "map" && body) return [header, body];
  const lack = header?.kind === "map" ? "commands" : "header";
  throw invalidFile(header?.at ?? { file: shownAs }, `the flow has no ${lack}`, SHAPE);
}

/** Also for a name that no file can have. */
function realFile(path: string): string | undefined {
  try {
    return Deno.statSync(path).isFile ? Deno.realPathSync(path) : undefined;
  } catch {
    return undefined;
  }
}

export class Loader {
  readonly warnings: Warning[] = [];
  readonly verbSteps: VerbStep[] = [];
  #flows = new Map<string, Flow>();
  #scripts = new Map<string, string>();
  /** The flows being read, outermost first, by their real paths. */
  #open = new Map<string, string>();
  /** The wrong commands so far. Reading goes on past them, so that one try finds them all. */
  #faults: Failure[] = [];
  #depth = 0;
  #commands = 0;

  constructor(readonly context: Pick<Context, "cwd" | "host">) {}

  /** Throws the first fault, with the others as `more_errors`. */
  load(source: Source): Flow {
    const flow = this.#flow(source);
    const [first, ...others] = new Map(this.#faults.map((it) => [it.message, it])).values();
    if (!first) return flow;
    const more_errors = others.slice(0, MOST_FAULTS).map(({ message }) => message);
    throw others.length > 0 ? first.with({ details: { more_errors } }) : first;
  }

  #flow(source: Source): Flow {
    const real = realFile(source.path) ?? source.path;
    this.#open.set(real, source.shownAs);
    using _reading = { [Symbol.dispose]: () => void this.#open.delete(real) };
    const flow = this.#read(source);
    this.#flows.set(real, flow);
    checkLimit("steps", sizeOf(flow.commands), source.shownAs);
    return flow;
  }

  #read(source: Source): Flow {
    const [top, body] = documentsOf(source);
    const header = presentKeys(top, "the header");
    const { url, appId, name, jsEngine, properties, onFlowFailure } = header;
    if (!url && !appId) {
      const slip = nearest("appId", Object.keys(header));
      const found = slip ? `, and has ${quoted(slip)}` : "";
      throw invalidFile(top.at, `the header needs \`appId\` or \`url\`${found}`, SHAPE);
    }
    if (jsEngine && asText(jsEngine, "jsEngine").toLowerCase() === "rhino") {
      throw invalidFile(jsEngine.at, "jsEngine: rhino is not supported", "Remove the line.");
    }
    const { androidWebViewHierarchy: webViews } = header;
    const app = url ? valueOf(url, "url", asText) : valueOf(appId!, "appId", asText);
    const file = this.#fileAt(dirname(source.path), app);
    warnOfUnknownKeys(top, file);
    this.warnings.push(...[top, body].flatMap(cutTextsIn));
    const hook = (kind: string, always: boolean): Command[] => {
      const node = header[kind];
      return node
        ? [
          measured({ kind, title: kind, at: node.at, always, children: file.commands(node, kind) }),
        ]
        : [];
    };
    return {
      name: name && asText(name, "name"),
      app,
      appText: asText(url ?? appId!, "appId"),
      hasUrl: !!url,
      usesDevTools: !!webViews &&
        asText(webViews, "androidWebViewHierarchy").toLowerCase() === "devtools",
      viewport: header.viewport && asViewport(header.viewport),
      tags: textsOf(header.tags, "tags"),
      properties: Object.fromEntries(
        Object.entries(properties ? presentKeys(properties, "properties") : {})
          .map(([key, node]) => [key, asText(node!, `properties.${key}`)]),
      ),
      env: file.env(header.env, "env"),
      commands: [
        ...hook("onFlowStart", false),
        ...file.commands(body, "the part after `---`"),
        ...hook("onFlowComplete", true),
      ],
      onFailure: onFlowFailure &&
        { at: onFlowFailure.at, commands: file.commands(onFlowFailure, "onFlowFailure") },
    };
  }

  #fileAt(folder: string, app: Value<string>): FlowFile {
    const file: FlowFile = {
      folder,
      app,
      commands: (node, what) => this.#list(node, what, file),
      include: (node, what) => this.#include(node, this.#locate(folder, node, what)),
      locate: (node, what) => this.#locate(folder, node, what),
      script: (node, what) => {
        const { path, real, shownAs } = this.#locate(folder, node, what);
        if (!this.#scripts.has(real)) this.#scripts.set(real, readSource(path, shownAs));
        return { path, shownAs, text: this.#scripts.get(real)! };
      },
      env: (node, what) => this.#env(node, what),
      secrets: this.context.host.secrets,
      verbStep: (words, at) => {
        const step = new VerbStep(words, at, folder);
        this.verbSteps.push(step);
        return step;
      },
      warn: (at, code, message) =>
        this.warnings.push({ code, path: formatPosition(at), message, strict: true }),
    };
    return file;
  }

  #list(node: YamlNode, what: string, file: FlowFile): Command[] {
    const items = asList(node, what);
    checkLimit("steps", this.#commands += items.length, node.at.file);
    checkLimit("nesting", ++this.#depth, node.at.file);
    const commands = items.flatMap((item) => {
      try {
        return commandOf(item, file);
      } catch (error) {
        if (!hasCode(error, "INVALID_FILE")) throw error;
        this.#faults.push(error);
        return [];
      }
    });
    this.#depth--;
    return commands;
  }

  #locate(folder: string, node: YamlNode, what: string) {
    const name = asText(node, what);
    const path = resolve(folder, name);
    const [real, shownAs] = [realFile(path), relative(this.context.cwd, path)];
    if (real) return { path, real, shownAs };
    const hint = name.includes("${")
      ? "A path cannot contain ${...}: all files are loaded before the first step."
      : `A path is relative to the file that names it, so mauto looked for ${shownAs}.`;
    throw invalidFile(node.at, `there is no such file: ${what} names ${quoted(name)}`, hint);
  }

  #include(
    node: YamlNode,
    { path, real, shownAs }: Record<"path" | "real" | "shownAs", string>,
  ): Flow {
    if (this.#open.has(real)) {
      const chain = [...this.#open.values(), shownAs].join(" → ");
      throw invalidFile(
        node.at,
        `the flows include each other in a cycle: ${chain}`,
        "Use `repeat` for a loop.",
      );
    }
    const known = this.#flows.get(real);
    const flow = known ?? this.#flow({ path, shownAs, text: readSource(path, shownAs) });
    if (!known && flow.onFailure) {
      const message = "onFlowFailure runs only in the top-level flow, not in an included one";
      this.warnings.push({ code: "UNUSED_HOOK", path: formatPosition(flow.onFailure.at), message });
    }
    return flow;
  }

  #env(node: YamlNode | undefined, what: string): EnvMap {
    if (!node || isEmpty(node)) return [];
    return Object.entries(asMap(node, what)).map(([name, entry]) => {
      const isBlank = entry!.kind === "scalar" && entry!.text === "";
      const value = templateOf(isBlank ? "" : asText(entry!, `${what}.${name}`), entry!.at);
      this.context.host.secrets.addVariable(name, value.fixed ?? "");
      return [name, value];
    });
  }
}
