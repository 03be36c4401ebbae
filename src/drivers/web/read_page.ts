/** Reads a page and its frames into one screen, over any protocol that can run the reader. */
import { Failure, hasCode, messageOf } from "../../core/failure.ts";
import {
  centerOf,
  holdsPoint,
  intersect,
  type Point,
  type Rect,
  rectOf,
  sameRect,
  type Size,
} from "../../core/geometry.ts";
import { checkLimit } from "../../core/limits.ts";
import type { RawNode, Screen, ScreenFacts, ScreenNode } from "../../core/screen.ts";
import { buildScreen, isScroller } from "../../screen/build.ts";
import { isErrorPage, SHOWS_ERROR_PAGE } from "./address.ts";

/** One document. Calls come one at a time. */
export interface PageFrame {
  /** Calls a method of `page/reader.js`, and gives its result as JSON. */
  call(method: string, ...args: unknown[]): Promise<string>;
  /** Gives whether the reader now knows more, so that a second read is worth it. */
  revealClosedRoots(): Promise<boolean>;
  /** Runs `work` in the document of the last read's frame of that index. */
  inFrame<T>(index: number, work: (frame: PageFrame) => Promise<T>): Promise<T>;
}

interface Placement extends Point {
  scaleX: number;
  scaleY: number;
}

interface PageNode extends RawNode {
  children?: PageNode[];
  frame?: Placement & { index: number };
  matched?: boolean;
}

/** As `page/shapes.js` has it. */
interface Work {
  rendering: boolean;
  inputAt: number;
  requests: { name: string; causedAt: number }[];
  sequels: Work["requests"];
  quietForMs?: number;
  beatMs?: number;
  onlyOlderTimers?: boolean;
}

interface Reading {
  root: PageNode;
  url: string;
  response: Screen["response"];
  parsed: boolean;
  atRest: boolean;
  work: Work;
  movedTouch?: { by: string; at: number };
  changedOnBlur?: Screen["changedOnBlur"];
  revision: string;
  cutOff?: boolean;
  unprobed: boolean;
  unreadHost?: string;
  badSelector?: boolean;
  partial?: string;
}

const NOWHERE = rectOf(0, 0, 0, 0);
const DEEPEST_FRAME = 8;
const PROBES = 3;

export async function ask<T>(frame: PageFrame, method: string, ...args: unknown[]): Promise<T> {
  const json = await frame.call(method, ...args);
  checkLimit("treeBytes", json.length, "The page");
  return JSON.parse(json);
}

export function sizeOf(view: Rect): Size {
  return { width: Math.round(view.right - view.left), height: Math.round(view.bottom - view.top) };
}

/** `inputSentAt` is when the last touch or key was sent, in ms since 1970. */
export async function readPage(top: PageFrame, inputSentAt = 0): Promise<Screen> {
  const reading = await readWhole(top);
  const { root, url, atRest, partial, cutOff, work, response, movedTouch, changedOnBlur } = reading;
  const size = sizeOf(root.bounds);
  keepOwnClips(root, root.bounds);
  // A frame does not hear of an input that goes to another.
  const [request, sequel] = [work.requests, work.sequels].map((all) =>
    all.find(({ causedAt }) => causedAt >= work.inputAt)?.name
  );
  const pending = request && `${request} has had no reply`;
  // An input that the page has not yet heard of is pending too.
  const hasHeard = Math.max(work.inputAt, response?.at ?? 0) >= inputSentAt;
  const quietForMs = work.quietForMs && !hasHeard ? 0 : work.quietForMs;
  const { beatMs, onlyOlderTimers } = work;
  const activity = { atRest, pending, sequel, quietForMs, beatMs, onlyOlderTimers };
  const touchTakenBy = movedTouch && movedTouch.at >= inputSentAt ? movedTouch.by : undefined;
  const ofInput = { touchTakenBy, changedOnBlur, revision: reading.revision };
  return pageScreen(root, { size, url, partial, cutOff, response, ...ofInput, ...activity });
}

export async function matchCss(top: PageFrame, selector: string): Promise<Rect[]> {
  const { root, partial } = await readWhole(top, selector);
  const bounds = nodesOf(root).filter((node) => node.matched).map((node) => node.bounds);
  if (partial && bounds.length === 0) {
    throw new Failure("SCREEN_UNREADABLE", `Cannot match ${selector}: ${partial}`);
  }
  return bounds;
}

export function pageScreen(
  root: RawNode,
  facts: Omit<ScreenFacts, "platform" | "app"> & { url: string },
): Screen {
  const { url, window = url, ...rest } = facts;
  const windows = [{ kind: "app" as const, roots: [root] }];
  return buildScreen({ platform: "chromium", app: url, window, keyboard: null, ...rest, windows });
}

async function readWhole(top: PageFrame, selector?: string): Promise<Reading> {
  const reading = await readFrame(top, selector, 0);
  const { left, top: upper } = reading.root.bounds;
  for (const node of nodesOf(reading.root)) {
    place(node, { x: -left, y: -upper, scaleX: 1, scaleY: 1 }, Math.round);
  }
  return reading;
}

