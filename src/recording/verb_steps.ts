/** A call as a `mauto:` step, for any verb that a format has no step of its own for. */
import { finderFor, hasSelector, type Selector, selectorOf } from "../actions/selector.ts";
import { pointOn } from "../formats/argent/paths.ts";
import { dirname, relative, resolve } from "../core/path.ts";
import type { Element } from "../core/screen.ts";
import { flagOf } from "../core/shell.ts";
import type { StepArgs } from "../runner/context.ts";
import { generatedIdIn } from "../screen/lasting_id.ts";
import type { Query } from "../screen/query.ts";
import { withVariables } from "./captured.ts";
import { refuseSecrets, warnOfGeneratedId } from "./checks.ts";
import { nodeAt } from "./elements.ts";
import { roundedFraction, secretOf } from "./gestures.ts";
import { type Recording, type TargetUse, Unwritable, type VerbCall } from "./model.ts";
import { queryFor } from "./queries.ts";
import type { RecordedCall } from "./recorded_call.ts";
import { warnOfTextChanged } from "./weaker_steps.ts";

/** A single call waits briefly, since its caller has seen the screen. A replay has not. */
const REPLAY_WAIT_MS = 15_000;

const PATH_KEY = /(^|_)(paths?|files?|dir|folder)$/;
const NO_QUERY = selectorOf({});

function isPath(key: string, args: StepArgs): boolean {
  return PATH_KEY.test(key) || (key === "expected" && args.type === "screenshot_match");
}

/** The command line that gives these arguments. Its paths start from the test's file. */
export function wordsOf(
  { name, positionals }: Pick<VerbCall, "name" | "positionals">,
  args: StepArgs,
  { cwd, recording }: { cwd: string; recording: Recording },
): string[] {
  const valuesOf = (key: string) =>
    [args[key] ?? []].flat().map((value) =>
      isPath(key, args) ? relative(dirname(recording.path), resolve(cwd, String(value))) : value
    );
  const flags = Object.keys(args).filter((key) => !positionals.includes(key)).flatMap((key) =>
    valuesOf(key).flatMap((value) =>
      typeof value === "boolean" ? value ? [flagOf(key)] : [] : [flagOf(key), String(value)]
    )
  );
  const bare = positionals.flatMap(valuesOf).map(String);
  const rest = bare.some((word) => word.startsWith("-"))
    ? [...flags, "--", ...bare]
    : [...bare, ...flags];
  return [...name.split(" "), ...rest];
}

function elementOf(call: RecordedCall, selector: Selector): Element | undefined {
  const screen = call.before ?? call.latest;
  if (call.target || !screen) return call.target;
  if (hasSelector(selector)) {
    const seen = finderFor(call.context.device, selector)(screen);
    return "found" in seen ? { screen, node: seen.found } : undefined;
  }
  const tap = call.performed.find((it) => it.kind === "tap");
  const node = tap && nodeAt(screen, pointOn(screen.size, roundedFraction(screen, tap.result.at)));
  return node && { screen, node };
}

/** A query in place of a ref, a point or a generated id, none of which a replay could rely on. */
function betterQuery(call: RecordedCall, { name, args, changes }: VerbCall): Query | undefined {
  const selector = selectorOf(args);
  const screen = call.target?.screen ?? call.before ?? call.latest;
  const generated = screen && generatedIdIn(selector, screen);
  const isPoint = args.at !== undefined;
  if (!selector.ref && !generated && !isPoint) return;
  const element = elementOf(call, selector);
  const uses: TargetUse[] = name === "type" ? ["type"] : changes ? ["touch"] : ["read", "touch"];
  const query = element && uses.values().map((use) => queryFor(element, use, call.isSecret))
    .find(Boolean);
  if (query) return query;
  if (selector.ref) throw new Unwritable("no text, id or row singles out that element");
  if (generated) warnOfGeneratedId(call, generated);
  else warnOfPoint(call, args.at);
}

function warnOfPoint(call: RecordedCall, point: StepArgs[string]): void {
  call.warn(`The point ${point} is kept. It will miss when the layout changes.`);
}

/** Where the call typed a secret, the step names its variable. */
function typedSecret(call: RecordedCall, args: StepArgs): string | undefined {
  const typing = call.performed.find((it) => it.kind === "type")?.action;
  const secret = typing && call.verb.name === "type" &&
    secretOf(call, { text: typing.text, secret: typing.secret, env: typing.variable });
  if (!secret) return;
  Object.assign(args, { value: undefined, secret: undefined, secret_env: undefined });
  return secret;
}

/** `changes` replace arguments of the call. */
export function addVerbStep(call: RecordedCall, changes: StepArgs = {}): void {
  const { verb, recording, context: { cwd }, performed } = call;
  const query = betterQuery(call, verb);
  const aim = query && { ...NO_QUERY, at: undefined, capture: undefined, ...query };
  const args: StepArgs = { ...verb.args, ...aim, ...changes };
  if (args.capture !== undefined && args.at !== undefined) {
    throw new Unwritable("its point is on a screenshot, which a replay does not have");
  }
  if (verb.name === "swipe" && args.from !== undefined) warnOfPoint(call, args.from);
  if (verb.name === "assert" && args.type === "text_changed") warnOfTextChanged(call);
  const secret = typedSecret(call, args);
  const named = withVariables(args, recording);
  Object.assign(args, named);
  refuseSecrets(call, ...Object.values(args).flat().filter((it) => typeof it === "string"));

  const expects = (args.expect_text ?? args.expect_gone) !== undefined;
  const waits = verb.takes("wait_ms") && (hasSelector(args) || !verb.changes);
  const limit = expects || (!verb.changes && args.timeout_ms) ? "timeout_ms" : undefined;
  for (const key of [waits && (verb.changes || !limit) ? "wait_ms" : undefined, limit]) {
    if (key) args[key] = Math.max(Number(args[key] ?? 0), REPLAY_WAIT_MS);
  }
  const isSetUp = verb.changes && performed.every(({ kind }) => kind === "change") &&
    !hasSelector(args);
  // The test is still of that site, though its first address is known only at a replay.
  if (named && /^https?:/i.test(String(verb.args.url))) {
    recording.front ??= URL.parse(String(verb.args.url))?.origin;
  }
  const typed = verb.name === "type" ? args.value as string | undefined : undefined;
  call.add({
    kind: "verb",
    words: wordsOf(verb, args, { cwd, recording }),
    hasVariables: named && true,
    typed,
    secret,
    purpose: !verb.changes || expects ? "check" : isSetUp ? "setUp" : undefined,
    autoWaits: call.autoWaits(call.before, String(args.value ?? "")),
  });
}
