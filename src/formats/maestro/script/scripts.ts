/** A flow's interpreter. It has a thread of its own, started by the first script that needs it. */
import { clock, untilAborted, withDeadline } from "../../../core/clock.ts";
import { Failure, messageOf } from "../../../core/failure.ts";
import { limitExceeded, LIMITS } from "../../../core/limits.ts";
import { dirname, resolve } from "../../../core/path.ts";
import { workerUrl } from "../../../core/self.ts";
import { looksGenerated } from "../../../device/secrets.ts";
import type { Context } from "../../../runner/context.ts";
import { answerRequest } from "./http.ts";
import { HEADER_BYTES, type Job, type Notice, type Outcome, WORD } from "./protocol.ts";

export interface Script {
  code: string;
  /** As messages name it. */
  file: string;
  /** Set for a script file. An expression has the `line` of its flow instead. */
  path?: string;
  line?: number;
  variables: Job["variables"];
}

const START_MS = 30_000;
/** JSON can make a body longer than it came. Memory that is never written costs nothing. */
const ANSWER_BYTES = 2 * LIMITS.fileBytes.max;

class Thread {
  readonly shared = new SharedArrayBuffer(HEADER_BYTES + ANSWER_BYTES);
  readonly #words = new Int32Array(this.shared, 0, HEADER_BYTES / 4);
  readonly #worker = new Worker(workerUrl("formats/maestro/script_worker"), { type: "module" });

  /** Call it before the thread can speak: in the same turn as whatever sets it going. */
  next(): Promise<Notice> {
    return new Promise((resolve, reject) => {
      this.#worker.onmessage = ({ data }) => resolve(data);
      this.#worker.onerror = (event) => {
        event.preventDefault();
        reject(new Error(`The script interpreter failed: ${event.message}`));
      };
    });
  }

  start(job: Omit<Job, "shared">): void {
    this.#worker.postMessage({ ...job, shared: this.shared });
  }

  answer(json: string): void {
    const bytes = new TextEncoder().encode(json);
    if (bytes.length > ANSWER_BYTES) throw limitExceeded("fileBytes", "The HTTP response");
    new Uint8Array(this.shared, HEADER_BYTES).set(bytes);
    Atomics.store(this.#words, WORD.length, bytes.length);
    this.#raise(WORD.answered);
  }

  stop(): void {
    this.#raise(WORD.stop);
    this.#raise(WORD.answered);
    this.#worker.terminate();
  }

  #raise(word: number): void {
    Atomics.store(this.#words, word, 1);
    Atomics.notify(this.#words, word);
  }
}

export class Scripts {
  #thread?: Thread;
  #maestro: Job["maestro"];
  /** What the thread has yet to hear of. A script may overwrite the rest. */
  #news: Job["maestro"] = {};

  constructor(readonly context: Context, platform: string) {
    this.#maestro = { platform };
  }

  /** In a test with roles it is that of the device whose turn it is. */
  setPlatform(platform: string): void {
    if (platform !== this.#maestro.platform) {
      this.#maestro.platform = this.#news.platform = platform;
    }
  }

  setCopiedText(copiedText: string): void {
    this.#maestro.copiedText = this.#news.copiedText = copiedText;
  }

  /** The value of an expression that, until a script has run, needs no interpreter. */
  knownValue(code: string): string | undefined {
    if (this.#thread) return;
    if (code === "maestro.platform") return this.#maestro.platform;
    if (code === "maestro.copiedText") return this.#maestro.copiedText;
  }

  /** Gives an expression's value as text. What the script prints is added to `log`. */
  async run(script: Script, log: string[] = []): Promise<string> {
    const outcome = await this.#outcomeOf(script, log).catch((error) => {
      this.close();
      throw error;
    });
    if (outcome.kind === "value") return outcome.text;
    if (outcome.kind === "out_of_memory" || outcome.broken) this.close();
    if (outcome.kind === "out_of_memory") throw limitExceeded("scriptBytes", placeOf(script));
    const line = script.line ?? outcome.line;
    throw new Failure("SCRIPT_FAILED", `${placeOf({ ...script, line })} threw ${outcome.message}`, {
      details: { file: script.file, line },
    });
  }

  close(): void {
    this.#thread?.stop();
    this.#thread = undefined;
  }

  async #started(): Promise<Thread> {
    if (this.#thread) return this.#thread;
    const thread = this.#thread = new Thread();
    const late = () => new Error("The script interpreter did not start");
    await withDeadline(START_MS, late, () => thread.next(), this.context.signal);
    this.#news = { ...this.#maestro };
    return thread;
  }

  /** The clock stands still while the script waits for a server. */
  async #outcomeOf(script: Script, log: string[]): Promise<Outcome> {
    const { code, variables, path } = script;
    const { signal, cwd, workspace } = this.context;
    const thread = await this.#started();
    const late = () => limitExceeded("scriptMs", placeOf(script));
    const places = { folder: dirname(resolve(cwd, script.file)), project: workspace.project };
    thread.start({ code, variables, wantsValue: !path, maestro: this.#news });
    this.#news = {};
    for (let leftMs: number = LIMITS.scriptMs.max;;) {
      const began = clock.now();
      const notice = await withDeadline(leftMs, late, () => thread.next(), signal);
      if (notice.kind === "done") {
        // One script may print what another has stored, with no step between them that reads it.
        for (const [name, text] of notice.output) {
          if (looksGenerated(text)) this.context.host.secrets.addVariable(name, text);
        }
        log.push(...notice.log);
        return notice.outcome;
      }
      leftMs -= clock.now() - began;
      if (leftMs <= 0) throw late();
      if (notice.kind !== "http") continue;
      const answer = answerRequest(notice.request, places, signal)
        .catch((error) => ({ error: messageOf(error) }));
      thread.answer(JSON.stringify(await untilAborted(answer, signal)));
    }
  }
}

function placeOf({ file, line }: Script): string {
  return `The script at ${file}${line ? `:${line}` : ""}`;
}
