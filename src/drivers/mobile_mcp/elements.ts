/** mobile-mcp's flat list of elements, and the nesting that can be read back from it. */
import * as z from "zod";
import { Failure } from "../../core/failure.ts";
import { holdsRect, type Rect, rectOf } from "../../core/geometry.ts";
import { checkLimit } from "../../core/limits.ts";
import type { RawNode, Role } from "../../core/screen.ts";

const text = z.union([z.string(), z.number(), z.boolean()]).nullish()
  .transform((value) => String(value ?? ""));

const Listed = z.object({
  type: text,
  text,
  label: text,
  name: text,
  value: text,
  identifier: text,
  coordinates: z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() }),
  focused: z.boolean().default(false),
  selected: z.boolean().default(false),
  checked: z.boolean().default(false),
  enabled: z.boolean().default(true),
});

export type ListedElement = z.infer<typeof Listed> & { bounds: Rect };

export function parseElements(json: string): ListedElement[] {
  checkLimit("treeBytes", json.length, "The list of elements");
  let listed: z.infer<typeof Listed>[];
  try {
    listed = z.array(Listed).parse(JSON.parse(json));
  } catch {
    throw unreadable("mobile-mcp's list of elements is malformed");
  }
  if (listed.length === 0) throw unreadable("mobile-mcp lists no element");
  checkLimit("treeNodes", listed.length, "The screen");
  return listed.map((element) => {
    const { x, y, width, height } = element.coordinates;
    return { ...element, bounds: rectOf(x, y, width, height) };
  });
}

function unreadable(why: string): Failure {
  return new Failure("SCREEN_UNREADABLE", `Cannot read the screen: ${why}`);
}

/** These have no children, so what lies within their bounds is only drawn over them. */
const LEAVES: Role[] = ["text", "image", "textfield", "slider", "progress"];

/**
 * The list is a tree walked parents first, so an element's descendants are the run after it. That
 * run is taken to last while the elements lie inside it. Walking the result gives the list again.
 */
export function nest(nodes: RawNode[]): RawNode[] {
  const roots: RawNode[] = [];
  const open: { bounds: Rect; children: RawNode[] }[] = [];
  for (const node of nodes) {
    while (open.length > 0 && !holdsRect(open[open.length - 1].bounds, node.bounds)) open.pop();
    const children: RawNode[] = [];
    (open.at(-1)?.children ?? roots).push({ ...node, children });
    if (!LEAVES.includes(node.role)) open.push({ bounds: node.bounds, children });
  }
  return roots;
}
