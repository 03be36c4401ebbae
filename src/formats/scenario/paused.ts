/** What a run leaves on this machine for `bind`, `judge` and `run --resume`. It holds no secret. */
import { sha256 } from "../../core/bytes.ts";
import { Failure } from "../../core/failure.ts";
import { jsonObjectIn } from "../../parsing/json.ts";
import { type Checkpoint, Checkpoints, nothingWaits } from "../../runner/checkpoints.ts";
import type { TestResult } from "../../runner/result.ts";
import type { Step } from "../../runner/test.ts";
import { removeIfPresent, textIfPresent, writeJson } from "../../workspace/files.ts";
import { sessionFile, type Workspace } from "../../workspace/locate.ts";
import type { Binding } from "./bindings.ts";
import type { ScenarioFile } from "./scenario.ts";

export interface Paused extends Checkpoint {
  runId: string;
  /** What `app_package` stood for, which in a browser is the page that was open. */
  app: string;
  durationMs: number;
  /** It came after another scenario, and so began with a restart. */
  follows?: boolean;
  /** The steps and assertions before the one that it stopped at, in order. */
  done: NonNullable<Step["done"]>[];
  /** The attempts before it, if it is a retry. */
  earlier?: TestResult[];
  /** The assertion that it stopped at, if it was one. */
  assertion?: string;
  /** The step that it stopped at, if that had begun to run another test. */
  insideStep?: string;
  judgement?: { pass: boolean; reason: string };
  captured: [string, string][];
  matched: [string, string][];
  earlierTexts: [string, string][];
  unchecked: string[];
  /** The command that goes on with it. */
  resume: string;
}

async function digest(text: string): Promise<string> {
  return (await sha256(text)).toHex().slice(0, 24);
}

/** Reformatting the file is no edit. */
export function hashOf({ scenario }: ScenarioFile): Promise<string> {
  return digest(JSON.stringify(scenario));
}

/** By binding key: the locators of the element that was taken for it. */
type Drift = Record<string, Binding>;

/** One scenario's notes. At most one run of it waits. */
export class RunNotes {
  #checkpoints: Checkpoints<Paused>;

  private constructor(readonly workspace: Workspace, readonly key: string) {
    this.#checkpoints = new Checkpoints(workspace, ({ done }) => Array.isArray(done));
  }

  static async of(workspace: Workspace, { path }: ScenarioFile): Promise<RunNotes> {
    return new RunNotes(workspace, await digest(Deno.realPathSync(path)));
  }

  get workflowId(): string {
    return `scenario-${this.key}`;
  }

  #path(kind: "paused" | "drift"): string {
    return sessionFile(this.workspace, "scenarios", `${this.key}.${kind}.json`);
  }

  /** A damaged note is as good as none: the run can be made again. */
  #read(kind: "paused" | "drift"): Record<string, unknown> | undefined {
    return jsonObjectIn(textIfPresent(this.#path(kind)));
  }

  get drift(): Drift {
    return this.#read("drift") as Drift ?? {};
  }

  saveDrift(drift: Drift): Promise<void> {
    return writeJson(this.#path("drift"), drift);
  }

  async paused(): Promise<Paused | undefined> {
    const { workflowId } = this;
    const current = await this.#checkpoints.load(workflowId);
    // Version 0.1.0 kept it beside the drift.
    const { hash: planHash, ...old } = current ? {} : this.#read("paused") ?? {};
    if (!Array.isArray(old.done)) return current;
    return { ...old, workflowId, planHash, startedAt: Date.now() } as Paused;
  }

  savePaused(paused: Paused): Promise<void> {
    return this.#checkpoints.save(paused);
  }

  async removePaused(): Promise<void> {
    removeIfPresent(this.#path("paused"));
    await this.#checkpoints.remove(this.workflowId);
  }

  /** The run that waits, if it is of the scenario as it is now. `goal` completes "Cannot ". */
  async waiting(file: ScenarioFile, goal: string): Promise<Paused> {
    const paused = await this.paused();
    if (!paused) throw nothingWaits(file.shownAs, goal);
    if (paused.planHash === await hashOf(file)) return paused;
    const message = `Cannot ${goal}: ${file.shownAs} was edited after its run stopped`;
    throw new Failure("WORKFLOW_PLAN_MISMATCH", message, {
      hint: "Run the scenario from its start, without --resume.",
    });
  }
}
