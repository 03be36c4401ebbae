/** This process's standard streams and Ctrl-C. */
import type { ShellPrintout } from "../app/render.ts";

type Stream = typeof Deno.stdout | typeof Deno.stderr;

/** Writes all of it, however slow the reader is. False if the reader has gone. */
export function write(stream: Stream, text: string): boolean {
  const bytes = new TextEncoder().encode(text);
  for (let at = 0; at < bytes.length;) {
    try {
      at += stream.writeSync(bytes.subarray(at));
    } catch (error) {
      if (!(error instanceof Deno.errors.WouldBlock)) return false;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
  return true;
}

export function printProgress(line: string): void {
  write(Deno.stderr, `${line}\n`);
}

export function printAndExit({ stdout, stderr, exit, onTerminal }: ShellPrintout): never {
  write(Deno.stderr, stderr);
  const isWatched = onTerminal && Deno.stdout.isTerminal() && Deno.stderr.isTerminal();
  write(Deno.stdout, isWatched ? onTerminal : stdout);
  Deno.exit(exit);
}

let stdin: Promise<string> | undefined;

export function readStdin(): Promise<string> {
  return stdin ??= new Response(Deno.stdin.readable).text();
}

/** The first interrupt asks the call to wind up and write its reports; a second one leaves. */
export function onInterrupt(cancel: () => void): void {
  let asked = false;
  const signals: Deno.Signal[] = Deno.build.os === "windows" ? ["SIGINT"] : ["SIGINT", "SIGTERM"];
  for (const signal of signals) {
    Deno.addSignalListener(signal, () => {
      if (asked) Deno.exit(130);
      asked = true;
      cancel();
    });
  }
}
