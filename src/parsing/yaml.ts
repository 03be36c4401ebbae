/** YAML 1.2 to `YamlNode`s. The library is slow to load: import this file only when it is needed. */
import {
  CST,
  type Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  parseAllDocuments,
  type ParsedNode,
  type Scalar,
  type YAMLError,
  type YAMLMap,
} from "yaml";
import type { Failure } from "../core/failure.ts";
import { checkLimit, limitExceeded, LIMITS } from "../core/limits.ts";
import { shorten } from "../core/shorten.ts";
import { invalidFile, type Position, positionsIn } from "./position.ts";
import { refuseRepeatedKey, type YamlMap, type YamlNode, type YamlScalar } from "./yaml_node.ts";

/** One node for each document. An empty document is a null scalar; an empty file has none. */
export function parseYaml(text: string, file: string): YamlNode[] {
  checkLength(text, file);
  const positionAt = positionsIn(text, file);
  try {
    // The library's own check for duplicate keys takes quadratic time.
    const documents = parseAllDocuments(text, {
      uniqueKeys: false,
      schema: "core",
      prettyErrors: false,
    });
    const reports = "empty" in documents ? [documents] : documents;
    const [error] = reports.flatMap(({ errors, warnings }) => [
      ...errors,
      ...warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED"),
    ]);
    if (error?.code === "RESOURCE_EXHAUSTION") throw limitExceeded("nesting", file);
    if (error) throw syntaxFailure(error, text, positionAt);
    return documents.map((document) => new Converter(text, positionAt).document(document));
  } catch (error) {
    throw error instanceof RangeError ? limitExceeded("nesting", file) : error;
  }
}

/** Lexing alone is quick, and takes no memory. A token has at least one character. */
function checkLength(text: string, file: string): void {
  if (text.length <= LIMITS.yamlTokens.max) return;
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (lexeme !== CST.SCALAR) checkLimit("yamlTokens", ++count, file);
  }
}

const QUOTE_IT = "If this is text, put it in quotes.";

const PLAIN_CAUSES: Partial<Record<YAMLError["code"], [reason: string, hint: string]>> = {
  BLOCK_AS_IMPLICIT_KEY: [
    "a second `key:` starts inside this value",
    "Quote text that contains `: `, and indent the keys of one map equally.",
  ],
  MULTILINE_IMPLICIT_KEY: [
    "this line does not belong to the map above it",
    "Check its indentation and its colon. In a Maestro flow, put a line `---` before the commands.",
  ],
  TAG_RESOLVE_FAILED: [
    "a value that starts with ! is a YAML tag, and this one is unknown",
    QUOTE_IT,
  ],
  BAD_DQ_ESCAPE: [
    "this is not an escape that double quotes allow",
    "Use single quotes, or write a backslash as \\\\.",
  ],
};

function syntaxFailure(
  error: YAMLError,
  text: string,
  positionAt: (offset: number) => Position,
): Failure {
  const at = positionAt(Math.max(error.pos[0], 0));
  const lineStart = error.pos[0] - at.column + 1;
  const line = text.slice(lineStart, lineStart + 1000);
  if (line.startsWith("```")) {
    return invalidFile(at, "this is a Markdown code fence", "Keep only the YAML inside it.");
  }
  if (GLUED_KEY.test(line)) return gluedKey(at);
  const indent = /^[ \t\u00a0]*/.exec(line)?.[0] ?? "";
  if (error.code === "TAB_AS_INDENT" || indent.includes("\t")) {
    return invalidFile(at, "this line is indented with a tab", "YAML allows only spaces there.");
  }
  if (indent.includes("\u00a0")) return noBreakIndent(at);
  const [reason, hint] = PLAIN_CAUSES[error.code] ?? [
    `this is not valid YAML: ${shorten(error.message.split(/: "|\n/)[0], 200)}`,
    `Check the indentation, quotes and brackets here. ${QUOTE_IT}`,
  ];
  return invalidFile(at, reason, hint);
}

/** YAML reads such a line as one text, which `assertNotVisible` would never find. */
const GLUED_KEY = /^[ -]*[A-Za-z][\w-]*:\u00a0/;

/** The end of `Order #1001 paid`, `Flat #4` or `Order #${ID}`, unlike the comment `#2 go back`. */
const LIKE_TEXT = /^ #(\d{3}|\d+[A-Z,]|\d+ *(\r?\n|$)|\$\{)/;

