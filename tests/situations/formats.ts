/** Writes one list of steps as verbs and as a test in each format, and runs it. */
import { SHOP } from "../../src/virtual/phone.ts";

/**
 * A step is one of `{tap: TEXT}`, `{tapId: ID}`, `{type: TEXT, into: ID}`, `{see: TEXT}`,
 * `{absent: TEXT}`, `{scrollTo: TEXT}`, `{launch: APP}`, `{clear: APP}` and `{mauto: LINE}`.
 * `{maestro: COMMAND}` and `{argent: STEP}` are for that format alone.
 * `waitMs` bounds each wait that a format lets its author bound.
 */
const WRITERS = {
  verb: (step, waitMs) => ({
    tap: () => ["tap", "--text", step.tap, "--wait-ms", waitMs],
    type: () => ["type", "--id", step.into, "--", step.type],
    see: () => ["wait", "--text", step.see, "--timeout-ms", waitMs],
    absent: () => ["wait", "--text", step.absent, "--gone", "--timeout-ms", waitMs],
    launch: () => ["launch", step.launch, "--restart"],
    clear: () => ["app", "clear", step.clear],
    tapId: () => ["tap", "--id", step.tapId, "--wait-ms", waitMs],
    scrollTo: () => ["find", "--text", step.scrollTo, "--scroll"],
  }),
  plan: (step, timeoutMs) => ({
    tap: () => ({ tap: { text: step.tap } }),
    type: () => ({ type: { field: step.into, text: step.type } }),
    see: () => ({ wait: { condition: { nodeExists: { text: step.see } }, timeoutMs } }),
    absent: () => ({ wait: { condition: { nodeGone: { text: step.absent } }, timeoutMs } }),
    launch: () => ({ open: step.launch }),
    tapId: () => ({ tap: { resourceId: step.tapId } }),
    scrollTo: () => ({ scroll: { query: { text: step.scrollTo } } }),
    clear: () => ({ mauto: `app clear ${step.clear}` }),
  }),
  scenario: (step) => ({
    tap: () => ({ action: "tap", target: step.tap }),
    type: () => ({ action: "type", target: step.into, value: step.type }),
    see: () => ({ action: "wait_for_element", target: step.see }),
    absent: () => ({ action: "wait_for_element_gone", target: step.absent }),
    launch: () => ({ action: "launch_app", target: step.launch }),
    clear: () => ({ action: "clear_app_data", target: step.clear }),
    tapId: () => ({ action: "tap", target: step.tapId }),
    scrollTo: () => ({ action: "scroll_to_element", target: step.scrollTo, value: "down" }),
  }),
  maestro: (step) => ({
    maestro: () => [step.maestro],
    tap: () => [{ tapOn: step.tap }],
    type: () => [{ tapOn: { id: step.into } }, { inputText: step.type }],
    see: () => [{ assertVisible: step.see }],
    absent: () => [{ assertNotVisible: step.absent }],
    launch: () => [{ launchApp: step.launch }],
    clear: () => [{ clearState: step.clear }],
    tapId: () => [{ tapOn: { id: step.tapId } }],
    scrollTo: () => [{ scrollUntilVisible: { element: step.scrollTo, timeout: 8000 } }],
  }),
  argent: (step) => ({
    argent: () => step.argent,
    tap: () => ({ tap: { text: step.tap } }),
    type: () => ({ type: { into: { id: step.into }, text: step.type, submit: false } }),
    see: () => ({ await: { visible: { text: step.see } } }),
    absent: () => ({ await: { hidden: { text: step.absent } } }),
    launch: () => ({ launch: step.launch }),
    tapId: () => ({ tap: { id: step.tapId } }),
    scrollTo: () => ({ "scroll-to": { target: { text: step.scrollTo } } }),
    clear: () => ({ mauto: `app clear ${step.clear}` }),
  }),
};

export const FORMATS = Object.keys(WRITERS);

const yamlList = (items) => items.map((item) => `- ${JSON.stringify(item)}\n`).join("");

const FILES = {
  plan: (steps) => [
    "jsonl",
    steps.map((step, at) => `${JSON.stringify({ id: `s${at}`, ...step })}\n`).join(""),
  ],
  scenario: (steps, app) => ["json", {
    $schema_version: "2.1",
    scenario_id: "situation",
    name: "Situation",
    description: "One row of the table",
    platform: "cross-platform",
    app_package: app,
    metadata: { app_version: "1", environment: "test" },
    steps: steps.map((step, at) => ({ id: `s${at}`, description: step.action, ...step })),
    assertions: [],
  }],
  maestro: (steps, app) => ["yaml", `appId: ${app}\n---\n${yamlList(steps.flat())}`],
  argent: (steps) => ["yaml", `steps:\n${yamlList(steps)}`],
};

function written(format, steps, waitMs) {
  const verbStep = (step) => format === "scenario" ? { action: "mauto", value: step.mauto } : step;
  return steps.map((step) =>
    step.mauto ? verbStep(step) : WRITERS[format](step, waitMs)[Object.keys(step)[0]]()
  );
}

/** Writes the steps as a test in `format`, and gives the file's name. */
export function writeTest(box, format, name, steps, { waitMs = 1000, app = SHOP } = {}) {
  const [extension, content] = FILES[format](written(format, steps, waitMs), app);
  return box.write(`${name}.${extension}`, content);
}

/**
 * Gives `{verdict, replies}`. The verdict is `pass`, `warn` for a pass with a warning, or the code
 * of what stopped it. Verbs run one after another until one fails.
 */
export async function runSteps(mauto, box, format, name, steps, options) {
  const { waitMs = 1000, flags = [] } = options;
  if (format !== "verb") {
    const file = await writeTest(box, format, name, steps, options);
    const reply = await mauto("run", file, "--timeout-ms", waitMs, ...flags);
    const { warnings, steps: results = [] } = reply.data?.tests?.[0] ?? {};
    const warned = warnings || results.some((step) => step.warnings);
    return { verdict: codeOf(reply) ?? (warned ? "warn" : "pass"), replies: [reply] };
  }
  const replies = [];
  for (const [verb, ...words] of written(format, steps, waitMs)) {
    const at = verb === "app" ? 1 : 0;
    replies.push(await mauto(verb, ...words.toSpliced(at, 0, ...flags)));
    if (!replies.at(-1).ok) return { verdict: codeOf(replies.at(-1)), replies };
  }
  const warned = replies.some(({ data }) => data.status === "NO_EFFECT" || data.warnings);
  return { verdict: warned ? "warn" : "pass", replies };
}

/** A run reports a step's own code as the cause. */
function codeOf({ error }) {
  if (!error) return;
  const wraps = ["TEST_FAILED", "PLAN_PAUSED"].includes(error.code);
  return wraps ? error.details?.cause ?? error.code : error.code;
}
