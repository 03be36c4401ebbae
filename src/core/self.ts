/** The running program: its version, its files, and how to start another copy of it. */

import { pathOfUrl } from "./path.ts";

export const VERSION = "0.1.0";

/** The build replaces this with a hash of its output, so that a daemon of another one is known. */
export const BUILD: string = "mauto-build-from-source";

/** `ffi` is never granted, and remote imports are denied. docs/reference/permissions.md gives the reasons. */
export const PERMISSIONS = [
  "--allow-read",
  "--allow-write",
  "--allow-env",
  "--allow-net",
  "--allow-run",
  "--allow-sys",
  "--deny-import",
];

/**
 * Keeps the daemon's heap from doubling as it works. Every role gets it, since Deno's cache of
 * compiled code serves only a process with the same flags.
 */
const V8_FLAGS = "--v8-flags=--optimize-for-size,--max-semi-space-size=1";

/** A bundle has no use for a config, a lock file or npm, and looking for them takes time. */
export const BUNDLE_FLAGS = ["--no-config", "--no-lock", "--no-npm", "--no-remote", V8_FLAGS];

const FROM_SOURCE = import.meta.url.endsWith(".ts");

/**
 * A file shipped with the program, under `guides/`, `schemas/`, `examples/` or `assets/`.
 * In a compiled executable only this process can open it.
 */
export function shippedFile(path: string): URL {
  return new URL(path, new URL(FROM_SOURCE ? "../../" : "./", import.meta.url));
}

/** The command line that starts this program again, whichever shape it has. */
export function selfCommand(args: string[]): { command: string; args: string[] } {
  const command = Deno.execPath();
  if (Deno.build.standalone) return { command, args };
  const entry = FROM_SOURCE
    ? ["--config", pathOfUrl(shippedFile("deno.json")), shippedFile("main.ts").href]
    : [...BUNDLE_FLAGS, shippedFile("main.js").href];
  return { command, args: ["run", "-q", "--no-prompt", ...PERMISSIONS, ...entry, ...args] };
}

/** The entry of a `Worker`, by its path under `src/`. The build bundles each `*_worker.ts` apart. */
export function workerUrl(name: `${string}_worker`): URL {
  return shippedFile(FROM_SOURCE ? `src/${name}.ts` : `${name.replace(/.*\//, "")}.js`);
}
