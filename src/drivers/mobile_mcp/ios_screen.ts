/** An iOS screen from mobile-mcp's list. Everything here is in points. */
import { Failure, hasCode } from "../../core/failure.ts";
import type { Size } from "../../core/geometry.ts";
import type { RawNode, RawWindow, Screen } from "../../core/screen.ts";
import { buildScreen } from "../../screen/build.ts";
import { isKeyboardPart, keyboardFrame } from "../ios/keyboard.ts";
import { iosNode } from "../ios/roles.ts";
import { type ListedElement, nest, parseElements } from "./elements.ts";
import type { MobileMcp } from "./session.ts";

const SPRINGBOARD = "com.apple.springboard";

export class IosScreens {
  #sides?: [short: number, long: number];
  /** Only newer agents report the focus, and one shows that it does by doing so once. */
  #reportsFocus = false;

  constructor(private readonly mcp: MobileMcp) {}

  async read(signal: AbortSignal): Promise<Screen> {
    const list = await this.mcp.call("list_elements_on_screen", { format: "json" }, signal);
    const elements = parseElements(list);
    const size = await this.size(signal);
    const app = await this.foregroundApp(signal).catch((error) => {
      if (hasCode(error, "DEVICE_REFUSED", "ACTION_UNSUPPORTED")) return "";
      throw error;
    });
    this.#reportsFocus ||= elements.some(({ focused }) => focused);
    return screenOf(elements.map((element) => nodeOf(element, app, this.#reportsFocus)), size, app);
  }

  /** The sides never change; which of them is the width is asked each time. */
  async size(signal: AbortSignal): Promise<Size> {
    const [short, long] = this.#sides ??= await this.#readSides(signal);
    const sideways = /^landscape/i.test(await this.mcp.call("get_orientation", {}, signal));
    return sideways ? { width: long, height: short } : { width: short, height: long };
  }

  async foregroundApp(signal: AbortSignal): Promise<string> {
    const reply = await this.mcp.call("get_foreground_app", {}, signal);
    const app = /\(([\w.-]+)\)$/.exec(reply)?.[1];
    if (app && app !== "undefined") return app;
    throw new Failure("DEVICE_REFUSED", "Cannot tell the app in front: the device names none");
  }

  async #readSides(signal: AbortSignal): Promise<[number, number]> {
    // The reply says "pixels", and means points.
    const reply = await this.mcp.call("get_screen_size", {}, signal);
    const sides = /^([\d.]+)x([\d.]+) /.exec(reply)?.slice(1).map(Number) ?? [0];
    if (sides.every((side) => side > 0)) return [Math.min(...sides), Math.max(...sides)];
    throw new Failure(
      "SCREEN_UNREADABLE",
      `Cannot read the screen's size: it is given as ${reply}`,
    );
  }
}

function screenOf(nodes: RawNode[], size: Size, app: string): Screen {
  const frame = keyboardFrame(nodes, size);
  const keys = new Set(frame && nodes.filter((node) => isKeyboardPart(node, frame, size)));
  const roots = nest(nodes.filter((node) => !keys.has(node)));
  const windows: RawWindow[] = [{ kind: "app", roots }];
  if (frame) windows.push({ kind: "keyboard", roots: nest([...keys]) });
  // A number pad has no key that the list includes, so it may be up while any field may have focus.
  const mayBeUp = nodes.some((node) =>
    node.focused || node.role === "textfield" && !node.focusable
  );
  const keyboard = frame ?? (mayBeUp ? undefined : null);
  return buildScreen({
    platform: "ios",
    size,
    app,
    keyboard,
    systemUi: app === SPRINGBOARD,
    windows,
  });
}

function nodeOf(element: ListedElement, app: string, reportsFocus: boolean): RawNode {
  const { text, label } = element;
  const value = element.value || text;
  // mobile-mcp drops the placeholder. An empty field without a label gives it as label and value.
  const placeholder = /Field$/.test(element.type) && value === label ? label : "";
  const node = iosNode({ ...element, value, placeholder });
  const checked = node.checked || element.checked;
  const native = { ...node.native, text: node.password ? "" : text, label };
  const focusable = reportsFocus && node.role === "textfield";
  return { ...node, app, focusable, checked, checkable: node.checkable || checked, native };
}
