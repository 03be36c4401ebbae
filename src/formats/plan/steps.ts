/** Each kind of plan step, short or long, as a call of the verb that does it. */
import { describeSelector } from "../../actions/selector.ts";
import { KEYS } from "../../core/driver.ts";
import { invalidFile, type Position } from "../../parsing/position.ts";
import { checked, exactlyOne, number, record } from "../../parsing/readers.ts";
import { asMap, type YamlNode } from "../../parsing/yaml_node.ts";
import type { StepArgs } from "../../runner/context.ts";
import { commandWords, lineIn } from "../verb_step.ts";
import { asWritten, lookUp, oneOf, quotedText, type Scope } from "./query.ts";

interface Call {
  verb: string;
  args: StepArgs;
  /** It never holds typed text. */
  title: string;
  /** It finds an element that later steps can refer to. */
  finds?: boolean;
  /** The command line of a `mauto` step. Its arguments are read from these later. */
  words?: string[];
}

export interface PlanStep extends Call {
  id: string;
  kind: string;
  at: Position;
}

const LONGEST_ID = 200;

const POLICIES = {
  AUTO: "auto",
  NONE: "none",
  TREE_CHANGED: "tree-changed",
  WINDOW_CHANGED: "window-changed",
};
const DIRECTIONS = { FORWARD: "down", BACKWARD: "up", LEFT: "left", RIGHT: "right" };

/** Left alone, these would send without looking, or look only briefly. */
const CHECKED_WHEN_ASKED = ["tap", "long-press", "swipe", "press"];
const VERIFIABLE = [...CHECKED_WHEN_ASKED, "launch", "type"];

function callOn(verb: string, words: string, query: StepArgs, more: StepArgs = {}): Call {
  return {
    verb,
    args: { ...query, ...more },
    title: `${words} ${describeSelector(asWritten(query))}`,
  };
}

/** Named as Android's accessibility actions are. */
const ACTIONS = {
  CLICK: { verb: "tap" },
  LONG_CLICK: { verb: "long-press" },
  SET_TEXT: { verb: "type" },
  SCROLL_FORWARD: { verb: "scroll", direction: "down" },
  SCROLL_BACKWARD: { verb: "scroll", direction: "up" },
};

const waitMs = number({ min: 0, max: 3_600_000, integer: true });
const pixels = number({ min: 0, max: 100_000 });
const appId = checked(quotedText, (app) => !/^[^\s-]\S*$/.test(app) && "is not an app id");
const stepId = checked(
  quotedText,
  (id) => !(/\S/.test(id) && id.length <= LONGEST_ID) && `must have 1 to ${LONGEST_ID} characters`,
);

function gesture(node: YamlNode, what: string): Call {
  const { kind, x, y, x2, y2, durationMs: duration } = record(
    {
      kind: oneOf(["SWIPE", "TAP", "LONG_PRESS"]),
      x: pixels,
      y: pixels,
      x2: pixels,
      y2: pixels,
      durationMs: number({ min: 1, max: 10_000, integer: true }),
    },
    "kind",
    "x",
    "y",
  )(node, what);
  const [at, to] = [`${x},${y}`, `${x2},${y2}`];
  if (kind === "TAP") return { verb: "tap", args: { at }, title: `tap ${at}` };
  if (kind === "LONG_PRESS") {
    return { verb: "long-press", args: { at, duration }, title: `long-press ${at}` };
  }
  if (x2 === undefined || y2 === undefined) {
    throw invalidFile(node.at, 'a swipe needs "x2" and "y2"');
  }
  return { verb: "swipe", args: { from: at, to, duration }, title: `swipe from ${at} to ${to}` };
}

