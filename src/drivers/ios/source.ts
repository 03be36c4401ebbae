/** WebDriverAgent's XML source, in points. */
import { Failure } from "../../core/failure.ts";
import { areaOf, intersect, type Rect, rectOf, type Size } from "../../core/geometry.ts";
import type { RawNode, RawWindow } from "../../core/screen.ts";
import { parseXml, type XmlElement } from "../xml.ts";
import { iosNode, shortType } from "./roles.ts";

export interface IosSource {
  windows: RawWindow[];
  size: Size;
  /** The bundle id, or `""`: older agents leave it out. */
  app: string;
  /** With the suggestion strip. */
  keyboard: Rect | null;
}

export function parseIosSource(xml: string): IosSource {
  const top = parseXml(xml);
  const application = [top, ...top.children].find(({ name }) => shortType(name) === "Application");
  if (!application) throw unreadable("the source holds no application");
  const app = application.attributes.bundleId ?? "";
  // The application's name is not on the screen, so no query for a text may find it.
  const root = { ...nodeOf(application, app), label: "", id: "" };
  const screen = root.bounds;
  if (areaOf(screen) === 0 || !root.children?.length) throw unreadable("the app has no window");

  const inputView = detach(root, (node) => isInputView(node, screen));
  const statusBar = detach(root, ({ type }) => shortType(type) === "StatusBar");
  const windows: RawWindow[] = [{ kind: "app", roots: [root] }];
  if (inputView) windows.push({ kind: "keyboard", roots: [inputView] });
  if (statusBar) windows.push({ kind: "system", roots: [statusBar] });
  return {
    windows,
    size: { width: screen.right, height: screen.bottom },
    app,
    keyboard: inputView ? intersect(inputView.bounds, screen) : null,
  };
}

function unreadable(why: string): Failure {
  return new Failure("SCREEN_UNREADABLE", `Cannot read the screen: ${why}`);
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
    }),
    app,
    hidden: attributes.visible === "false",
    children: children.map((child) => nodeOf(child, app)),
  };
}

/**
 * A view around a keyboard that is smaller than the screen; the outermost has the suggestion strip
 * too. With a hardware keyboard, the soft one stays in the tree below the screen's edge.
 */
function isInputView(node: RawNode, screen: Rect): boolean {
  const holdsKeyboard = ({ role, bounds, children = [] }: RawNode): boolean =>
    role === "keyboard" ? intersect(bounds, screen) !== null : children.some(holdsKeyboard);
  return node.bounds.top > screen.top && holdsKeyboard(node);
}

/** Takes the outermost first match out of the tree. */
function detach(parent: RawNode, matches: (node: RawNode) => boolean): RawNode | undefined {
  const children = parent.children ?? [];
  for (const [at, child] of children.entries()) {
    const found = matches(child) ? children.splice(at, 1)[0] : detach(child, matches);
    if (found) return found;
  }
}