function gluedKey(at: Position): Failure {
  const hint = `Replace it with a plain space. ${QUOTE_IT}`;
  return invalidFile(at, "the colon after this key is followed by a no-break space", hint);
}

function noBreakIndent(at: Position): Failure {
  const hint = "Replace them with plain spaces; they come with text copied from a web page.";
  return invalidFile(at, "this line is indented with no-break spaces", hint);
}

/** The library's own conversion loses the places, and the characters of `00420`. */
class Converter {
  #anchors = new Map<string, YamlNode>();
  #hasAliases = false;

  constructor(readonly text: string, readonly positionAt: (offset: number) => Position) {}

  document(document: Document.Parsed): YamlNode {
    const root = this.#node(document.contents, this.positionAt(document.range[0]), 0);
    try {
      // The library refuses aliases that multiply without end.
      if (this.#hasAliases) document.toJS({ maxAliasCount: LIMITS.yamlAliases.max });
    } catch {
      throw limitExceeded("yamlAliases", root.at.file);
    }
    return root;
  }

  /** `depth` counts the collections around the node. `near` places one that was left out. */
  #node(source: ParsedNode | null, near: Position, depth: number): YamlNode {
    if (!source) return { kind: "scalar", text: "", value: null, quoted: false, at: near };
    const at = this.positionAt(source.range[0]);
    if (isAlias(source)) return this.#alias(source.source, at);
    const node = isScalar(source)
      ? this.#scalar(source, at)
      : this.#collection(source, at, depth + 1);
    if (source.anchor) this.#anchors.set(source.anchor, node);
    return node;
  }

  #alias(name: string, at: Position): YamlNode {
    const node = this.#anchors.get(name);
    this.#hasAliases = true;
    if (node) return { ...node, at };
    throw invalidFile(
      at,
      "a value that starts with * is an alias, and no earlier anchor has this name",
      QUOTE_IT,
    );
  }

  #scalar({ source: text, value, type, range }: Scalar.Parsed, at: Position): YamlScalar {
    if (type === "PLAIN" && GLUED_KEY.test(text)) {
      if (GLUED_KEY.test(this.text.slice(range[0] - at.column + 1, range[1]))) throw gluedKey(at);
    }
    const simple = value === null || typeof value === "number" || typeof value === "boolean";
    const quoted = type !== "PLAIN";
    const isCutOff = !quoted && !simple && LIKE_TEXT.test(this.text.slice(range[1], range[2]));
    return {
      kind: "scalar",
      text,
      value: simple ? value : text,
      quoted,
      at,
      ...isCutOff && { isCutOff },
    };
  }

  #collection(source: ParsedNode, at: Position, depth: number): YamlNode {
    checkLimit("nesting", depth, at.file);
    if (isMap(source)) return this.#map(source, at, depth);
    if (!isSeq(source) || source.tag?.match(/:(omap|pairs)$/)) {
      throw invalidFile(at, "this kind of YAML collection is not supported");
    }
    return { kind: "list", items: source.items.map((item) => this.#node(item, at, depth)), at };
  }

  #map(source: YAMLMap.Parsed, at: Position, depth: number): YamlMap {
    const entries: YamlMap["entries"] = new Map();
    const merged: YamlNode[] = [];
    for (const pair of source.items) {
      const key = this.#node(pair.key, at, depth);
      if (key.kind !== "scalar") {
        throw invalidFile(key.at, `a key must be text, but this one is a ${key.kind}`, QUOTE_IT);
      }
      // YAML takes these for part of the key, and so would change the nesting without a word.
      if (!key.quoted && key.text.startsWith("\u00a0")) throw noBreakIndent(key.at);
      const value = this.#node(pair.value, key.at, depth);
      refuseRepeatedKey(entries, key.text, key.at);
      if (key.text === "<<" && !key.quoted) merged.push(value);
      else entries.set(key.text, { key: key.at, value });
    }
    for (const other of merged.flatMap((node) => node.kind === "list" ? node.items : [node])) {
      if (other.kind !== "map") throw invalidFile(other.at, "`<<` can merge only maps");
      for (const [name, entry] of other.entries) if (!entries.has(name)) entries.set(name, entry);
    }
    return { kind: "map", entries, at };
  }
}
