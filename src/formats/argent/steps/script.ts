/** `script`: the user's own Node program, as a child in the project root. */
import { sleep, withDeadline } from "../../../core/clock.ts";
import { Failure } from "../../../core/failure.ts";
import { dirname, join } from "../../../core/path.ts";
import { findProgram } from "../../../core/programs.ts";
import { endProgram, reasonIn, startProgram } from "../../../drivers/host_program.ts";
import { guardWhileRunning } from "../../../drivers/watchdog.ts";
import type { TestRun } from "../../../runner/test.ts";
import type { DirectiveOf } from "../flow.ts";
import { maskSecretVariables } from "../secrets.ts";
import type { StepHandler } from "./playback.ts";

const SCRIPT_MS = 30_000;
const KEPT_CHARACTERS = 64 * 1024;
/** What the script left running may hold its output open for ever. */
const DRAIN_MS = 200;

function nodeFor({ context }: TestRun, script: string): string {
  const path = findProgram("node", context.env);
  // Where there is none, Deno puts a link to itself on the PATH under that name.
  if (path && Deno.realPathSync(path) !== Deno.realPathSync(Deno.execPath())) return path;
  throw new Failure("HELPER_NOT_FOUND", `Cannot run the script ${script}: node is not installed`, {
    hint: "Install Node.js, and put it on the PATH.",
  });
}

/** `holder` is the flow file with the step. */
export function script(
  { path, timeout = SCRIPT_MS }: DirectiveOf<"script">,
  holder: string,
  projectRoot: string,
): StepHandler {
  const late = () =>
    new Failure("SCRIPT_FAILED", `The script ${path} did not finish in ${timeout} ms`, {
      hint: "Raise the step's timeout, or have the script exit.",
    });
  return {
    preflight: (run) => void nodeFor(run, path),
    async act(run) {
      const { env, signal } = run.context;
      maskSecretVariables(run.context);
      const node = { path: nodeFor(run, path), env };
      const child = startProgram(node, [join(dirname(holder), path)], projectRoot);
      guardWhileRunning(child);
      const output = new Output(child);
      try {
        await child.stdin.close();
        await withDeadline(timeout, late, () => child.status, signal);
      } catch (error) {
        endProgram(child);
        throw error;
      } finally {
        await child.status;
        await output.close();
        if (output.text) run.result.data = { script_log: output.text };
      }
      const { success, code, signal: killedBy } = await child.status;
      if (success) return;
      const thrown = output.text.match(/^\w*Error\b.*$/gm)?.at(-1);
      const why = thrown ? reasonIn(thrown) : `it ended with ${killedBy ?? `exit code ${code}`}`;
      throw new Failure("SCRIPT_FAILED", `The script ${path} failed: ${why}`, {
        hint: "Read the script's output in the step's log.",
      });
    },
  };
}

/** The end of what a child wrote, on both streams. */
class Output {
  #text = "";
  #cut = false;
  #stop = new AbortController();
  #reading: Promise<unknown>;

  constructor({ stdout, stderr }: Deno.ChildProcess) {
    const write = (part: string) => {
      this.#cut ||= this.#text.length + part.length > KEPT_CHARACTERS;
      this.#text = (this.#text + part).slice(-KEPT_CHARACTERS);
    };
    this.#reading = Promise.allSettled(
      [stdout, stderr].map((stream) =>
        stream.pipeThrough(new TextDecoderStream())
          .pipeTo(new WritableStream({ write }), { signal: this.#stop.signal })
      ),
    );
  }

  /** A line that was cut is dropped, since half a secret would not be masked. */
  get text(): string {
    return this.#cut ? this.#text.replace(/^.*/, "…") : this.#text;
  }

  async close(): Promise<void> {
    await Promise.race([this.#reading, sleep(DRAIN_MS, this.#stop.signal)]);
    this.#stop.abort();
  }
}
