/** The screen as an agent reads it: one short line an element. */
import { holdsRect } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { isScroller } from "./build.ts";
import { pageHitOf } from "./hit_test.ts";
import { nameOf, quote, shortId } from "./text.ts";
import { isControl, shownRole, toggleState } from "./tree.ts";

export interface OutlineOptions {
  /** Only what can be touched, typed in or scrolled. */
  actionable?: boolean;
  /** Layout wrappers, the status bar, the keyboard and what is off screen too. */
  all?: boolean;
}

export interface OutlineEntry {
  node: ScreenNode;
  depth: number;
  /** All but the ref: `button "Pay" #pay disabled`. */
  line: string;
}

interface Branch {
  node: ScreenNode;
  /** The lone label that shares this control's line. */
  caption?: ScreenNode;
  branches: Branch[];
}

export function outlineOf(screen: Screen, options: OutlineOptions = {}): OutlineEntry[] {
  const top: Branch[] = [];
  for (const root of screen.roots) {
    if (options.all || !isLeftOut(root)) collect(root, top, options);
  }
  const entries: OutlineEntry[] = [];
  const emit = ({ node, caption, branches }: Branch, depth: number, inControl: boolean) => {
    const acts = isControl(node) || node.scrollable || node.role === "button";
    const shown = !options.actionable || acts || inControl;
    if (shown) entries.push({ node, depth, line: lineOf(screen, node, caption) });
    for (const branch of branches) emit(branch, depth + Number(shown), isControl(node));
  };
  for (const branch of top) emit(branch, 0, false);
  return entries;
}

/** The keyboard and the status bar. A navigation bar stays for its buttons. */
function isLeftOut({ windowKind, bounds }: ScreenNode): boolean {
  const isTopStrip = bounds.top <= 0 && bounds.right - bounds.left > bounds.bottom - bounds.top;
  return windowKind === "keyboard" || (windowKind === "system" && isTopStrip);
}

function collect(node: ScreenNode, into: Branch[], options: OutlineOptions): void {
  const shows = node.visible !== null && !isBuried(node);
  const kept = options.all || (shows && saysSomething(node)) || isLooseToast(node);
  const branches: Branch[] = kept ? [] : into;
  for (const child of node.children) collect(child, branches, options);
  if (!kept) return;
  const [only] = branches;
  const foldable = !options.all && branches.length === 1 && only.branches.length === 0 &&
    !isScroller(node) && isPlainLabel(only.node) &&
    (nameOf(node) === "" ? isControl(node) : nameOf(node) === nameOf(only.node));
  into.push(foldable ? { node, caption: only.node, branches: [] } : { node, branches });
}

/** In a tab that another one lies over. A nameless list or box goes with all that is in it. */
function isBuried({ native, hit, children }: ScreenNode): boolean {
  if (hit) return !!native?.buried;
  const shown = children.filter((child) => child.visible);
  return shown.length > 0 && shown.every(isBuried);
}

/** Android gives a toast's text and not its place. */
function isLooseToast(node: ScreenNode): boolean {
  return node.role === "toast" && node.parent === null && nameOf(node) !== "";
}

function saysSomething(node: ScreenNode): boolean {
  return nameOf(node) !== "" || isControl(node) || node.scrollable || node.focused ||
    node.selected && node.role === "tab" || ["dialog", "progress", "list"].includes(node.role) ||
    node.role === "button" && node.id !== "";
}

function isPlainLabel(node: ScreenNode): boolean {
  return nameOf(node) !== "" && !isControl(node) && !node.scrollable &&
    (node.label === "" || node.text === "" || node.label === node.text);
}

function lineOf(screen: Screen, node: ScreenNode, caption?: ScreenNode): string {
  const parts: string[] = [shownRole(node)];
  const isField = node.role === "textfield";
  const name = isField ? node.text : nameOf(node) || (caption ? nameOf(caption) : "");
  if (name) parts.push(node.password ? `"${"•".repeat(name.length)}"` : quote(name, Infinity));
  const label = node.label || (isField && caption ? nameOf(caption) : "");
  if (label.trim() && label !== name) parts.push(`label=${quote(label, Infinity)}`);
  if (node.hint.trim() && node.hint !== name && node.hint !== label) {
    parts.push(`hint=${quote(node.hint, Infinity)}`);
  }
  const value = node.role === "slider" && node.text === "" && node.native?.value;
  if (value) parts.push(`value=${quote(value)}`);
  for (const id of new Set([node.id, caption?.id])) {
    if (id) parts.push(/\s/.test(id) ? `#${quote(shortId(id), Infinity)}` : `#${shortId(id)}`);
  }
  parts.push(...statesOf(screen, node, caption));
  if (node.invalid !== undefined) {
    parts.push(node.invalid ? `invalid=${quote(node.invalid)}` : "invalid");
  }
  return parts.join(" ");
}

function statesOf(screen: Screen, node: ScreenNode, caption?: ScreenNode): string[] {
  const underKeyboard = node.windowKind === "app" && screen.keyboard && node.visible &&
    holdsRect(screen.keyboard, node.visible);
  const states = {
    disabled: !node.enabled || caption?.enabled === false,
    checked: toggleState(node) === "checked",
    unchecked: node.checkable && toggleState(node) === "not_checked",
    mixed: toggleState(node) === "mixed",
    selected: node.selected || caption?.selected,
    focused: node.focused || caption?.focused,
    password: node.password,
    covered: underKeyboard ||
      ("cover" in (pageHitOf(screen, node) ?? {}) &&
        (isControl(node) || !node.native?.showsThrough)),
    offscreen: !node.visible && !isLooseToast(node),
  };
  return Object.entries(states).filter(([, on]) => on).map(([state]) => state);
}
