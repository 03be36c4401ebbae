/** WebDriverAgent's XML source, in points. */
import { areaOf, rectOf, type Size } from "../../core/geometry.ts";
import type { RawNode } from "../../core/screen.ts";
import { parseXml, type XmlElement } from "../xml.ts";
import { unreadable } from "./failures.ts";
import { iosNode, shortType } from "./roles.ts";
import { type IosWindows, splitWindows } from "./windows.ts";

export interface IosSource extends IosWindows {
  size: Size;
  /** The bundle id, or `""`: older agents leave it out. */
  app: string;
}

export function parseIosSource(xml: string): IosSource {
  const top = parseXml(xml);
  const application = [top, ...top.children].find(({ name }) => shortType(name) === "Application");
  if (!application) throw unreadable("the page source has no application");
  const app = application.attributes.bundleId ?? "";
  const root = nodeOf(application, app);
  const screen = root.bounds;
  if (areaOf(screen) === 0 || !root.children?.length) throw unreadable("the app has no window");
  const size = { width: screen.right, height: screen.bottom };
  return { ...splitWindows([root], size), size, app };
}

function nodeOf({ name: tag, attributes, children }: XmlElement, app: string): RawNode {
  // An element that has never been laid out has an infinite origin.
  const frame = ["x", "y", "width", "height"].map((key) => Number(attributes[key]));
  const [x, y, width, height] = frame.every(Number.isFinite) ? frame : [0, 0, 0, 0];
  return {
    ...iosNode({
      type: attributes.type ?? tag,
      name: attributes.name ?? "",
      label: attributes.label ?? "",
      value: attributes.value ?? "",
      placeholder: attributes.placeholderValue ?? "",
      bounds: rectOf(x, y, width, height),
      enabled: attributes.enabled !== "false",
      selected: attributes.selected === "true" || /\bSelected\b/.test(attributes.traits ?? ""),
      focused: attributes.focused === "true",
    }, children.map((child) => nodeOf(child, app))),
    app,
    hidden: attributes.visible === "false",
  };
}