const SHORT_FORMS: Record<string, (node: YamlNode, what: string, scope: Scope) => Call> = {
  open(node, what) {
    const app = appId(node, what);
    return { verb: "launch", args: { app }, title: `open ${app}` };
  },
  tap: (node, what, { query }) => callOn("tap", "tap", query(node, what)),
  type(node, what, { field, text }) {
    const read = record({ field, text }, "field", "text")(node, what);
    return callOn("type", "type into", read.field, { value: read.text });
  },
  wait(node, what, { query }) {
    const either = record({ nodeExists: query, nodeGone: query });
    const condition = checked(either, (read) => exactlyOne(read, ["nodeExists", "nodeGone"]));
    const read = record({ condition, timeoutMs: waitMs }, "condition")(node, what);
    const { nodeExists, nodeGone } = read.condition;
    const more = { gone: !nodeExists, timeout_ms: read.timeoutMs };
    if (nodeExists) return { ...callOn("wait", "wait for", nodeExists, more), finds: true };
    return callOn("wait", "wait for the absence of", nodeGone!, more);
  },
  scroll(node, what, scope) {
    const { query, direction } = record(
      { query: scope.query, direction: lookUp(DIRECTIONS) },
      "query",
    )(node, what);
    return { ...callOn("find", "scroll to", query, { scroll: true, direction }), finds: true };
  },
  key(node, what) {
    const button = oneOf(KEYS)(node, what);
    return { verb: "press", args: { button }, title: `press ${button}` };
  },
  find: (node, what, { query }) => ({
    ...callOn("find", "find", record({ query }, "query")(node, what).query),
    finds: true,
  }),
  gesture,
  mauto(node, what, { text }) {
    for (const word of node.kind === "list" ? node.items : [node]) text(word, what);
    const words = commandWords(lineIn(node), node.at);
    return { verb: "mauto", args: {}, words, title: `mauto ${words[0]}` };
  },
  capture(node, what) {
    record({})(node, what);
    // The run puts it into its own folder.
    return { verb: "screenshot", args: { path: "capture.png" }, title: "capture the screen" };
  },
  diag(node, what) {
    const { kind, packageName } = record({
      kind: oneOf(["logcat", "crash", "perf"]),
      packageName: appId,
    }, "kind")(node, what);
    if (kind === "perf" && !packageName) throw invalidFile(node.at, 'perf needs "packageName"');
    return { verb: "diag", args: { kind, package: packageName }, title: `diag ${kind}` };
  },
};
const KINDS = Object.keys(SHORT_FORMS);

function shortForm(step: YamlNode, scope: Scope): Call & { kind: string } {
  const nodes = asMap(step, "a step", ["id", "verify", ...KINDS]);
  const [kind, second] = KINDS.filter((key) => nodes[key]);
  if (!kind) throw invalidFile(step.at, `a step needs one of ${KINDS.join(", ")}`);
  if (second) {
    throw invalidFile(nodes[second]!.at, `a step takes "${kind}" or "${second}", not both`);
  }
  return { ...SHORT_FORMS[kind](nodes[kind]!, kind, scope), kind };
}

function longForm(
  step: YamlNode,
  action: YamlNode,
  { query, text }: Scope,
): Call & { kind: string } {
  const { verb, ...more } = lookUp(ACTIONS)(action, "action");
  const nodes = asMap(step, "a step", [
    "id",
    "action",
    "find",
    "verify",
    ...verb === "type" ? ["text"] : [],
  ]);
  const lacking = !nodes.find ? "find" : verb === "type" && !nodes.text && "text";
  if (lacking) throw invalidFile(step.at, `a step needs "${lacking}"`);
  const target = record({ query }, "query")(nodes.find!, "find").query;
  const value = nodes.text && text(nodes.text, "text");
  return {
    ...callOn(verb, verb === "type" ? "type into" : verb, target, { ...more, value }),
    kind: verb,
  };
}

function verifyOf(node: YamlNode | undefined, verb: string): StepArgs {
  if (node && !VERIFIABLE.includes(verb)) {
    throw invalidFile(node.at, 'this kind of step takes no "verify"');
  }
  const read = node && record({ policy: lookUp(POLICIES), timeoutMs: waitMs })(node, "verify");
  const usual = CHECKED_WHEN_ASKED.includes(verb) ? "auto" : undefined;
  return { verify: read?.policy ?? usual, timeout_ms: read?.timeoutMs };
}

export function readStep(step: YamlNode, scope: Scope): PlanStep {
  const { id: idNode, action, verify } = asMap(step, "a step");
  const call = action ? longForm(step, action, scope) : shortForm(step, scope);
  if (!idNode) throw invalidFile(step.at, 'a step needs "id"');
  const id = stepId(idNode, "id");
  if (call.finds) scope.finders.add(id);
  return { ...call, args: { ...verifyOf(verify, call.verb), ...call.args }, id, at: step.at };
}
