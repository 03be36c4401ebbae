/** An empty project folder, with a home of its own, in which one program is run and timed. */
import { join } from "../src/core/path.ts";
import { exists, writeJson } from "../src/workspace/files.ts";

export interface Program {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

export interface Output {
  exit: number;
  stdout: string;
  stderr: string;
  /** From before the process is started until it has ended. */
  ms: number;
}

const LONGEST_CALL_MS = 900_000;

export class Project {
  readonly #top = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "mauto-b" }));
  readonly dir = join(this.#top, "p");
  readonly #env: Record<string, string>;

  constructor(readonly program: Program, env: Record<string, string> = {}) {
    const [HOME, TMPDIR] = [join(this.#top, "home"), join(this.#top, "tmp")];
    for (const folder of [this.dir, HOME, TMPDIR]) Deno.mkdirSync(folder);
    const PATH = Deno.env.get("PATH") ?? "";
    this.#env = { PATH, HOME, TMPDIR, NO_COLOR: "1", MAUTO_CDP_PORTS: "", ...program.env, ...env };
  }

  spawn(args: string[], stdin: "null" | "piped" = "null"): Deno.ChildProcess {
    return new Deno.Command(this.program.command, {
      args: [...this.program.args, ...args],
      cwd: this.dir,
      clearEnv: true,
      env: this.#env,
      stdin,
      stdout: "piped",
      stderr: "piped",
      signal: AbortSignal.timeout(LONGEST_CALL_MS),
    }).spawn();
  }

  async call(...args: string[]): Promise<Output> {
    const began = performance.now();
    const { code, stdout, stderr } = await this.spawn(args).output();
    const ms = performance.now() - began;
    const decoder = new TextDecoder();
    return { exit: code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr), ms };
  }

  /** Throws unless the call exits 0 and prints `expected`: a failure is often very fast. */
  async succeed(args: string[], expected: string | RegExp = '"ok":true'): Promise<Output> {
    const output = await this.call(...args);
    const { exit, stdout, stderr } = output;
    const found = typeof expected === "string" ? stdout.includes(expected) : expected.test(stdout);
    if (exit === 0 && found) return output;
    const line = [this.program.command, ...this.program.args, ...args].join(" ");
    const why = exit === 0 ? `did not print ${expected}` : `exited with ${exit}`;
    throw new Error(`${line} ${why}:\n${(stdout + stderr).slice(0, 1500)}`);
  }

  async writeJson(name: string, value: unknown): Promise<string> {
    await writeJson(join(this.dir, name), value);
    return name;
  }

  /** Both `mauto` and mobile-automator keep it in this file. */
  get #pidFile(): string {
    return join(this.dir, "mobile-automator/.session/daemon.pid");
  }

  daemonPid(): number {
    return Number(Deno.readTextFileSync(this.#pidFile));
  }

  async endDaemon(): Promise<void> {
    if (exists(this.#pidFile)) await this.succeed(["session", "end"]);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.endDaemon();
    await Deno.remove(this.#top, { recursive: true });
  }
}
