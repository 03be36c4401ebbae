/** An empty project folder in which a test runs `mauto` as a user does. */
import assert from "node:assert/strict";
import { dirname, join, pathOfUrl } from "../../src/core/path.ts";
import { selfCommand } from "../../src/core/self.ts";

export const REPO = pathOfUrl(new URL("../../", import.meta.url));

/** `./dev test` sets this to the built executable. Without it, tests run the source. */
const BUILT = Deno.env.get("MAUTO_BIN");

const HOME = Deno.env.get("HOME") ?? "";
const CACHE = Deno.build.os === "darwin" ? "Library/Caches/deno" : ".cache/deno";
const DENO_DIR = Deno.env.get("DENO_DIR") ?? join(HOME, CACHE);

export function mautoCommand(args) {
  return BUILT ? { command: BUILT, args } : selfCommand(args);
}

/** Answers every request with an empty device list, so that no test meets the machine's own adb. */
function serveNoDevices() {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  (async () => {
    for await (const connection of listener) {
      connection.read(new Uint8Array(256))
        .then(() => connection.write(new TextEncoder().encode("OKAY0000")))
        .catch(() => {})
        .finally(() => connection.close());
    }
  })().catch(() => {});
  return listener;
}

/** Use with `await using`. `env` is added to a minimal environment; undefined removes a name. */
export async function sandbox(env = {}) {
  const top = await Deno.realPath(await Deno.makeTempDir({ prefix: "mauto-t" }));
  const [dir, home, tmp] = ["p", "home", "tmp"].map((name) => join(top, name));
  for (const folder of [dir, home, tmp]) await Deno.mkdir(folder);
  const noDevices = serveNoDevices();

  const box = {
    dir,
    tmp,
    env: {
      PATH: Deno.env.get("PATH"),
      HOME: home,
      TMPDIR: tmp,
      DENO_DIR,
      NO_COLOR: "1",
      // The daemon keeps its heap small by collecting often, which takes a quarter of the tests' CPU.
      DENO_V8_FLAGS: "--initial-old-space-size=128",
      DENO_NO_UPDATE_CHECK: "1",
      ADB_SERVER_SOCKET: `tcp:127.0.0.1:${noDevices.addr.port}`,
      MAUTO_CDP_PORTS: "",
      // The stand-ins for iPhones have the same ids in every test.
      MAUTO_LOCK_DIR: top,
      ...env,
    },

    path: (name) => join(dir, name),
    read: (name) => Deno.readTextFile(join(dir, name)),
    readJson: async (name) => JSON.parse(await box.read(name)),

    /** Text and bytes are written as they are, anything else as JSON. Gives `name` back. */
    async write(name, content) {
      await Deno.mkdir(dirname(box.path(name)), { recursive: true });
      const plain = typeof content === "string" ? content : JSON.stringify(content, null, 2);
      const bytes = content instanceof Uint8Array ? content : new TextEncoder().encode(plain);
      await Deno.writeFile(box.path(name), bytes);
      return name;
    },

    /** The environment as `Deno.Command` takes it. */
    childEnv: (more = {}) =>
      Object.fromEntries(
        Object.entries({ ...box.env, ...more }).filter(([, v]) => v !== undefined),
      ),

    spawn(args, { env = {}, cwd = dir, stdin = "null" } = {}) {
      const { command, args: all } = mautoCommand(args.map(String));
      return new Deno.Command(command, {
        args: all,
        cwd,
        clearEnv: true,
        env: box.childEnv(env),
        stdin,
        stdout: "piped",
        stderr: "piped",
      }).spawn();
    },

    /** Gives the envelope's keys (if the output is one), with `exit`, `stdout` and `stderr`. */
    async call(args, { input, ...options } = {}) {
      const child = box.spawn(args, { ...options, stdin: input === undefined ? "null" : "piped" });
      const fed = input === undefined ||
        new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
      const reply = await replyOf(child);
      await fed;
      return reply;
    },

    mauto: (...args) => box.call(args),

    /** The `data` of a call that must succeed. */
    async ok(...args) {
      const reply = await box.call(args);
      assert.equal(reply.exit, 0, `mauto ${args.join(" ")}\n${reply.stdout}${reply.stderr}`);
      return reply.data;
    },

    async [Symbol.asyncDispose]() {
      const pidFile = box.path("mobile-automator/.session/daemon.pid");
      if (await Deno.stat(pidFile).catch(() => null)) await box.mauto("session", "end");
      noDevices.close();
      await Deno.remove(top, { recursive: true });
    },
  };
  return box;
}

export async function replyOf(child) {
  const output = await child.output();
  const [stdout, stderr] = [output.stdout, output.stderr].map((b) => new TextDecoder().decode(b));
  let envelope = {};
  try {
    envelope = JSON.parse(stdout);
  } catch { /* A raw verb prints plain text. */ }
  return { ...envelope, exit: output.code, stdout, stderr };
}
