/** Reading each directive that has no sibling keys. */
import { DIRECTIONS } from "../../../core/geometry.ts";
import { basename, extname, isAbsolute, stem } from "../../../core/path.ts";
import { invalidFile } from "../../../parsing/position.ts";
import {
  checked,
  choice,
  delay,
  duration,
  exactlyOne,
  hasKey,
  list,
  number,
  onlyTrue,
  type Reader,
  record,
  typed,
  words,
} from "../../../parsing/readers.ts";
import { asBoolean, asText, type YamlNode } from "../../../parsing/yaml_node.ts";
import { commandWords, lineIn } from "../../verb_step.ts";
import { type Directive, NAME } from "../flow.ts";
import { SHORTEST_TRAVEL } from "../paths.ts";
import { CONDITION_KEYS, conditionIn, CONDITIONS, place, selector } from "./selectors.ts";

const NAME_RULE = "letters, digits, _ and -";
const direction = choice(DIRECTIONS);

/** A map, or as a scalar only the value of its first key. */
function shortFor<T>(key: string, read: Reader<T>): Reader<T> {
  return (node, what) =>
    read(
      node.kind === "map"
        ? node
        : { kind: "map", at: node.at, entries: new Map([[key, { key: node.at, value: node }]]) },
      what,
    );
}

/** A place alone, or `on` with one option beside it. */
function touch<T>(option: string, read: Reader<T>) {
  return (node: YamlNode, what: string) => {
    if (hasKey(node, "on")) return read(node, what);
    if (!hasKey(node, option)) return { on: place(node, what) };
    const hint = `Write \`${what}: { on: TARGET, ${option}: N }\`.`;
    throw invalidFile(node.at, `${what} has "${option}", so its target must be under "on"`, hint);
  };
}

const apps = checked(
  record({
    native: words,
    ios: words,
    android: words,
    vega: words,
    chromium: shortFor("path", record({ path: words, args: list(asText) }, "path")),
  }),
  (read) => Object.keys(read).length === 0 && "names no app",
);

const tap = touch(
  "times",
  record({ on: place, times: number({ min: 1, max: 10, integer: true }) }, "on"),
);

const longPress = touch(
  "duration",
  record({ on: place, duration: number({ min: 1, max: 10_000 }) }, "on"),
);

const axis = checked(number({ min: -1, max: 1 }), (by) => by === 0 && "must not be 0");
const travel = checked(
  record({ x: axis, y: axis }),
  ({ x = 0, y = 0 }) =>
    Math.hypot(x, y) < SHORTEST_TRAVEL && `must travel at least ${SHORTEST_TRAVEL}, or it is a tap`,
);

const swipe = checked(
  shortFor(
    "direction",
    record({
      from: place,
      direction,
      to: place,
      by: travel,
      momentum: asBoolean,
      settle: asBoolean,
      duration,
    }),
  ),
  (read) =>
    exactlyOne(read, ["direction", "to", "by"]) ||
    "settle" in read && "momentum" in read && "has both momentum and its older form, settle",
);

const type = record({ into: selector, text: typed, submit: asBoolean }, "into", "text");

const scrollTo = shortFor(
  "target",
  record({ target: selector, direction, within: selector }, "target"),
);

const awaiting = checked(
  record({ ...CONDITIONS, idle: onlyTrue, stableFor: delay, timeout: duration }),
  (read) =>
    exactlyOne(read, [...CONDITION_KEYS, "idle"]) ||
    "stableFor" in read && !read.idle && "takes stableFor only with `idle: true`",
);

const assertion = checked(record(CONDITIONS), (read) => exactlyOne(read, CONDITION_KEYS));

const snapshot = shortFor(
  "name",
  record({
    name: checked(asText, (name) => !NAME.test(name) && `may contain only ${NAME_RULE}`),
    maxMismatch: number({ min: 0, max: 100 }),
    cropOn: selector,
  }, "name"),
);

const relativePath = checked(words, (path) => {
  if (/[\\\0]/.test(path)) return "must be a path with / between its parts";
  return (isAbsolute(path) || /^[a-z]:/i.test(path)) && "must be relative to this file";
});

const flowPath = checked(relativePath, (path) => {
  const name = /^\.ya?ml$/.test(extname(path)) ? stem(path) : basename(path);
  return !NAME.test(name) && `must name a .yaml file whose name has only ${NAME_RULE}`;
});

const script = record({
  path: checked(relativePath, (path) => extname(path) !== ".mjs" && "must be a .mjs file"),
  timeout: duration,
}, "path");

const pinch = record({
  on: selector,
  scale: checked(number({ min: 0.001, max: 1000 }), (scale) => scale === 1 && "must not be 1"),
}, "scale");

const rotate = record({
  on: selector,
  by: checked(number({ min: -3600, max: 3600 }), (by) => by === 0 && "must not be 0"),
}, "by");

export const DIRECTIVES: Record<string, Reader<Directive>> = {
  "launch": (node, what) => ({
    kind: "launch",
    app: node.kind === "map" ? apps(node, what) : words(node, what),
  }),
  "tap": (node, what) => ({ kind: "tap", ...tap(node, what) }),
  "long-press": (node, what) => ({ kind: "long-press", ...longPress(node, what) }),
  "swipe"(node, what) {
    const { settle, ...read } = swipe(node, what);
    return { kind: "swipe", ...read, ...(settle === undefined ? {} : { momentum: !settle }) };
  },
  "type": (node, what) => ({ kind: "type", ...type(node, what) }),
  "scroll-to": (node, what) => ({ kind: "scroll-to", ...scrollTo(node, what) }),
  "await"(node, what) {
    const { idle, exists, visible, hidden, text, ...times } = awaiting(node, what);
    if (idle) return { kind: "idle", ...times };
    return { kind: "await", condition: conditionIn({ exists, visible, hidden, text }), ...times };
  },
  "assert"(node, what) {
    const timeout = node.kind === "map" && node.entries.get("timeout");
    if (timeout) throw invalidFile(timeout.key, "assert takes no timeout", "Use `await` to wait.");
    return { kind: "assert", condition: conditionIn(assertion(node, what)) };
  },
  "wait": (node, what) => ({ kind: "wait", ms: delay(node, what) }),
  "echo": (node, what) => ({ kind: "echo", message: asText(node, what) }),
  "snapshot": (node, what) => ({ kind: "snapshot", ...snapshot(node, what) }),
  "run": (node, what) => ({ kind: "run", path: flowPath(node, what) }),
  "pinch": (node, what) => ({ kind: "pinch", ...pinch(node, what) }),
  "rotate": (node, what) => ({ kind: "rotate", ...rotate(node, what) }),
  "mauto": (node) => ({ kind: "mauto", words: commandWords(lineIn(node), node.at) }),
  "script": (node, what) => ({ kind: "script", ...script(node, what) }),
};
