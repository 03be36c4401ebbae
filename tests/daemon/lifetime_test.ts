import assert from "node:assert/strict";
import { LineSocket } from "../../src/app/ipc/protocol.ts";
import { LIMITS } from "../../src/core/limits.ts";
import { BUILD } from "../../src/core/self.ts";
import { exists } from "../../src/workspace/files.ts";
import { phoneLab } from "../support/phone.ts";
import { seeded } from "../support/random.ts";
import { mautoCommand, replyOf, REPO } from "../support/sandbox.ts";
import { assertCode, isRunning, until } from "../support/until.ts";

const SESSION = "mobile-automator/.session";
const FILES = ["mauto.sock", "session.json", "daemon.pid", "daemon.lock"];
const TAP = ["tap", "--at", "5,5"];

const pidOf = async (box) => (await box.ok("session", "status")).pid;
const leftIn = (box) => FILES.filter((name) => exists(box.path(`${SESSION}/${name}`)));

async function rawSocket(box) {
  const path = box.path(`${SESSION}/mauto.sock`);
  return new LineSocket(await Deno.connect({ transport: "unix", path }));
}

Deno.test("the daemon's life", async (t) => {
  await using lab = await phoneLab({ screen: "home", serial: "phone" });
  const { phone, box } = lab;

  await t.step("bad arguments start no daemon and make no folder", async () => {
    assertCode(await box.mauto("tap", "--at", "5,"), "ACTION_REJECTED", 3);
    assert.deepEqual(await box.ok("session", "end"), { stopped: false, already_stopped: true });
    assert.deepEqual([...Deno.readDirSync(box.dir)], []);
  });

  await t.step("eight first calls at once start one daemon, and each acts once", async () => {
    const replies = await Promise.all(Array.from({ length: 8 }, () => box.mauto(...TAP)));
    assert.deepEqual(replies.map(({ exit }) => exit), Array(8).fill(0));
    assert.equal(phone.changes.length, 8);
    assert.equal((await box.read(`${SESSION}/daemon.log`)).match(/started/g).length, 1);
    assert.deepEqual(leftIn(box), FILES);
  });

  await t.step("only the user can reach it, and git ignores it", async () => {
    const modeOf = (name) => Deno.statSync(box.path(name)).mode & 0o777;
    assert.deepEqual([modeOf(SESSION), modeOf(`${SESSION}/mauto.sock`)], [0o700, 0o600]);
    assert.equal(await box.read(`${SESSION}/.gitignore`), "*\n");
  });

  await t.step("a folder below the git root shares it, with its own relative paths", async () => {
    await box.write(".git/HEAD", "");
    await box.write("app/src/x", "");
    assert.equal((await box.call(["screenshot", "s.png"], { cwd: box.path("app/src") })).ok, true);
    assert.deepEqual([...Deno.readDirSync(box.path("app/src"))].map(({ name }) => name).sort(), [
      "s.png",
      "x",
    ]);
  });

  await t.step("garbage on its socket harms nothing", async () => {
    const pid = await pidOf(box);
    const random = seeded(7);
    const odd = ["null", "[]", '{"control":7}', "{}"];
    const bytes = new TextEncoder().encode(JSON.stringify({ control: "status", build: BUILD }));
    for (
      const line of [
        ...odd.map((it) => new TextEncoder().encode(it)),
        ...Array.from({ length: 60 }, () => random.mutate(bytes)),
      ]
    ) {
      const socket = await rawSocket(box);
      await socket.connection.write(new Uint8Array([...line, 10]));
      while (await socket.readLine() !== undefined);
      socket.close();
    }
    const socket = await rawSocket(box);
    socket.send({ padding: "x".repeat(LIMITS.requestBytes.max) });
    assert.equal(JSON.parse(await socket.readLine()).outcome.envelope.error.code, "LIMIT_EXCEEDED");
    socket.close();
    assert.equal(await pidOf(box), pid);
  });

  await t.step("a dead one, and one of another build, are replaced", async () => {
    const dead = await pidOf(box);
    Deno.kill(dead, "SIGKILL");
    await box.ok(...TAP);
    const outdated = await pidOf(box);
    const socket = await rawSocket(box);
    await socket.send({ build: "newer", cwd: box.dir, env: {}, argv: TAP });
    assert.deepEqual(JSON.parse(await socket.readLine()), { leaving: true });
    socket.close();
    await box.ok(...TAP);
    assert.equal(new Set([dead, outdated, await pidOf(box)]).size, 3);
    assert.equal(phone.changes.length, 10);
  });

  await t.step("a pid that another process now has is never signalled", async () => {
    await box.ok("session", "end");
    const bystander = new Deno.Command("sleep", { args: ["600"] }).spawn();
    for (const name of ["daemon.pid", "daemon.lock"]) {
      await box.write(`${SESSION}/${name}`, `${bystander.pid}`);
    }
    await box.ok("observe");
    await box.ok("session", "end");
    assert.ok(isRunning(bystander.pid));
    bystander.kill();
    await bystander.status;
  });

  await t.step("SIGTERM lets a call in flight finish, and leaves no file", async () => {
    await box.ok("session", "start");
    const pid = await pidOf(box);
    phone.faults.onChange = () => Deno.kill(pid, "SIGTERM");
    await box.ok(...TAP);
    phone.faults = {};
    await until("the daemon ended", () => !isRunning(pid));
    assert.deepEqual(leftIn(box), []);
  });

  await t.step("an idle one stops by itself", async () => {
    await box.ok("session", "start", "--idle", 700);
    await until("the daemon expired", () => leftIn(box).length === 0);
    const { running, in_flight, device } = await box.ok("session", "status");
    assert.deepEqual([running, in_flight, device], [false, null, null]);
    assertCode(await box.mauto("session", "start", "--idle", "-1"), "ACTION_REJECTED", 3);
  });

  await t.step("a long path moves the socket to a private folder, which goes with it", async () => {
    const cwd = box.path(`../${"ü long".repeat(20)}`);
    await Deno.mkdir(cwd);
    assert.equal((await box.call(["observe"], { cwd })).ok, true);
    const { socket } = JSON.parse(await Deno.readTextFile(`${cwd}/${SESSION}/session.json`));
    assert.ok(socket.startsWith(box.tmp) && exists(socket));
    assert.equal((await box.call(["session", "end"], { cwd })).data.stopped, true);
    assert.deepEqual([...Deno.readDirSync(box.tmp)], []);
  });

  await t.step("on a loopback port, as on Windows, it demands its token", async () => {
    assert.equal(
      (await box.call(["observe"], { env: { MAUTO_SESSION_TRANSPORT: "tcp" } })).ok,
      true,
    );
    const { port } = await box.readJson(`${SESSION}/session.json`);
    const socket = new LineSocket(await Deno.connect({ hostname: "127.0.0.1", port }));
    await socket.send({ control: "end", build: BUILD });
    assert.equal(await socket.readLine(), undefined);
    socket.close();
    assert.equal((await box.ok("session", "status")).running, true);
  });
});

