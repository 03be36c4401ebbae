import { Failure } from "../core/failure.ts";
import { intersect, type Rect, wholeOf } from "../core/geometry.ts";
import { checkLimit } from "../core/limits.ts";
import type { RawNode, RawScreen, Screen, ScreenNode, WindowKind } from "../core/screen.ts";

/** Links a driver's tree and works out what is visible. A tree with no node is an error. */
export function buildScreen({ windows, ...facts }: RawScreen): Screen {
  const nodes: ScreenNode[] = [];
  const whole = wholeOf(facts.size);

  function add(
    raw: RawNode,
    parent: ScreenNode | null,
    window: { layer: number; kind: WindowKind },
    inherited: Rect | null,
    depth: number,
  ): ScreenNode {
    checkLimit("treeNodes", nodes.length + 1, "The screen");
    checkLimit("treeDepth", depth, "The screen");
    const clip = raw.clip ? intersect(raw.clip, whole) : inherited;
    const node: ScreenNode = {
      type: raw.type,
      role: raw.role,
      text: raw.text ?? "",
      label: raw.label ?? "",
      hint: raw.hint ?? "",
      id: raw.id ?? "",
      app: raw.app ?? "",
      bounds: raw.bounds,
      enabled: raw.enabled ?? true,
      clickable: raw.clickable ?? false,
      checkable: raw.checkable ?? false,
      checked: raw.checked ?? false,
      selected: raw.selected ?? false,
      focused: raw.focused ?? false,
      focusable: raw.focusable ?? false,
      scrollable: raw.scrollable ?? false,
      password: raw.password ?? false,
      hidden: raw.hidden ?? false,
      drawOrder: raw.drawOrder ?? 0,
      clip: raw.clip,
      hit: raw.hit,
      maxLength: raw.maxLength,
      invalid: raw.invalid,
      native: raw.native,
      index: nodes.length,
      end: 0,
      parent,
      children: [],
      layer: window.layer,
      windowKind: window.kind,
      visible: clip && !raw.hidden ? intersect(raw.bounds, clip) : null,
    };
    nodes.push(node);
    const inner = clip && isScroller(node) ? intersect(raw.bounds, clip) : clip;
    for (const child of raw.children ?? []) {
      node.children.push(add(child, node, window, inner, depth + 1));
    }
    node.end = nodes.length;
    return node;
  }

  const roots = windows.flatMap(({ kind, roots }, layer) =>
    roots.map((root) => add(root, null, { layer, kind }, whole, 1))
  );
  if (nodes.length === 0) {
    throw new Failure("SCREEN_UNREADABLE", "Cannot read the screen: the device reports no window");
  }
  return { ...facts, roots, nodes };
}

/** A list that fits its content says that it cannot scroll, and still clips. */
export function isScroller(node: ScreenNode): boolean {
  return node.scrollable || node.role === "list" || node.role === "scroll";
}
