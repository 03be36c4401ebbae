/** `observe`, `elements`, `diff` and `watch`: the whole screen. */
import * as z from "zod";
import { readSoon } from "../../actions/poll.ts";
import { waitForSettle } from "../../actions/settle.ts";
import { Failure } from "../../core/failure.ts";
import { areaOf, centerOf, edgesOf } from "../../core/geometry.ts";
import type { Screen, ScreenNode } from "../../core/screen.ts";
import type { Device } from "../../device/device.ts";
import type { Snapshot } from "../../device/snapshots.ts";
import { sameScreen } from "../../screen/change.ts";
import { diffLines } from "../../screen/diff.ts";
import { spinnersOf } from "../../screen/loading.ts";
import type { OutlineOptions } from "../../screen/outline.ts";
import { hasUsableTree, isAppNode, isControl } from "../../screen/tree.ts";
import { defineVerb, type Reply } from "../verb.ts";
import { milliseconds } from "./selector.ts";

function observation(device: Device, screen: Screen, options?: OutlineOptions, more = {}): Reply {
  const { snapshots } = device.state;
  const data = {
    ...more,
    snapshot_id: snapshots.take(screen).id,
    app: screen.app,
    keyboard: screen.keyboard ? true : undefined,
    partial: screen.partial,
    pending: screen.pending,
    outline: snapshots.outline(screen, options),
  };
  return {
    data,
    hint: hasUsableTree(screen) ? undefined : "No readable elements: take a screenshot.",
  };
}

export const observe = defineVerb({
  name: "observe",
  summary: "List the screen's elements: ref, role, text, id and state",
  examples: ["mauto observe", "mauto observe --actionable"],
  args: z.strictObject({
    actionable: z.boolean().optional().describe("Only what can be touched, typed in or scrolled"),
    all: z.boolean().optional().describe(
      "Include layout wrappers, system bars and off-screen elements",
    ),
  }),
  effect: "read",
  run: async (options, { device }) => observation(device, await readSoon(device), options),
});

export const watch = defineVerb({
  name: "watch",
  summary: "Wait until the screen has settled, then outline it",
  examples: ["mauto watch --timeout-ms 10000"],
  args: z.strictObject({ timeout_ms: milliseconds.describe("How long to wait (default: 5000)") }),
  effect: "read",
  async run({ timeout_ms: timeoutMs = 5000 }, { device }) {
    const busy = (screen: Screen) => spinnersOf(screen).length > 0;
    const { screen, settled } = await waitForSettle(device, { timeoutMs, busy, same: sameScreen });
    const reply = observation(device, screen, {}, { settled });
    const why = busy(screen) ? "a progress indicator is still visible" : "it kept changing";
    return settled ? reply : { ...reply, hint: `The screen did not settle: ${why}.` };
  },
});

export const diff = defineVerb({
  name: "diff",
  summary: "List what was added, removed and changed between two snapshots",
  examples: ["mauto diff --from s12", "mauto diff --from s12 --to s40"],
  args: z.strictObject({
    from: z.string().describe("A snapshot_id"),
    to: z.string().optional().describe("A later one (default: the screen now)"),
  }),
  effect: "read",
  async run({ from, to }, { device }) {
    const before = snapshotOf(device, from);
    const after = to ? snapshotOf(device, to) : device.state.snapshots.take(await readSoon(device));
    return { data: { from, to: after.id, ...diffLines(before.lines, after.lines) } };
  },
});

function snapshotOf(device: Device, id: string): Snapshot {
  const snapshot = device.state.snapshots.get(id);
  if (snapshot) return snapshot;
  const message = `Cannot diff: ${id} is not a recent snapshot of ${device.info.id}`;
  throw new Failure("STALE_NODE_REF", message);
}

export const elements = defineVerb({
  name: "elements",
  summary: "List the elements with their bounds, flat; observe is far shorter",
  examples: ["mauto elements"],
  args: z.strictObject({}),
  effect: "read",
  async run(_, { device }) {
    const screen = await readSoon(device);
    const listed: ScreenNode[] = [];
    // Scripts that take "the first match" depend on the order that mobile-automator gave.
    const childrenFirst = screen.platform === "android";
    const visit = (node: ScreenNode) => {
      if (!childrenFirst && (isListed(node) || (isControl(node) && !node.hidden))) {
        listed.push(node);
      }
      node.children.forEach(visit);
      if (childrenFirst && isListed(node)) listed.push(node);
    };
    screen.roots.filter(isAppNode).forEach(visit);
    return { data: listed.map(elementOf) };
  },
});

function isListed(node: ScreenNode): boolean {
  const { text, label, hint, id, checkable, native, hidden, bounds } = node;
  return !!(text || label || hint || id || checkable || native?.text) && !hidden &&
    areaOf(bounds) > 0;
}

/** The first five keys are mobile-automator's. State is given only where it is not the usual. */
function elementOf(node: ScreenNode) {
  const { x, y } = centerOf(node.bounds);
  return {
    text: (node.native?.text ?? node.text) || null,
    accessibility_label: (node.native?.label ?? (node.label || node.hint)) || null,
    bounds: edgesOf(node.bounds),
    center: [x, y],
    type: node.type,
    id: node.id || undefined,
    value: node.role === "textfield" ? node.text : undefined,
    enabled: node.enabled ? undefined : false,
    checked: node.checkable ? node.checked : undefined,
    selected: node.selected || undefined,
    focused: node.focused || undefined,
  };
}
