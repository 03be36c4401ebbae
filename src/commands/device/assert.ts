import { readSoon } from "../../actions/poll.ts";
import { noteLook } from "../../actions/last_look.ts";
import { soughtBy } from "../../actions/selector.ts";
import { checkFor, needsOnlyTree } from "../../assertions/claims.ts";
import { decide, type Decision } from "../../assertions/decide.ts";
import { type Check, type Claim, soughtIn } from "../../assertions/verdict.ts";
import { Failure, messageOf } from "../../core/failure.ts";
import { edgesOf } from "../../core/geometry.ts";
import { commandLine } from "../../core/shell.ts";
import type { Device } from "../../device/device.ts";
import { describe } from "../../screen/tree.ts";
import { isStrict } from "../../workspace/config.ts";
import { isRecording, type Workspace } from "../../workspace/locate.ts";
import { defineVerb, type Verb } from "../verb.ts";
import {
  ASSERT,
  type AssertArgs,
  checkClaim,
  claimFrom,
  ignoredFlags,
  runInProgress,
} from "./assert_args.ts";
import { earlierTextOn } from "./earlier_text.ts";
import { SELECTOR_ALIASES } from "./selector.ts";

const MOST_ELEMENTS = 3;

/** mobile-automator answers a bad expression with a false verdict. */
function checkOf(device: Device, claim: Claim): Check {
  try {
    new RegExp(claim.pattern ?? "");
    return checkFor(device, claim);
  } catch (error) {
    return () => ({ pass: false, message: messageOf(error) });
  }
}

function evidenceOf(device: Device, { screen, seen, expected, actual, facts }: Decision) {
  const elements = seen?.nodes.slice(0, MOST_ELEMENTS).map((node) => ({
    ref: device.state.snapshots.refOf(screen, node),
    element: describe(screen, node),
    bounds: edgesOf(node.bounds),
  }));
  return {
    rule: seen?.rule,
    matches: seen?.nodes.length ?? 0,
    elements,
    expected,
    actual,
    ...facts,
  };
}

/** For a check that has no verdict. */
function howToSettle({ expected = "" }: AssertArgs, { look }: Decision): string {
  if (look === "no_screenshot") return "Judge it on the device itself.";
  if (look !== "no_reference") return "Judge it from a screenshot.";
  const save = commandLine("screenshot", expected);
  return `Check the path, or save this screen as the reference: \`${save}\`.`;
}

/** Only someone who is writing a result with `result add-step` has to add the verdict to it. */
function howToAddToResult(args: AssertArgs, { pass }: Decision, workspace: Workspace) {
  if (isRecording(workspace)) return;
  const runId = args.run_id ?? runInProgress(workspace, 1)?.run_id;
  if (runId === undefined) return;
  const ids = ["--run-id", runId, "--step-id", "STEP_ID", "--type", args.type];
  const verdict = ["--pass", String(pass ?? "VERDICT")];
  return `To add it to the result: ${commandLine("result", "add-assertion", ...ids, ...verdict)}`;
}

export const assert: Verb = defineVerb({
  name: "assert",
  summary: "Check one thing on the screen; --strict fails if it is false",
  examples: [
    "mauto assert element_exists --target Welcome",
    'mauto assert element_text --id total --expected "Total: 12.50" --strict',
    "mauto assert element_state --text Notifications --expected selected --wait-ms 2000",
  ],
  args: ASSERT,
  positionals: ["type"],
  aliases: { ...SELECTOR_ALIASES, env: "-e" },
  effect: "read",
  check: (args) => checkClaim(assert, args),

  async run(args, context) {
    const { device, session } = context;
    const { type, strict, wait_ms: timeoutMs = 0 } = args;
    const { report, inTest } = session.options;
    report.warnings.push(...ignoredFlags(args).map((flag) => `${flag} is ignored by ${type}`));
    const claim = claimFrom(args, context);
    if (type === "text_changed") claim.earlierText = earlierTextOn(device, claim.subject!, inTest);
    // A look that is not to wait must still ride out the moment between two screens.
    if (timeoutMs === 0) await readSoon(device);
    // A ref may be of an element that the last action brought, so no earlier read can be asked.
    const live = !needsOnlyTree(type) || args.ref !== undefined;
    const how = { goal: `assert ${type}`, timeoutMs, live, ...soughtIn(claim, soughtBy(args)) };
    const decision = await decide(session, checkOf(device, claim), {
      ...how,
      onlyChecks: true,
      written: args,
    });
    noteLook(device, decision.screen);

    const { pass, message } = decision;
    const evidence = evidenceOf(device, decision);
    const data = {
      type,
      mechanical: pass !== null,
      pass,
      needs_agent: pass === null,
      message,
      evidence,
    };
    const hint = [
      pass === null && (!inTest || decision.look === "no_reference") && howToSettle(args, decision),
      pass === null && inTest && timeoutMs === 0 && decision.wants === "tree" &&
      "If the app is still at work, give the step --wait-ms.",
      !inTest && howToAddToResult(args, decision, context.workspace),
    ].filter(Boolean).join(" ") || undefined;
    const isStrictCall = strict || isStrict(context.workspace);
    // A test fails on its warnings by its own rule.
    const { warnings } = report;
    if (pass && isStrictCall && !inTest && warnings.length > 0) {
      const reason = `${type} holds only with a warning: ${warnings[0]}`;
      throw new Failure("TEST_FAILED", reason, { data: { ...data, warnings } });
    }
    if (pass || !(isStrictCall || inTest)) {
      const human = pass === false
        ? `the check is FALSE: ${message}\nWith --strict, a false check exits 6.`
        : `the check is ${pass ? "true" : "undecided"}: ${message}`;
      return { data, hint, human };
    }
    // A test has no agent to ask.
    const [code, outcome] = pass === null
      ? [inTest ? "VISION_REQUIRED" : "NEEDS_AGENT", "cannot be decided"] as const
      : ["TEST_FAILED", "is false"] as const;
    throw new Failure(code, `${type} ${outcome}: ${message}`, { data, hint });
  },
});
