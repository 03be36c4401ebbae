import assert from "node:assert/strict";
import { build, compileArgs } from "../../scripts/build.ts";
import { pack } from "../../scripts/package.ts";
import { capture, mustRun } from "../../scripts/shell.ts";
import { dirname, join } from "../../src/core/path.ts";
import { findProgram } from "../../src/core/programs.ts";
import { VERSION } from "../../src/core/self.ts";
import { iosLab } from "../support/ios.ts";
import { replyOf, REPO, sandbox } from "../support/sandbox.ts";
import { serveFolder, serveTodoMvc } from "../support/web.ts";

const hostEnv = Deno.env.toObject();
const install = (from, prefix) =>
  capture("sh", [join(REPO, "install.sh"), "--from", from, "--prefix", prefix]);

/** A PATH with only what Chromium's own start script needs: no Node, no Deno. */
async function barePath(box) {
  const bin = join(box.tmp, "bin");
  await Deno.mkdir(bin);
  for (const name of ["chromium", "sh", "cat", "grep", "uname", "rm", "sleep", "id", "sed"]) {
    await Deno.symlink(findProgram(name, hostEnv) ?? hostEnv.MAUTO_CHROMIUM, join(bin, name));
  }
  return bin;
}

async function provesItself(prefix) {
  await using ios = await iosLab();
  await using todo = await serveTodoMvc();
  await using box = await sandbox(ios.env);
  const env = box.childEnv({ PATH: await barePath(box), DENO_DIR: undefined });
  const mauto = async (...args) => {
    const options = {
      args,
      cwd: box.dir,
      clearEnv: true,
      env,
      stdin: "null",
      stdout: "piped",
      stderr: "piped",
    };
    const reply = await replyOf(new Deno.Command(join(prefix, "bin/mauto"), options).spawn());
    assert.equal(reply.exit, 0, reply.stdout + reply.stderr);
    return reply.data;
  };
  assert.equal((await mauto("demo")).status, "passed");
  const flow = join(REPO, "examples/todomvc.yaml");
  const run = await mauto(
    "run",
    flow,
    "--device",
    "chromium",
    "--viewport",
    "800x657",
    "--url",
    todo.vanillajs,
  );
  assert.equal(run.status, "passed");
  const [{ id }] = await mauto("devices");
  assert.ok((await mauto("observe", "--device", id)).outline.length > 0);
  await mauto("session", "end");
}

Deno.test("install.sh", async (t) => {
  await using box = await sandbox();
  const prefix = box.path("my prefix é");
  const executable = Deno.env.get("MAUTO_BIN") ??
    await build({ launcher: true, out: box.path("build") });
  const release = box.path("release");
  const versionOf = async () => (await mustRun(join(prefix, "bin/mauto"), ["--version"])).trim();

  await t.step("installs a package that runs with no Node or Deno on the PATH", async () => {
    await pack(executable, release);
    await using site = serveFolder(release);
    const { success, output } = await install(site.url("/"), prefix);
    assert.ok(success, output);
    await provesItself(prefix);
  });

  await t.step(
    "leaves that install alone when a download is damaged, or does not start",
    async () => {
      const target = await Deno.readLink(join(prefix, "bin/mauto"));
      const archive = [...Deno.readDirSync(release)].find(({ name }) => name.endsWith(".gz")).name;
      await box.write(`release/${archive}`, "damaged");
      assert.match((await install(release, prefix)).output, /does not match its SHA-256/);

      await Deno.chmod(box.path(await box.write("broken/mauto", "#!/bin/sh\nexit 1\n")), 0o755);
      await pack(box.path("broken/mauto"), release);
      assert.match((await install(join(release, archive), prefix)).output, /does not start/);
      assert.equal((await install(box.path("nowhere"), prefix)).success, false);

      assert.deepEqual([await versionOf(), await Deno.readLink(join(prefix, "bin/mauto"))], [
        VERSION,
        target,
      ]);
      assert.equal([...Deno.readDirSync(join(prefix, "lib/mauto"))].length, 1);
    },
  );

  await t.step("the program also compiles into one file", async () => {
    // Deno stands in for the runtime that it would download, so the output is not the program.
    const args = compileArgs(join(dirname(executable), "lib/app"), box.path("compiled"));
    const { success, output } = await capture(Deno.execPath(), args, {
      env: { DENORT_BIN: Deno.execPath() },
    });
    assert.ok(success, output);
    assert.ok(
      Deno.statSync(box.path("compiled")).size > Deno.statSync(Deno.execPath()).size + 18e6,
    );
  });
});
