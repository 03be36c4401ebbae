/** The warning for a check of "visible" that holds only for something under an opaque layer. */
import { intersect } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import type { Device } from "../device/device.ts";
import { wordsOf } from "../image/bitmap.ts";
import { hitTest, isPageSheet } from "../screen/hit_test.ts";
import { describe, holds, visibleNodes } from "../screen/tree.ts";
import { isHiddenBehind } from "../screen/visibility.ts";
import type { Condition } from "./condition.ts";
import type { ActionContext } from "./context.ts";
import type { PollResult } from "./poll.ts";
import { captureOf, screenshotIfAllowed } from "./screenshot.ts";
import { TIMEOUTS } from "./timeouts.ts";

interface Match {
  screen: Screen;
  nodes: ScreenNode[];
}

/** Lives for one wait. It never changes that wait's verdict. */
export class SightCheck {
  #covered?: { result: Match; node: ScreenNode; since: number };

  constructor(readonly context: ActionContext, readonly condition: Condition) {}

  /** A splash screen or a backdrop is given a moment to fade. */
  async confirm(result: Match): Promise<PollResult<Match>> {
    const { screen, nodes } = result;
    const { condition } = this;
    const all = condition.inSight?.(screen, nodes) ?? nodes;
    // An assertion has no `inSight`, and decides by itself on an element that is covered as a whole.
    const isCovered = (node: ScreenNode) =>
      (condition.words && hasOnlyCoveredWords(screen, node)) ||
      (condition.inSight && isHiddenBehind(screen, node) && !node.native?.legible);
    const [node] = all;
    if (!node || !all.every(isCovered)) return { found: result };
    const isFirst = !this.#covered;
    if (isFirst && await showsInPicture(this.context.device, screen, node)) {
      return { found: result };
    }
    const readAt = this.context.device.timeOf(screen);
    const { since } = this.#covered = { result, node, since: this.#covered?.since ?? readAt };
    if (readAt - since >= TIMEOUTS.clearingMs) return this.earlierMatch()!;
    return { code: "TARGET_COVERED", reason: `${describe(screen, node)} is covered`, extend: true };
  }

  /** The covered match that was being waited out, if there was one. It passes, with the warning. */
  earlierMatch(): { found: Match } | undefined {
    if (!this.#covered) return;
    const { result, node } = this.#covered;
    const cover = node.native?.wordsUnder ??
      (hitTest(result.screen, node) as { cover: string }).cover;
    this.context.report.warnings.push(
      `${describe(result.screen, node)} counts as visible, but is covered by ${cover}`,
    );
    return { found: result };
  }
}

/** The drawer that lies over a row may have the row's words as its title. */
function hasOnlyCoveredWords(screen: Screen, node: ScreenNode): boolean {
  const showsThem = (it: ScreenNode) =>
    it.text === node.text && !holds(it, node) && !it.native?.wordsUnder &&
    !isHiddenBehind(screen, it);
  return !!node.native?.wordsUnder && !visibleNodes(screen).some(showsThem);
}

/**
 * A phone's tree does not say whether a layer is clear. Where nothing else claims the element's
 * place, whatever is drawn there is the element.
 */
async function showsInPicture(device: Device, screen: Screen, node: ScreenNode): Promise<boolean> {
  const place = node.visible!;
  const isClaimed = visibleNodes(screen).some((it) =>
    !holds(it, node) && !holds(node, it) && intersect(it.visible!, place) &&
    (it.text !== "" || it.role === "image" || it.role === "progress" || isPageSheet(screen, it))
  );
  const png = !node.hit && !isClaimed && await screenshotIfAllowed(device);
  if (!png) return false;
  const pixels = wordsOf((await captureOf(device, png, screen, place)).bitmap);
  return pixels.some((pixel) => pixel !== pixels[0]);
}