Deno.test("a hung daemon is replaced, and the call is made once", async () => {
  await using lab = await phoneLab({ screen: "home", serial: "phone" });
  const { phone, box } = lab;
  await box.ok("session", "start");
  const pid = await pidOf(box);
  Deno.kill(pid, "SIGSTOP");
  // None of them may take another's new daemon for the hung one.
  await Promise.all([1, 2, 3].map(() => box.ok(...TAP)));
  assert.deepEqual([phone.touches.length, isRunning(pid)], [3, false]);
});

Deno.test("where no daemon can live, a verb connects on its own", async () => {
  await using lab = await phoneLab({ screen: "home", serial: "phone" });
  const { phone, box } = lab;
  await box.write("mobile-automator", "a file in the folder's place");
  await box.ok("tap", "--text", "Edit profile");
  assert.equal(phone.app.screen, "form");
  assertCode(await box.mauto(...TAP, "--operation-id", "needs-the-journal"), "FILE_SYSTEM", 5);
  assertCode(await box.mauto("session", "start"), "DAEMON_UNAVAILABLE", 5);
  assertCode(await box.mauto("network", "stub", "**"), "DAEMON_UNAVAILABLE", 5);
  assert.equal(phone.touches.length, 1);
});

Deno.test("a sandbox that denies the socket is named, and the daemon is left alone", {
  ignore: Deno.build.os !== "linux",
}, async () => {
  await using lab = await phoneLab({ screen: "home", serial: "phone" });
  const { phone, box } = lab;
  const denied = (...words) => {
    const { command, args } = mautoCommand(words);
    const script = `${REPO}/tests/support/deny_sockets.ts`;
    return replyOf(
      new Deno.Command(Deno.execPath(), {
        args: ["run", "-qA", "--no-config", script, command, ...args],
        cwd: box.dir,
        clearEnv: true,
        env: box.childEnv(),
        stdout: "piped",
        stderr: "piped",
      }).spawn(),
    );
  };
  assertCode(await denied(...TAP), "SOCKET_DENIED", 5);
  assert.deepEqual(leftIn(box), []);

  await box.ok("session", "start");
  const pid = await pidOf(box);
  for (const words of [TAP, ["devices"], ["session", "end"]]) {
    const reply = await denied(...words);
    assertCode(reply, "SOCKET_DENIED", 5);
    assert.match(reply.hint, /MCP/);
  }
  const { stdout } = await denied("doctor");
  assert.match(stdout, /the daemon at [^"]*permission denied, probably by an agent's sandbox/);
  assert.match(
    stdout,
    /the adb server at [^"]*permission denied, probably by an agent's sandbox[^}]*MCP/,
  );
  box.env.MAUTO_WEBDRIVER_URL = `http://${box.env.ADB_SERVER_SOCKET.slice("tcp:".length)}`;
  box.env.MAUTO_WEBDRIVER_CAPABILITIES = '{"platformName": "Android"}';
  const selfTest = await denied("doctor", "--self-test", "--device", "webdriver");
  assert.match(
    selfTest.stdout,
    /the WebDriver server [^"]*permission denied, probably by an agent's sandbox/,
  );
  assert.deepEqual([await pidOf(box), phone.touches.length], [pid, 0]);
});
