/** A flow with all that it includes, checked. */
import { type Failure, hasCode } from "../../core/failure.ts";
import { checkLimit } from "../../core/limits.ts";
import { basename, dirname, extname, isInside, join, relative, stem } from "../../core/path.ts";
import { formatPosition, invalidFile, type Position } from "../../parsing/position.ts";
import { readSource } from "../../parsing/text.ts";
import type { Source, Warning } from "../../runner/test.ts";
import { exists, isDirectory, realPath } from "../../workspace/files.ts";
import { VerbStep } from "../verb_step.ts";
import { coded, withCode } from "./codes.ts";
import type { DirectiveOf, Flow, FlowStep } from "./flow.ts";
import { namesSecret } from "./secrets.ts";
import { callsIn } from "./tools.ts";
import { parseFlow } from "./yaml/read.ts";

const DEEPEST_RUN = 20;

/** A step at its place in the whole. */
export interface Placed {
  /** `3.1` is the first step inside the third. */
  id: string;
  step: FlowStep;
  at: Position;
  /** The name of the flow that it is reported under. */
  flow: string;
  /** The real path of the file that holds it. */
  file: string;
  children: Placed[];
  /** Of a `mauto` step. */
  verbStep?: VerbStep;
}

export interface Program {
  name: string;
  /** The root flow's real path. */
  file: string;
  projectRoot: string;
  prerequisite?: string;
  steps: Placed[];
  warnings: Warning[];
  /** The first step that names a file which cannot be used. Such a program must not be run. */
  fault?: { id: string; failure: Failure };
}

export function loadProgram(source: Source, cwd: string): Program {
  const program = readProgram(source, cwd);
  if (program.fault) throw program.fault.failure;
  return program;
}

/** Throws only for a fault of the root file itself. */
export function readProgram(source: Source, cwd: string): Program {
  const file = realPath(source.path) ?? source.path;
  const projectRoot = projectRootOf(source.path, cwd);
  const loader = new Loader(source.shownAs, cwd, projectRoot);
  const flow = parseFlow(source.text, source.shownAs);
  const name = stem(source.path);
  const steps = loader.flow(flow, { name, files: [file], prefix: "" });
  const warnings = [...loader.warnings.values()];
  if (steps.length === 0) {
    const message = "the flow has no steps";
    warnings.push({ code: "empty_flow", path: source.shownAs, message, strict: true });
  }
  const prerequisite = flow.executionPrerequisite;
  return { name, file, projectRoot, prerequisite, steps, warnings, fault: loader.fault };
}

export function flatten(steps: Placed[]): Placed[] {
  return steps.flatMap((placed) => [placed, ...flatten(placed.children)]);
}

/** The launch that makes a flow end-to-end: its first step that is no mere preparation. */
export function leadingLaunch(steps: Placed[]): DirectiveOf<"launch"> | undefined {
  const first = firstAction(steps)?.step;
  return first?.kind === "launch" ? first : undefined;
}

function firstAction(steps: Placed[]): Placed | undefined {
  for (const placed of steps) {
    const { step, step: { kind } } = placed;
    const prepares = step.kind === "mauto" && /^(app clear|request) /.test(step.words.join(" "));
    if (kind === "echo" || kind === "script" || prepares) continue;
    const action = kind === "run" ? firstAction(placed.children) : placed;
    if (action) return action;
  }
}

/** Argent's is the working directory. A flow that is run from elsewhere keeps its own project. */
function projectRootOf(path: string, cwd: string): string {
  const above: string[] = [];
  for (let at = dirname(path); at !== dirname(at) && !at.endsWith(".."); at = dirname(at)) {
    above.push(at);
  }
  const dotArgent = above.find((folder) => basename(folder) === ".argent");
  if (dotArgent) return dirname(dotArgent);
  if (isInside(cwd, path)) return cwd;
  return above.find((folder) => exists(join(folder, ".git"))) ?? above[1] ?? dirname(path);
}

interface Nesting {
  name: string;
  /** Real paths, from the root flow's to this one's. */
  files: string[];
  prefix: string;
}

/** What a step seems to check, and does not. */
function whatIsIgnored(step: FlowStep): string | undefined {
  const condition = "condition" in step ? step.condition : "guard" in step ? step.guard : "";
  if (namesSecret(JSON.stringify(condition))) {
    return "{{secret:NAME}} is filled in only in typed text and `mauto:` steps";
  }
  const dropsText = step.kind === "tool" &&
    callsIn(step).some((call) =>
      call.tool === "await-ui-element" && call.args.expectedText && call.args.condition !== "text"
    );
  if (dropsText) return "expectedText counts only with the condition `text`";
}

