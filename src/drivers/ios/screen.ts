/** Reading an iOS screen, its size and the app in front. */
import * as z from "zod";
import { Failure, hasCode } from "../../core/failure.ts";
import type { Size } from "../../core/geometry.ts";
import type { Screen } from "../../core/screen.ts";
import type { Agent } from "./agent.ts";
import { unreadable } from "./failures.ts";
import { parseRawTree, type RawTree, screenOf, SPRINGBOARD } from "./raw_tree.ts";

const Dump = z.object({ rawData: z.unknown() });
const Foreground = z.object({ packageName: z.string() });
const Turned = z.object({ orientation: z.enum(["portrait", "landscape"]) });
const side = z.number().positive();
const Info = z.object({
  device: z.object({ screenSize: z.object({ width: side, height: side }) }),
});

export class IosScreens {
  /** The size at the last read. */
  lastSize?: Size;
  /** The last app that was launched or seen in front. A system prompt belongs to it. */
  lastApp?: string;
  #front?: { process?: string; app: string; confirmed: boolean };

  constructor(private readonly agent: Agent) {}

  async read(signal: AbortSignal): Promise<Screen> {
    const tree = await this.#tree(signal);
    const size = this.lastSize = tree.size ?? await this.#deviceSize(signal);
    const app = await this.#appOf(tree, signal);
    if (app && app !== SPRINGBOARD) this.lastApp = app;
    return screenOf(tree, size, app);
  }

  /** The app's own, which differs from the device's when the app is locked to one orientation. */
  async size(signal: AbortSignal): Promise<Size> {
    const tree = await this.#tree(signal).catch((error) => {
      if (!hasCode(error, "SCREEN_UNREADABLE")) throw error;
    });
    return this.lastSize = tree?.size ?? await this.#deviceSize(signal);
  }

  async foregroundApp(signal: AbortSignal): Promise<string> {
    const request = { method: "device.apps.foreground", goal: "tell the app in front" };
    const reply = Foreground.safeParse(await this.agent.ask(request, signal)).data;
    if (!reply) {
      throw new Failure("DEVICE_REFUSED", `Cannot ${request.goal}: mobilecli did not report it`);
    }
    // With no app in front the agent names none, and reads the home screen's tree.
    return reply.packageName || SPRINGBOARD;
  }

  async deviceIsSideways(signal: AbortSignal): Promise<boolean> {
    const request = { method: "device.io.orientation.get", goal: "read the orientation" };
    const reply = Turned.safeParse(await this.agent.ask(request, signal)).data;
    if (!reply) {
      throw new Failure("DEVICE_REFUSED", `Cannot ${request.goal}: mobilecli did not report it`);
    }
    return reply.orientation === "landscape";
  }

  /** Another app may be in front from now on. */
  forget(): void {
    this.#front = this.lastSize = undefined;
  }

  async #tree(signal: AbortSignal): Promise<RawTree> {
    const reply = await this.agent.ask({
      method: "device.dump.ui",
      params: { format: "raw" },
      goal: "read the screen",
      otherwise: "SCREEN_UNREADABLE",
    }, signal);
    return parseRawTree(Dump.safeParse(reply).data?.rawData);
  }

  /**
   * The tree does not name its app, and mobilecli lists every installed app to answer that. So the
   * answer is kept while the same process is in front, once two reads have agreed on it: the app
   * can change between a tree and the question.
   */
  async #appOf({ process }: RawTree, signal: AbortSignal): Promise<string> {
    const known = process !== undefined && this.#front?.process === process ? this.#front : null;
    if (known?.confirmed) return known.app;
    const app = await this.foregroundApp(signal).catch((error) => {
      if (hasCode(error, "DEVICE_REFUSED")) return "";
      throw error;
    });
    this.#front = { process, app, confirmed: app !== "" && known?.app === app };
    return app;
  }

  async #deviceSize(signal: AbortSignal): Promise<Size> {
    const request = { method: "device.info", goal: "read the screen's size" };
    const size = Info.safeParse(await this.agent.ask(request, signal)).data?.device.screenSize;
    if (!size) throw unreadable("the device gives no size");
    const [short, long] = [size.width, size.height].sort((a, b) => a - b);
    const sideways = await this.deviceIsSideways(signal);
    return sideways ? { width: long, height: short } : { width: short, height: long };
  }
}
