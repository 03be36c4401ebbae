import assert from "node:assert/strict";
import { exists } from "../../src/workspace/files.ts";
import { jsonlSession } from "../support/jsonl.ts";
import { phoneLab } from "../support/phone.ts";
import { REPO, sandbox } from "../support/sandbox.ts";
import { assertCode, until } from "../support/until.ts";
import { filesBelow, SAMPLES, showButton, succeeds } from "./samples.ts";

const RUN = ["--run-id", "run_20260103_141500"];
const addStep = (id) => ["result", "add-step", ...RUN, "--step-id", id, "--status", "pass"];

const writes = (word) => [
  ["config", "set", "project_name", word],
  ["memory", "add", word, "--kind", "preferences"],
  addStep(word),
  ["scenario", "save", "back", "--intent", word, "--steps", '[{"id":"a","key":"BACK"}]'],
];

function storedIn(folder) {
  const names = filesBelow(folder).filter((name) => !name.startsWith(".session/"));
  return Object.fromEntries(names.map((it) => [it, Deno.readTextFileSync(`${folder}/${it}`)]));
}

const mount = (options, folder) =>
  succeeds("mount", "-t", "tmpfs", "-o", options, "tmpfs", folder).catch(() => false);

async function canMount() {
  const folder = await Deno.makeTempDir();
  const mounted = await mount("size=4k", folder);
  if (mounted) await succeeds("umount", folder);
  else console.log("Skipped: a full and a read-only disk need the right to mount a tmpfs");
  await Deno.remove(folder);
  return mounted;
}

Deno.test("a disk that takes no more", { ignore: !await canMount() }, async (t) => {
  await using lab = await phoneLab({ screen: "home", serverInstalled: true });
  const { box, phone } = lab;
  const root = box.path("mobile-automator");
  await Deno.mkdir(root);
  assert.ok(await mount("size=256k", root));
  await using _ = { [Symbol.asyncDispose]: () => succeeds("umount", "-l", root) };
  await using session = jsonlSession(box);
  const { mauto } = session;
  showButton(phone);
  for (const [name, text] of Object.entries(SAMPLES)) await box.write(name, text);
  for (const call of writes("kept")) assert.equal((await mauto(...call)).exit, 0);
  const stored = storedIn(root);

  const losesNothing = async (cause) => {
    for (const call of [...writes("lost"), ["result", "finalize", ...RUN]]) {
      const reply = await mauto(...call);
      assertCode(reply, "FILE_SYSTEM", 5);
      assert.match(reply.error.message, cause);
      assert.match(reply.error.message, /mobile-automator/);
    }
    const touches = phone.touches.length;
    // Without its checkpoint or journal entry, a change could be made twice.
    assertCode(await mauto("run", "plan.jsonl"), "FILE_SYSTEM", 5);
    assertCode(await mauto("tap", "--id", "buy", "--operation-id", "once"), "FILE_SYSTEM", 5);
    assert.equal(phone.touches.length, touches);
    assert.equal((await mauto("run", "argent.yaml")).exit, 0);
    assertCode(await mauto("run", "scenario.json"), "FILE_SYSTEM", 5);
    assert.equal((await mauto("session", "end")).exit, 0);
    assert.deepEqual(storedIn(root), stored);
    assert.deepEqual(filesBelow(root).filter((it) => /\.(lock|tmp|pid|sock)$/.test(it)), []);
  };

  await t.step("being full, loses nothing", async () => {
    const filler = `${root}/.session/filler`;
    await assert.rejects(Deno.writeFile(filler, new Uint8Array(300_000)));
    await losesNothing(/No space left/);
    await Deno.remove(filler);
  });

  await t.step("being read-only, loses nothing", async () => {
    assert.ok(await mount("remount,ro", root));
    await losesNothing(/Read-only/);
    assert.equal((await mauto("config", "get", "project_name")).data.value, "kept");
  });
});

Deno.test("a writer that is killed loses nothing, and holds nobody up", async () => {
  await using box = await sandbox();
  await using session = jsonlSession(box);
  await session.mauto(...addStep("first"));
  const results = box.path("mobile-automator/results");
  // It holds the lock, and has written half of the new content.
  const writer = await box.write(
    "writer.ts",
    `import { withLock, writeAtomic } from "${REPO}/src/workspace/files.ts";
    const base = "${results}/${RUN[1]}";
    const half = { length: 2, subarray: (at) => at ? Deno.stdin.readSync(new Uint8Array(1)) : Uint8Array.of(123) };
    await withLock(base + ".lock", () => writeAtomic(base + ".json", half, { alone: true }));`,
  );
  const args = ["run", "-A", "--no-config", box.path(writer)];
  const child = new Deno.Command(Deno.execPath(), { args, stdin: "piped" }).spawn();
  await until("the write is under way", () => exists(`${results}/.${RUN[1]}.json.tmp`));
  child.kill("SIGKILL");
  await Promise.all([child.status, child.stdin.close()]);
  // The lock's age must not be what frees it.
  const later = new Date(Date.now() + 3_600_000);
  await Deno.utime(`${results}/${RUN[1]}.lock`, later, later);

  assert.equal((await session.mauto(...addStep("second"))).exit, 0);
  const { steps_executed } = await box.readJson(`mobile-automator/results/${RUN[1]}.json`);
  assert.deepEqual(steps_executed.map((step) => step.step_id), ["first", "second"]);
  assert.deepEqual(filesBelow(results), [`${RUN[1]}.json`]);
});