async function readDocument(frame: PageFrame, selector: string | undefined, top: boolean) {
  for (let probes = 1;; probes++) {
    const reading = await ask<Reading>(frame, "read", { selector, top });
    if (reading.badSelector) {
      throw new Failure("ACTION_REJECTED", `Cannot match "${selector}": it is not a CSS selector`, {
        hint: "Give a selector such as `#cart > li.item`.",
      });
    }
    if (!reading.unprobed || !await frame.revealClosedRoots()) return reading;
    if (probes < PROBES) continue;
    return { ...reading, atRest: false, partial: "more closed shadow roots are still to be read" };
  }
}

async function readFrame(frame: PageFrame, selector: string | undefined, depth: number) {
  const reading: Reading = await readDocument(frame, selector, depth === 0);
  if (!reading.parsed) reading.partial = `${reading.url} is still loading`;
  if (reading.work.rendering) reading.partial ??= "the page is waiting for a request or a timer";
  if (reading.unreadHost) {
    reading.partial ??= `this browser hides the closed shadow root of ${reading.unreadHost}`;
  }
  if (depth === 0 && isErrorPage(reading.url)) reading.partial = SHOWS_ERROR_PAGE;
  for (const owner of nodesOf(reading.root)) {
    if (!owner.frame) continue;
    const shown = !owner.hidden && intersect(owner.bounds, owner.clip ?? NOWHERE);
    try {
      if (depth === DEEPEST_FRAME) throw new Error("frames are nested too deeply");
      const { index } = owner.frame;
      const inner = await frame.inFrame(index, (child) => readFrame(child, selector, depth + 1));
      await graft(frame, owner, owner.frame, inner.root);
      reading.cutOff ||= inner.cutOff;
      reading.changedOnBlur ??= inner.changedOnBlur;
      reading.work.inputAt = Math.max(reading.work.inputAt, inner.work.inputAt);
      if (!shown) continue;
      reading.revision += ` ${inner.revision}`;
      reading.work.requests.push(...inner.work.requests);
      reading.work.sequels.push(...inner.work.sequels);
      reading.partial ??= inner.partial;
      reading.atRest &&= inner.atRest;
    } catch (error) {
      if (hasCode(error, "TRANSPORT_DEGRADED", "DEVICE_OFFLINE", "LIMIT_EXCEEDED")) throw error;
      if (shown) reading.partial ??= `a frame could not be read: ${messageOf(error)}`;
    }
  }
  return reading;
}

/** Moves a frame's tree into its parent's coordinates, where the parent may clip or cover it. */
async function graft(
  parent: PageFrame,
  owner: PageNode,
  placement: Placement & { index: number },
  root: PageNode,
): Promise<void> {
  const window = intersect(owner.bounds, owner.clip ?? NOWHERE) ?? NOWHERE;
  const touchable: { node: PageNode; point: Point }[] = [];
  for (const node of nodesOf(root)) {
    place(node, placement, (value) => value);
    node.clip = intersect(node.clip ?? NOWHERE, window) ?? NOWHERE;
    if (owner.hidden) {
      Object.assign(node, { hidden: true, native: { ...node.native, concealed: "true" } });
    }
    const visible = !node.hidden && intersect(node.bounds, node.clip);
    if (!visible) node.hit = undefined;
    // The parent may have laid something solid over it as well.
    delete node.native?.showsThrough;
    if (!visible || !node.hit || "cover" in node.hit) continue;
    const point = holdsPoint(visible, node.hit) ? node.hit : centerOf(visible);
    touchable.push({ node, point });
  }
  const points = touchable.map(({ point }) => point);
  const covers = await ask<(string | null)[]>(parent, "covers", placement.index, points);
  touchable.forEach(({ node, point }, i) => node.hit = covers[i] ? { cover: covers[i] } : point);
  // The focus lies in the frame's document, not on the frame.
  owner.focused = false;
  owner.children = [root];
}

function nodesOf(root: PageNode, nodes: PageNode[] = []): PageNode[] {
  nodes.push(root);
  for (const child of root.children ?? []) nodesOf(child, nodes);
  return nodes;
}

function place(node: PageNode, at: Placement, round: (value: number) => number): void {
  const x = (value: number) => round(at.x + value * at.scaleX) + 0;
  const y = (value: number) => round(at.y + value * at.scaleY) + 0;
  const move = ({ left, top, right, bottom }: Rect) => ({
    left: x(left),
    top: y(top),
    right: x(right),
    bottom: y(bottom),
  });
  node.bounds = move(node.bounds);
  node.clip &&= move(node.clip);
  if (node.hit && "x" in node.hit) node.hit = { x: x(node.hit.x), y: y(node.hit.y) };
}

/** Drops each clip that follows from the scrolling ancestors anyway. */
function keepOwnClips(node: PageNode, inherited: Rect): void {
  const own = node.clip ?? inherited;
  const clip = intersect(own, own) ?? NOWHERE;
  node.clip = sameRect(clip, inherited) ? undefined : clip;
  const inner = isScroller(node as ScreenNode) ? intersect(node.bounds, clip) ?? NOWHERE : clip;
  for (const child of node.children ?? []) keepOwnClips(child, inner);
}
