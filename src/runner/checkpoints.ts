/** Where a run stands, on disk, so that it can be resumed. Each format adds what it needs. */
import { digestOf } from "../core/bytes.ts";
import { Failure } from "../core/failure.ts";
import { extname, join } from "../core/path.ts";
import type { SavedCrashWatch } from "../device/crashes.ts";
import { jsonObjectIn } from "../parsing/json.ts";
import { invalidFile, quoted } from "../parsing/position.ts";
import { removeIfPresent, textIfPresent, unlessAbsent, writeAtomic } from "../workspace/files.ts";
import { KEPT_MS, removeExpired } from "../workspace/journal.ts";
import { sessionFile, type Workspace } from "../workspace/locate.ts";
import type { RunOptions } from "./test.ts";

export interface Checkpoint {
  workflowId: string;
  /** The test's file. Version 0.1.0 did not store it. */
  file?: string;
  /** Of the test's content. */
  planHash: string;
  device: string;
  /** It expires a day after this, and so never outlives the journal's entries for it. */
  startedAt: number;
  crashWatch?: SavedCrashWatch;
  finished?: boolean;
  /** It stays strict when it is resumed. */
  strict?: boolean;
  /** A digest of its `--base-url`, which may hold a password. Version 0.1.0 did not store it. */
  site?: string;
  /** The file of a test that has run on the device since a scenario paused. */
  displacedBy?: string;
  /** In a test with roles, all its devices. */
  roleDevices?: string[];
}

export function isResuming({ resume, resumeToken }: Partial<RunOptions>): boolean {
  return resume === true || resumeToken !== undefined;
}

/** What a checkpoint keeps of the run's flags. */
export async function flagsToKeep(
  { strict, baseUrl = "" }: RunOptions,
): Promise<Pick<Checkpoint, "strict" | "site">> {
  return { strict, site: await digestOf(baseUrl) };
}

/** The steps that remain must not reach another site than those before them. */
export async function needSameSite({ site }: Checkpoint, options: RunOptions): Promise<void> {
  if (site === undefined || site === (await flagsToKeep(options)).site) return;
  const message = "Cannot resume: --base-url is not as it was when the run began";
  throw new Failure("WORKFLOW_IDENTITY_MISMATCH", message, {
    hint: "Use the command that the run printed when it paused, with any [secret] filled in.",
  });
}

const FOLDER = "workflows";

export function workflowFile({ session }: Workspace, name: string): string {
  return join(session, FOLDER, name);
}

/** The runs under way in this process. */
const running = new Set<string>();

function keyOf({ session }: Workspace, id: string): string {
  return `${session}\0${id}`;
}

export function isRunning(workspace: Workspace, id: string): boolean {
  return running.has(keyOf(workspace, id));
}

/** Gives the function that ends the claim. */
export function claim(workspace: Workspace, id: string): () => void {
  if (isRunning(workspace, id)) {
    throw new Failure("RESUME_TOKEN_REQUIRED", `Workflow ${quoted(id)} is running now`, {
      hint: "Wait for it to end, or choose another --workflow-id.",
    });
  }
  running.add(keyOf(workspace, id));
  return () => running.delete(keyOf(workspace, id));
}

export function expiryOf({ startedAt }: Checkpoint): number {
  return startedAt + KEPT_MS;
}

/** `goal` completes "Cannot ". */
export function nothingWaits(shownAs: string, goal: string): Failure {
  return new Failure("WORKFLOW_NOT_FOUND", `Cannot ${goal}: no run of ${shownAs} is waiting`, {
    hint: "To run it from its start, leave out --resume.",
  });
}

/** The checkpoints of one format, which `isWhole` knows by their fields. */
export class Checkpoints<C extends Checkpoint> {
  constructor(readonly workspace: Workspace, readonly isWhole: (stored: C) => boolean) {}

  get #folder(): string {
    return join(this.workspace.session, FOLDER);
  }

  async load(id: string): Promise<C | undefined> {
    return this.#read(workflowFile(this.workspace, `${await digestOf(id)}.json`));
  }

  async save(checkpoint: C): Promise<void> {
    const path = sessionFile(
      this.workspace,
      FOLDER,
      `${await digestOf(checkpoint.workflowId)}.json`,
    );
    await writeAtomic(path, JSON.stringify(checkpoint), { mode: 0o600, alone: true });
  }

  async remove(id: string): Promise<void> {
    removeIfPresent(workflowFile(this.workspace, `${await digestOf(id)}.json`));
  }

  removeExpired(): void {
    removeExpired(this.#folder);
  }

  /** Those that can be read, the newest first. */
  all(): C[] {
    const files = unlessAbsent(() => [...Deno.readDirSync(this.#folder)]) ?? [];
    return files.filter(({ name }) => extname(name) === ".json").flatMap(({ name }) => {
      try {
        return this.#read(join(this.#folder, name)) ?? [];
      } catch {
        return [];
      }
    }).sort((a, b) => b.startedAt - a.startedAt);
  }

  /** A damaged one is an error: taking it for none would run the test again from its start. */
  #read(path: string): C | undefined {
    const text = textIfPresent(path);
    if (text === undefined) return;
    const checkpoint = jsonObjectIn(text) as C | undefined;
    if (checkpoint && checkpoint.startedAt > 0 && this.isWhole(checkpoint)) {
      return Date.now() < expiryOf(checkpoint) ? checkpoint : undefined;
    }
    const hint = "Look at the screen, and run the steps that remain as a new run.";
    throw invalidFile({ file: path }, "the checkpoint is damaged", hint);
  }
}
