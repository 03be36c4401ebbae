/** One run of a scenario: what it has learnt so far, and how long it waits. */
import { SCENARIO_PROFILE } from "../../actions/profiles.ts";
import type { Timeouts } from "../../assertions/decide.ts";
import { readDescription } from "../../assertions/description.ts";
import type { Subject } from "../../assertions/subject.ts";
import { dirname, join } from "../../core/path.ts";
import type { Screen } from "../../core/screen.ts";
import type { Context } from "../../runner/context.ts";
import type { StepResult } from "../../runner/result.ts";
import type { RunOptions } from "../../runner/test.ts";
import { configValue, readConfig } from "../../workspace/config.ts";
import { runFolder } from "../../workspace/result_store.ts";
import { type Binding, type Bindings, boundKey } from "./bindings.ts";
import type { Paused } from "./paused.ts";
import { type Place, type ScenarioFile, type ScenarioStep, type Use, usesOf } from "./scenario.ts";
import { boundSubject, patternSubject, proseSubject } from "./targets.ts";
import { namesIn, Variables } from "./variables.ts";

const ASSERTION_MS = 10_000;
const SCROLL_PAGES = 30;
/** On a screen that has stopped changing, how long each goes on looking. */
const STILL_MS = { action: 5000, optional: 1500, assertion: 3000 };

/** A description in one step or assertion, ready to be looked for. */
export interface StepTarget {
  subject: Subject;
  /** With its variables filled in. Absent for a bare pattern. */
  description?: string;
  /** The step's or the assertion's. */
  id: string;
  /** The key of its binding. */
  key?: string;
  /** Its element's text is checked in full, which is evidence of its own. */
  isCompared?: boolean;
}

export class Replay {
  runId = "";
  app: string;
  readonly variables: Variables;
  readonly uses: Use[];
  readonly matched: Map<string, string>;
  /** For `text_changed`, by assertion id: the text when assertions last ran. */
  readonly earlierTexts: Map<string, string>;
  readonly unchecked: Set<string>;
  readonly drift = new Map<string, Binding>();
  /** What each assertion compared. The result has it all, and the reply only for a failure. */
  readonly compared = new Map<StepResult, { expected?: string; actual?: string }>();

  #config: Record<string, unknown>;
  #noticed?: Screen;

  constructor(
    readonly file: ScenarioFile,
    readonly bindings: Bindings,
    readonly context: Context,
    readonly options: RunOptions,
    readonly paused?: Paused,
  ) {
    const { app_package: named } = file.scenario;
    // A checkpoint has an address with its secrets masked.
    this.app = URL.canParse(named) ? named : paused?.app ?? named;
    this.variables = new Variables(file.scenario, options.variables, context);
    for (const [name, value] of paused?.captured ?? []) this.variables.captured.set(name, value);
    this.uses = usesOf(file);
    this.matched = new Map(paused?.matched);
    this.earlierTexts = new Map(paused?.earlierTexts);
    this.unchecked = new Set(paused?.unchecked);
    this.#config = readConfig(context.workspace);
  }

  #number(key: string): number | undefined {
    const value = configValue(this.#config, key);
    return typeof value === "number" && value > 0 ? value : undefined;
  }

  /** Where a reference image may be written. */
  get folders(): string[] {
    const { project, root } = this.context.workspace;
    return [project, root, dirname(this.file.path)];
  }

  get scrollPages(): number {
    return this.#number("run.scroll_max_swipes") ?? SCROLL_PAGES;
  }

  get capturesEveryStep(): boolean {
    return configValue(this.#config, "run.screenshots") !== "checkpoints";
  }

  /** A time-out that someone wrote down is waited out in full. */
  timeoutsOf({ action, wait_config, optional, on_failure }: ScenarioStep): Timeouts {
    const set = this.options.timeoutMs ?? this.#number("run.default_timeout_ms");
    const timeoutMs = wait_config?.timeout_ms ?? set ?? SCENARIO_PROFILE.findMs;
    if (wait_config || action.startsWith("wait_for")) {
      return { timeoutMs, isExplicit: !!wait_config };
    }
    if (optional || on_failure === "skip") {
      return { timeoutMs, stillMs: STILL_MS.optional, idle: true };
    }
    return { timeoutMs, stillMs: set ?? STILL_MS.action };
  }

  get assertionTimeouts(): Timeouts {
    const { timeoutMs } = this.options;
    return { timeoutMs: timeoutMs ?? ASSERTION_MS, stillMs: timeoutMs ?? STILL_MS.assertion };
  }

  targetOf(
    id: string,
    written: string | undefined,
    writtenPattern?: string,
    place?: Place,
  ): StepTarget {
    const { variables, bindings, matched } = this;
    const pattern = writtenPattern ? variables.expand(writtenPattern, RegExp.escape) : undefined;
    if (!written?.trim()) return { id, subject: patternSubject(pattern!) };
    const text = variables.expand(written);
    const key = boundKey(bindings, text, id);

    const use = this.uses.find((it) =>
      it.id === id && it.description === written && it.place === (place ?? "step")
    );
    const target = {
      id,
      description: text,
      key,
      isCompared: use?.compared || pattern !== undefined,
    };
    if (key) return { ...target, subject: boundSubject(text, bindings.targets[key], pattern, use) };
    const allowsPart = use?.compared || configValue(this.#config, "run.partial_matches") === true;
    const prose = proseSubject({ text, pattern, matched, allowsPart, use });
    if (!pattern || readDescription(text).style !== "vague") return { ...target, subject: prose };
    // "order number" with /^Order \d+$/ is found by the pattern, where the words find nothing.
    const bare = patternSubject(pattern);
    const plain = proseSubject({ text, matched });
    const pick = (screen: Screen) => plain.find(screen).nodes.length > 0 ? prose : bare;
    const subject: Subject = {
      name: prose.name,
      find: (screen, wanted) => pick(screen).find(screen, wanted),
      possibleMatches: (screen) => pick(screen).possibleMatches(screen),
    };
    return { ...target, subject };
  }

  /** A description that will have to be absent proves more if it has matched an earlier screen. */
  notice(screen: Screen | undefined): void {
    if (!screen || screen === this.#noticed) return;
    this.#noticed = screen;
    for (const { description, loose, id, place } of this.uses) {
      if (!loose || this.matched.has(description) || namesIn(description).length > 0) continue;
      this.targetOf(id, description, undefined, place).subject.possibleMatches(screen);
    }
  }

  screenshotPath(name: string): string {
    return join(runFolder(this.context.workspace, this.runId), "screenshots", `${name}.png`);
  }

  referencePath(stepId: string): string {
    const { root } = this.context.workspace;
    return join(root, "screenshots", this.file.scenario.scenario_id, `step_${stepId}.png`);
  }
}
