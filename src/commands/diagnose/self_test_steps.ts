/** What `doctor --self-test` does in the Settings app. Nothing here depends on the device's language. */
import { Failure } from "../../core/failure.ts";
import type { Screen, ScreenNode } from "../../core/screen.ts";
import { hitTest } from "../../screen/hit_test.ts";
import { isControl, visibleNodes } from "../../screen/tree.ts";
import { terminate } from "../device/apps.ts";
import { launch } from "../device/launch.ts";
import { watch } from "../device/observe.ts";
import { screenshot } from "../device/screenshot.ts";
import { orientation } from "../device/settings.ts";
import { scroll } from "../device/swipe.ts";
import { tap } from "../device/touch.ts";
import { type } from "../device/type.ts";
import type { Verb } from "../verb.ts";

export const SETTINGS_APPS: Record<string, string | undefined> = {
  android: "com.android.settings",
  ios: "com.apple.Preferences",
};

export interface SelfTestContext {
  app: string;
  picturePath: string;
  /** Gives the reply's `data`, and throws its error. */
  run(verb: Verb, args?: Record<string, unknown>): Promise<Record<string, unknown>>;
  read(): Promise<Screen>;
}

/** Gives what it saw, or why it cannot be tried on this device. */
type Step = (context: SelfTestContext) => Promise<string | { skipped: string }>;

const FEWEST_TEXTS = 3;
export const WORD = "battery";
/** Not a row: on some devices the first ones are switches. */
const NO_SEARCH = { skipped: "this Settings app shows no search box" };

function check(holds: boolean, problem: string): void {
  if (!holds) throw new Failure("VERIFY_TIMEOUT", problem);
}

function textsOf(screen: Screen): string[] {
  return visibleNodes(screen).map(({ text, label }) => text || label).filter(Boolean);
}

function searchBox(screen: Screen): ScreenNode | undefined {
  const nodes = visibleNodes(screen);
  return nodes.find(({ role }) => role === "textfield") ??
    nodes.find((node) => isControl(node) && /search/i.test(`${node.id} ${node.label}`));
}

async function open({ app, run, read }: SelfTestContext): Promise<string> {
  await run(terminate, { app, allow_critical_system: true });
  await run(launch, { app });
  await run(watch);
  // An app starts behind a lock too, and the steps that follow would work the lock.
  const { blocked } = await read();
  check(!blocked, `The app cannot be reached: ${blocked}`);
  return `${app} came to the front`;
}

export const STEPS: Record<string, Step> = {
  launch: open,

  async read({ read }) {
    const screen = await read();
    const count = textsOf(screen).length;
    check(
      !screen.blocked && !screen.partial,
      `Only part of the screen could be read: ${screen.blocked ?? screen.partial}`,
    );
    check(count >= FEWEST_TEXTS, `The screen shows only ${count} texts`);
    return `${screen.nodes.length} elements, ${count} with text`;
  },

  async screenshot({ run, picturePath }) {
    await run(screenshot, { path: picturePath });
    return `${(await Deno.stat(picturePath)).size} bytes`;
  },

  async scroll({ run, read }) {
    const before = textsOf(await read());
    await run(scroll, { direction: "down" });
    const added = textsOf(await read()).filter((text) => !before.includes(text)).length;
    check(added > 0, "Scrolling down brought no new text into view");
    return `${added} more texts came into view`;
  },

  async rotate({ run, read }) {
    if ((await read()).platform === "ios") return { skipped: "an iPhone's Settings stays upright" };
    for (const way of ["landscape", "portrait"]) {
      await run(orientation, { orientation: way });
      const { width, height } = (await read()).size;
      check(width > height === (way === "landscape"), `In ${way} the screen is ${width}x${height}`);
    }
    return "to landscape and back";
  },

  async tap(context) {
    await open(context);
    const screen = await context.read();
    const box = searchBox(screen);
    const reach = box && hitTest(screen, box);
    if (!reach || "cover" in reach) return NO_SEARCH;
    const { status } = await context.run(tap, {
      at: `${reach.at.x},${reach.at.y}`,
      verify: "tree-changed",
    });
    check(status === "VERIFIED", `The tap on the search box was ${status}`);
    return "the search box opened";
  },

  async type({ run, read }) {
    await run(watch);
    if (!searchBox(await read())) return NO_SEARCH;
    const { status } = await run(type, { value: WORD, clear: true });
    check(status === "VERIFIED", `The text was ${status}, and not read back`);
    return `the search box holds "${WORD}"`;
  },
};
