/** What the driver does side by side, or leaves out, to save a phone's time. */
import assert from "node:assert/strict";
import { sha256 } from "../../src/core/bytes.ts";
import { LinkDropped } from "../../src/virtual/wire/link.ts";
import { scenario, step, tapsOf } from "../scenario/scenarios.ts";
import { onPaths } from "./both_paths.ts";

const hashOf = async (png) => (await sha256(png)).toHex();

/** Taps a button twice. Gives hashes of each step's screenshot, and of the screen after each tap. */
async function tapTwice({ phone, box, ok }, endOfFirstPicture) {
  Object.assign(phone, { demoMode: true, demoStatus: { clock: "09:41" } });
  phone.delays.compression = 1;
  let label = "Start";
  const labels = ["First", "Second"];
  const onTap = () => label = labels.shift();
  phone.showScreen(() => [{ kind: "button", id: "next", text: label, onTap }]);

  const screens = [];
  const secondTap = Promise.withResolvers();
  phone.faults.onChange = async () => {
    if (screens.push(await hashOf(await phone.display.screenshot())) === 2) secondTap.resolve();
  };
  // The first picture's end is held back until the second tap has arrived.
  phone.receive = async (line, ...rest) => {
    const isPicture = line.startsWith("screencap");
    if (isPicture) delete phone.receive;
    const answer = await Object.getPrototypeOf(phone).receive.call(phone, line, ...rest);
    if (isPicture) await secondTap.promise.then(endOfFirstPicture);
    return answer;
  };
  const steps = ["one", "two"].map((id) => step(id, "tap", "next"));
  const { run_id } = await ok("run", await box.write("count.json", scenario(steps)));
  const pictureOf = ({ id }) =>
    Deno.readFile(box.path(`mobile-automator/results/${run_id}/screenshots/step_${id}.png`))
      .then(hashOf, () => undefined);
  return { screens, pictures: await Promise.all(steps.map(pictureOf)) };
}

onPaths(["stock"], "time is saved", {}, {
  async "a tap leaves while the last step's screenshot is still being compressed"(lab) {
    const { screens, pictures } = await tapTwice(lab, () => {});
    assert.notDeepEqual(screens[0], screens[1]);
    assert.deepEqual(pictures, screens);
  },

  async "a screenshot that is cut off after that tap is not replaced by a later one"(lab) {
    const { screens, pictures } = await tapTwice(lab, () => {
      throw new LinkDropped();
    });
    assert.deepEqual(pictures, [undefined, screens[1]]);
  },

  async "a keyboard that outlasts the waits of two dumps still covers its place"(
    { phone, mauto, ok },
  ) {
    phone.open("form");
    await ok("tap", "--id", "name");
    await ok("press", "dismiss_keyboard");
    phone.delays.keyboard = 2400;
    await ok("tap", "--id", "name", "--verify", "none");
    const { error } = await mauto("tap", "--id", "continue", "--wait-ms", 0);
    assert.deepEqual([error?.code, tapsOf(phone)], ["TARGET_COVERED", ["name", "name"]]);
  },

  async "a slow search reads a page that it passes once, and its last page twice"(lab) {
    const { phone, box, ok } = lab;
    phone.open("products");
    phone.delays.commands = { uiautomator: 750 };
    const find = step("find", "scroll_to_element", "Slate lamp", { value: "down" });
    await ok("run", await box.write("find.json", scenario([find])));
    const order = phone.commands.flatMap((line) =>
      line.startsWith("uiautomator") ? ["read"] : line.includes("motionevent UP") ? ["drag"] : []
    );
    assert.deepEqual(order, ["read", "read", "drag", "read", "drag", "read", "read"]);
  },
});
