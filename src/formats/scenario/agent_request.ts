/** Handing a run to the agent: what it needs to see, and the commands to go on with. */
import type { Decision } from "../../assertions/decide.ts";
import { isRoleWord, readDescription } from "../../assertions/description.ts";
import { Failure } from "../../core/failure.ts";
import { likeness } from "../../core/nearest.ts";
import { relative } from "../../core/path.ts";
import type { Screen, ScreenNode } from "../../core/screen.ts";
import { commandLine } from "../../core/shell.ts";
import { newCrash } from "../../device/crashes.ts";
import type { StepRun, TestRun } from "../../runner/test.ts";
import { outlineOf } from "../../screen/outline.ts";
import { shortId, wordsIn } from "../../screen/text.ts";
import { deepName, describe, shownRole } from "../../screen/tree.ts";
import type { Replay, StepTarget } from "./replay.ts";

const MOST_CANDIDATES = 6;

/** A description that starts with a dash would be taken for a flag. */
export function bindCommand(file: string, description: string, ...flags: string[]): string {
  return description.startsWith("-")
    ? commandLine("bind", ...flags, "--", file, description)
    : commandLine("bind", file, description, ...flags);
}

/** It leaves out what may be a secret, which the daemon keeps for the run. */
export function resumeCommand({ file, options, variables, context }: Replay, run: TestRun): string {
  const given = Object.entries(options.variables);
  const isSecret = ([name, value]: string[]) =>
    variables.isSecret(name) || context.host.secrets.holds(value);
  const flags = [
    ...["--resume", "--device", run.device.info.id],
    ...options.strict ? ["--strict"] : [],
    ...options.failOnFlaky ? ["--fail-on-flaky"] : [],
    ...options.updateReferences ? ["--update-references"] : [],
    ...options.baseUrl ? ["--base-url", options.baseUrl] : [],
    ...options.timeoutMs ? ["--timeout-ms", String(options.timeoutMs)] : [],
    ...given.filter((pair) => !isSecret(pair)).flatMap((pair) => ["-e", pair.join("=")]),
  ];
  return commandLine("run", file.shownAs, ...flags);
}

/** By the words that an element's text, id and role share with the description. */
function likelyFor(screen: Screen, description: string): { node: ScreenNode; score: number }[] {
  const wanted = wordsIn(description);
  const { kind } = readDescription(description);
  const scoreOf = (node: ScreenNode) => {
    const name = deepName(screen, node);
    const role = shownRole(node);
    const words = wordsIn(`${name.slice(0, 80)} ${shortId(node.id)}`);
    const shared = wanted.map((word, at) => {
      const best = Math.max(0, ...words.map((it) => likeness(word, it)));
      // The last word says what it is; the others say where, or whose.
      return best < 0.7 ? 0 : best * (at === wanted.length - 1 && !isRoleWord(word) ? 2 : 1);
    });
    const isMoney = /price|total|amount|cost/i.test(description) && /\p{Sc}/u.test(name);
    const suits = kind && (role.includes(kind) || (kind === "title" && /heading|text$/.test(role)));
    const own = shared.reduce((a, b) => a + b, 0) + Number(isMoney) + (suits ? 0.6 : 0);
    const around = own > 0 && node.parent ? wordsIn(deepName(screen, node.parent)) : [];
    return own + (wanted.some((word) => around.includes(word) && !words.includes(word)) ? 0.5 : 0);
  };
  return outlineOf(screen).map(({ node }) => ({ node, score: scoreOf(node) }))
    .filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
}

export interface AgentRequest {
  decision: Decision;
  target?: StepTarget;
  /** Set if it is an assertion that waits. */
  assertion?: { id: string; description: string };
  screenshot: string;
}

/** The one of the commands that can settle this question, and what to fill in. */
function nextStep(commands: Record<string, string>, look: Decision["look"]): string {
  const { bind, bind_check, bind_image, judge, resume } = commands;
  const step = (words: string, command: string) => `${words}: ${command}, then ${resume}`;
  if (bind?.includes(" --ref REF")) {
    return step("Bind the element that is meant, with its REF from `mauto observe`", bind);
  }
  if (bind?.includes(" --text TEXT")) return step("Bind the TEXT that must be absent", bind);
  if (bind) return step("If the first candidate is meant, bind it", bind);
  if (!judge) {
    return "Give the step a target, or a pattern that matches one element, and run it again.";
  }
  if (look === "no_screenshot") return step("Look at the device, and give your verdict", judge);
  return look
    ? step("If the screen looks right, keep it as the reference", bind_image)
    : step("If the screen is right, name a TEXT on it that proves so", bind_check);
}

/** A crash explains a missing element better than any doubt about its description. */
export async function needsAgent(
  replay: Replay,
  run: StepRun,
  request: AgentRequest,
): Promise<Failure> {
  const { device, context } = run;
  const crash = await newCrash(device, replay.app);
  if (crash) return crash;
  const { decision: { screen, seen, wants, message, look }, target, assertion } = request;
  const { snapshots } = device.state;
  const description = wants === "judgement" ? undefined : target?.description;
  const likely = description === undefined || seen ? [] : likelyFor(screen, description);
  const nodes = seen?.nodes ?? likely.map(({ node }) => node);
  // A command that can be run as it stands must not have picked among equals.
  const hasFavourite = seen?.partial
    ? nodes.length === 1
    : likely[0]?.score > (likely[1]?.score ?? 0);
  const candidates = nodes.slice(0, MOST_CANDIDATES).map((node) => ({
    ref: snapshots.refOf(screen, node),
    element: describe(screen, node),
    after: screen.nodes.slice(0, node.index).findLast((it) => !hasFavourite && it.text)?.text,
  }));

  const file = replay.file.shownAs;
  const on = ["--device", device.info.id];
  const commands: Record<string, string> = {};
  if (description !== undefined) {
    const uses = replay.uses.filter((use) => use.description === description);
    // The same words may mean another of the equal elements in another step.
    const own = wants === "choice" &&
      (uses.length > 1 || (target!.key ?? description) !== description);
    const step = own ? ["--step", target!.id] : [];
    const absent = wants === "binding" && !seen &&
      uses.some((use) => use.id === target!.id && use.loose);
    const how = absent ? ["--text", "TEXT"] : ["--ref", hasFavourite ? candidates[0].ref : "REF"];
    commands.bind = bindCommand(file, description, ...how, ...step, ...on);
  }
  if (assertion) {
    const bind = ["bind", file, "--assertion", assertion.id];
    commands.bind_check = commandLine(...bind, "--text", "TEXT", ...on);
    commands.bind_image = commandLine(...bind, "--image", ...on);
    commands.judge = commandLine("judge", file, assertion.id, "--pass", "true", "--reason", "WHY");
  }
  commands.resume = resumeCommand(replay, run);
  const about = target && seen?.ambiguity && !seen.partial ? ` on ${target.subject.name}` : "";
  return new Failure("NEEDS_AGENT", `Cannot decide${about}: ${message}`, {
    hint: nextStep(commands, look),
    details: {
      description,
      assertion: assertion?.id,
      to_judge: assertion?.description,
      candidates,
      outline: snapshots.outline(screen),
      screenshot: relative(context.cwd, request.screenshot),
      commands,
    },
  });
}