class Loader {
  /** By place, since a file may be included many times. */
  readonly warnings = new Map<string, Warning>();
  fault?: Program["fault"];
  #flows = new Map<string, Flow>();
  #steps = 0;
  #realRoot: string;

  constructor(readonly rootShownAs: string, readonly cwd: string, readonly projectRoot: string) {
    this.#realRoot = realPath(projectRoot) ?? projectRoot;
  }

  flow(flow: Flow, nesting: Nesting): Placed[] {
    for (const warning of flow.warnings ?? []) this.warnings.set(warning.path, warning);
    const steps = this.#place(flow.steps, nesting);
    if (this.fault || !flow.executionPrerequisite || !leadingLaunch(steps)) return steps;
    const reason = "a flow that starts by launching the app may not have an executionPrerequisite";
    const hint = "Remove either the prerequisite or the launch.";
    const { at } = steps.find((placed) => firstAction([placed]))!;
    throw coded("FLOW_E2E_HAS_PREREQUISITE", invalidFile(at, reason, hint));
  }

  #place(steps: FlowStep[], nesting: Nesting): Placed[] {
    const file = nesting.files.at(-1)!;
    return steps.map((step, index) => {
      this.#steps += step.kind === "tool" ? callsIn(step).length : 1;
      checkLimit("steps", this.#steps, this.rootShownAs);
      const id = `${nesting.prefix}${index + 1}`;
      const at = step.at!;
      const placed: Placed = { id, step, at, flow: nesting.name, file, children: [] };
      const inner = { ...nesting, prefix: `${id}.` };
      this.#warnOfIgnoredCheck(step);
      if (step.kind === "when") placed.children = this.#place(step.steps, inner);
      if (step.kind === "mauto") placed.verbStep = new VerbStep(step.words, at, dirname(file));
      if (this.fault) return placed;
      try {
        if (step.kind === "script") this.#resolve(step.path, placed, "script");
        return step.kind === "run" ? this.#include(step.path, placed, inner) : placed;
      } catch (failure) {
        if (!hasCode(failure, "INVALID_FILE")) throw failure;
        this.fault = { id, failure };
        return placed;
      }
    });
  }

  #warnOfIgnoredCheck(step: FlowStep): void {
    const [path, message] = [formatPosition(step.at!), whatIsIgnored(step)];
    if (message) this.warnings.set(path, { code: "ignored_check", path, message, strict: true });
  }

  #include(written: string, placed: Placed, { files, prefix }: Nesting): Placed {
    const { at } = placed;
    const path = extname(written) ? written : `${written}.yaml`;
    if (path !== written) {
      const message = `\`run: ${written}\` is an older form: write \`run: ${path}\``;
      const place = formatPosition(at);
      this.warnings.set(place, { code: "bare_run_name", path: place, message });
    }
    const file = this.#resolve(path, placed, "flow");
    if (files.includes(file)) {
      const circle = [...files.slice(files.indexOf(file)), file].map(basename).join(" → ");
      throw coded("FLOW_RUN_CYCLE", invalidFile(at, `flows run each other in a cycle: ${circle}`));
    }
    if (files.length > DEEPEST_RUN) {
      const reason = `flows are nested more than ${DEEPEST_RUN} deep`;
      throw coded("FLOW_RUN_TOO_DEEP", invalidFile(at, reason));
    }
    const name = stem(path);
    const children = this.flow(this.#read(file), { name, files: [...files, file], prefix });
    return { ...placed, flow: name, children };
  }

  #read(file: string): Flow {
    if (!this.#flows.has(file)) {
      const shownAs = relative(this.cwd, file);
      const text = withCode("FLOW_FILE_INVALID", () => readSource(file, shownAs));
      this.#flows.set(file, parseFlow(text, shownAs));
    }
    return this.#flows.get(file)!;
  }

  /** The real path of a file that a step names. */
  #resolve(path: string, { at, file: holder }: Placed, what: string): string {
    const folder = dirname(holder);
    const named = join(folder, path);
    const real = realPath(named);
    if (![this.#realRoot, folder].some((allowed) => isInside(allowed, real ?? named))) {
      const reason = `the ${what} ${path} is outside the project (${this.projectRoot})`;
      const hint = "Move it into the project, or run from a folder that contains both files.";
      throw coded("FLOW_PATH_OUTSIDE_PROJECT", invalidFile(at, reason, hint));
    }
    if (real && !isDirectory(real)) return real;
    const hint = `A path is relative to the file that names it, so mauto looked for ${named}.`;
    throw coded("FLOW_FILE_INVALID", invalidFile(at, `there is no ${what} ${path}`, hint));
  }
}
