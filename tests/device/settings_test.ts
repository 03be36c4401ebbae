/**
 * The driver contract on the system Settings app of every connected Android and iOS device, which
 * must be unlocked and in English. `MAUTO_TEST_DEVICE` names just one.
 */
import assert from "node:assert/strict";
import { driverContract } from "../drivers/contract.ts";
import { sandbox } from "../support/sandbox.ts";

const SETTINGS = { android: "com.android.settings", ios: "com.apple.Preferences" };
/** Makers name the rows differently. The first of these that leads to a new text is the button. */
const ROWS = /^(Network & internet|Connections|Wi-Fi|General|Battery|Display|About .*)$/i;
const PASSED_ON = /^(HOME|ANDROID_.*|ADB_.*|MAUTO_A.*|MOBILECLI_PATH|GO_IOS_PATH|DEVELOPER_DIR)$/;

const hostEnv = {
  ADB_SERVER_SOCKET: undefined,
  ...Object.fromEntries(
    Object.entries(Deno.env.toObject()).filter(([name]) => PASSED_ON.test(name)),
  ),
};

/** The server opens ports, so a phone gets it only where its owner has asked for it. */
function pathsOf({ id, platform }) {
  if (platform !== "android") return [undefined];
  const asked = hostEnv.MAUTO_ANDROID_SERVER;
  const mayServe = asked ? /^(on|true|required)$/.test(asked) : id.startsWith("emulator-");
  return mayServe ? ["off", "required"] : ["off"];
}

/** Looks around the app once, to learn the texts that this device's Settings has. */
async function subjectOf(box, { id, platform }) {
  const app = SETTINGS[platform];
  const run = (...args) => box.ok(...args, "--device", id);
  async function start() {
    await run("terminate", app, "--allow-critical-system");
    await run("launch", app);
    await run("watch");
  }
  async function texts() {
    await run("watch");
    const all = (await run("elements")).toSorted((a, b) => a.center[1] - b.center[1]);
    const names = all.map((it) => it.text ?? it.accessibility_label ?? "");
    const isOnly = (name) => names.indexOf(name) === names.lastIndexOf(name);
    return names.filter((name) => /^\p{L}[^\d\n]{3,40}$/u.test(name) && isOnly(name));
  }

  await start();
  const top = await texts();
  const rows = top.filter((text) => ROWS.test(text));
  assert.ok(rows.length > 0, `No known row among: ${top.join(", ")}`);
  for (let page = 0; page < 2; page++) await run("scroll", "down");
  const lower = (await texts()).filter((text) => !top.includes(text));
  const far = lower.find((text) => ROWS.test(text)) ?? lower[0];
  assert.ok(far, "The list did not scroll");

  let button;
  for (const text of [...rows, far]) {
    const reach = text === far ? () => run("find", "--text", far, "--scroll") : undefined;
    await start();
    await reach?.();
    await run("tap", "--text", text);
    const brings = (await texts()).find((it) => !top.includes(it) && !lower.includes(it));
    if (brings) button = { text, brings, reach };
    if (button) break;
  }
  assert.ok(button, "No row leads to a page with a text of its own");

  const search = top.find((text) => /^Search/.test(text));
  const field = search && {
    query: ["--role", "textfield"],
    reach: () => run("tap", "--text", search),
  };
  return { box, device: id, platform, app, start, button, field, list: { first: rows[0], far } };
}

async function connected() {
  await using box = await sandbox(hostEnv);
  const only = Deno.env.get("MAUTO_TEST_DEVICE");
  return (await box.ok("devices")).filter(({ id, platform, state }) =>
    platform in SETTINGS && state === "online" && id === (only ?? id)
  );
}

Deno.test("every connected device keeps the driver contract in its Settings app", async (t) => {
  const devices = await connected();
  assert.ok(devices.length > 0, "Connect a phone, or start an emulator or a simulator.");
  for (const device of devices) {
    for (const mode of pathsOf(device)) {
      await t.step(`${device.id}${mode ? `, server ${mode}` : ""}`, async (t) => {
        await using box = await sandbox({ ...hostEnv, MAUTO_ANDROID_SERVER: mode });
        await driverContract(t, {
          ...await subjectOf(box, device),
          unsupported: mode === "off" ? ["unicode"] : [],
          // An iPhone's Settings stays upright.
          untested: device.platform === "ios" ? ["orientation"] : [],
        });
      });
    }
  }
});
