/**
 * The raw tree of mobilecli's agent: XCUITest's whole snapshot, in points. Its root is the
 * application, or a wrapper around that, the status bars and any Safari view.
 */
import { areaOf, type Point, rectOf, type Size } from "../../core/geometry.ts";
import { checkLimit } from "../../core/limits.ts";
import type { RawNode, Screen } from "../../core/screen.ts";
import { buildScreen } from "../../screen/build.ts";
import { applyClipping } from "./clipping.ts";
import { tidyParts } from "./deep_tree.ts";
import { unreadable } from "./failures.ts";
import { iosNode } from "./roles.ts";
import { splitWindows } from "./windows.ts";

export const SPRINGBOARD = "com.apple.springboard";

/** `XCUIElement.ElementType`, by its raw value. */
const TYPE_NAMES = `Any Other Application Group Window Sheet Drawer Alert Dialog Button
  RadioButton RadioGroup CheckBox DisclosureTriangle PopUpButton ComboBox MenuButton ToolbarButton
  Popover Keyboard Key NavigationBar TabBar TabGroup Toolbar StatusBar Table TableRow TableColumn
  Outline OutlineRow Browser CollectionView Slider PageIndicator ProgressIndicator
  ActivityIndicator SegmentedControl Picker PickerWheel Switch Toggle Link Image Icon SearchField
  ScrollView ScrollBar StaticText TextField SecureTextField DatePicker TextView Menu MenuItem
  MenuBar MenuBarItem Map WebView IncrementArrow DecrementArrow Timeline RatingIndicator
  ValueIndicator SplitGroup Splitter RelevanceIndicator ColorWell HelpTag Matte DockItem Ruler
  RulerMarker Grid LevelIndicator Cell LayoutArea LayoutItem Handle Stepper Tab TouchBar
  StatusItem`.split(/\s+/);

type Element = Partial<Record<string, unknown>>;

export interface RawTree {
  roots: RawNode[];
  /** Undefined for a very deep tree, which the agent reads in parts and without the application. */
  size?: Size;
  /** The same while the same process is in front. Undefined if the tree cannot show that. */
  process?: string;
  /** Why some of the screen is not in it. */
  partial?: string;
}

export function parseRawTree(rawData: unknown): RawTree {
  const top = elementOf(rawData);
  const parts = typeOf(top) === "Any" ? childrenOf(top) : [top];
  if (parts.length === 0 || childrenOf(parts[0]).length === 0) {
    throw unreadable("the app has no window");
  }
  const [own, ...others] = parts.map((part) => nodesOf(part, 1));
  if (typeOf(parts[0]) !== "Application") return { roots: [...tidyParts(own), ...others.flat()] };

  const [app] = own;
  if (areaOf(app.bounds) === 0) throw unreadable("the app has no window");
  undoLandscapeOffset(app);
  const size = { width: app.bounds.right, height: app.bounds.bottom };
  const process = `${app.label} ${childrenOf(parts[0])[0].windowContextID}`;
  return { roots: [app, ...others.flat()], size, process, partial: tidyWindows(app) };
}

/**
 * For each window of a very deep app, the agent gives one of the app's first plain views. Where one
 * of those is a copy, its window was not read, and that may be an alert's or the keyboard's.
 */
function tidyWindows(app: RawNode): string | undefined {
  const given = app.children ?? [];
  if (given.some(({ type }) => type !== "Other")) return;
  app.children = tidyParts(given);
  if (app.children.length < given.length) {
    return "the app's views are nested too deeply to read all its windows";
  }
}

/** Uses up the tree. */
export function screenOf({ roots, partial }: RawTree, size: Size, app: string): Screen {
  for (const root of roots) applyClipping(root, rectOf(0, 0, size.width, size.height));
  const { windows, keyboard } = splitWindows(roots, size);
  const screen = buildScreen({
    platform: "ios",
    size,
    app,
    keyboard: partial ? keyboard ?? undefined : keyboard,
    partial,
    systemUi: app === SPRINGBOARD,
    windows,
  });
  for (const node of screen.nodes) if (node.windowKind === "app") node.app = app;
  // A hardware keyboard is in use, so a field may take keys though none show.
  const parked = !keyboard && screen.nodes.some(({ role }) => role === "keyboard");
  return parked ? { ...screen, keyboard: undefined } : screen;
}

function elementOf(value: unknown): Element {
  const element = typeof value === "object" ? value as Element | null : null;
  if (typeof element?.elementType === "number") return element;
  throw unreadable("mobilecli's list of elements is malformed");
}

function typeOf({ elementType }: Element): string {
  return TYPE_NAMES[Number(elementType)] ?? "Other";
}

function childrenOf({ children }: Element): Element[] {
  return Array.isArray(children) ? children.map(elementOf) : [];
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

/** The agent's own wrappers, which have no frame and say that they are disabled, are left out. */
function nodesOf(element: Element, depth: number): RawNode[] {
  checkLimit("treeDepth", depth, "The screen");
  const children = childrenOf(element).flatMap((child) => nodesOf(child, depth + 1));
  const { X, Y, Width, Height } = (element.frame ?? {}) as Element;
  const frame = [X, Y, Width, Height];
  if (!frame.every((side) => typeof side === "number")) {
    throw unreadable("an element has no frame");
  }
  const [x, y, width, height] = frame;
  // Edges are rounded, not sides, so that neighbours still touch.
  const [left, top, right, bottom] = [x, y, x + width, y + height].map(Math.round);
  const bounds = { left, top, right, bottom };
  const type = typeOf(element);
  if (type === "Any" && areaOf(bounds) === 0) return children;
  const [identifier, label] = [textOf(element.identifier), textOf(element.label || element.title)];
  return [iosNode({
    type,
    name: identifier || label,
    identifier,
    label,
    value: textOf(element.value),
    placeholder: textOf(element.placeholderValue),
    bounds,
    enabled: element.enabled !== false,
    selected: element.selected === true,
    focused: element.hasFocus === true,
  }, children)];
}

/**
 * The agent moves an app that is smaller than the home screen to that screen's far corner. Before
 * 0.0.29 it does so to a landscape app too, whose sides are only swapped.
 */
function undoLandscapeOffset(app: RawNode): void {
  const { left, top, right, bottom } = app.bounds;
  if (left !== 0 && right === bottom - top && bottom === right - left) {
    move(app, { x: -left, y: -top });
  }
}

function move(node: RawNode, by: Point): void {
  const { left, top, right, bottom } = node.bounds;
  node.bounds = rectOf(left + by.x, top + by.y, right - left, bottom - top);
  for (const child of node.children ?? []) move(child, by);
}
