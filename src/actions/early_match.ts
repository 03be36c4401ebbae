/** Matches that may only be left from before the app's answer: a field, an old list, a cache. */
import { clock } from "../core/clock.ts";
import { sameRect } from "../core/geometry.ts";
import type { Element, Screen, ScreenNode } from "../core/screen.ts";
import type { Device } from "../device/device.ts";
import { follow } from "../screen/identity.ts";
import { nameOf, normalize, quote } from "../screen/text.ts";
import { isMessage, toastOf } from "../screen/toast.ts";
import {
  closest,
  deepName,
  describe,
  focusedField,
  holds,
  isField,
  isPageSized,
  rowOf,
  visibleNodes,
  whyUnproven,
} from "../screen/tree.ts";
import { folded, holdsWords } from "../screen/words.ts";
import { type ActionContext, warnOnce } from "./context.ts";
import { hasSought, isSought, placeholderAmong, type Sought } from "./doubts.ts";
import { staysUntil } from "./effect.ts";
import { lastAction, warnWhile } from "./last_action.ts";
import type { Retry } from "./poll.ts";
import { couldNotTell, recentLoader } from "./reaction.ts";
import { readsSlowly } from "./settle.ts";
import { TIMEOUTS } from "./timeouts.ts";
import { unsentField } from "./unsent_input.ts";

/** Gives the app its time to show typed words outside their field, and then warns. */
export function awaitSubmission(
  context: ActionContext,
  screen: Screen,
  nodes: ScreenNode[],
  sought: Sought,
): Retry | undefined {
  const field = unsentField(context.device, screen, nodes, sought);
  if (!field) return;
  const reason = `only ${
    describe(screen, field)
  } matches, which held that text before the last action`;
  return awaitAnswer(context, screen, reason);
}

/** Android gives it as the WebView's text, and iOS as the label of the page's outermost box. */
function pageTitleOf(screen: Screen, node: ScreenNode): string {
  if (screen.platform !== "ios") return node.type.endsWith(".WebView") ? node.text : "";
  const around = closest(node.parent, (it) => it.role === "webview" || it.label !== "");
  const isOutermost = around?.role === "webview" && node.role === "group";
  return isOutermost && isPageSized(screen, node) ? node.label : "";
}

/** A WebView has its page's title, which is not drawn and comes before the page, or without it. */
export function awaitWebContent(
  context: ActionContext,
  screen: Screen,
  nodes: ScreenNode[],
  sought: Sought,
): Retry | undefined {
  const isTitle = (it: ScreenNode) => isSought(pageTitleOf(screen, it), sought);
  if (nodes.length === 0 || !nodes.every(isTitle)) return;
  if (visibleNodes(screen).some((it) => hasSought(it, sought) && !isTitle(it))) return;
  const reason = `${
    quote(nameOf(nodes[0]))
  } is only the title of a WebView's page, which is not drawn`;
  return awaitAnswer(context, screen, reason);
}

/** Only newer versions of iOS give the back button an id. No other button begins at the bar's edge. */
function isBackButton({ id, role, parent, bounds }: ScreenNode): boolean {
  return role === "button" && !!parent?.type.endsWith("NavigationBar") &&
    (id ? id === "BackButton" : bounds.left === parent.bounds.left);
}

/**
 * iOS labels a back button with the title of the screen before, or else with "Back". A check of that
 * title would hold on a screen that the last action has failed to leave.
 */
export function awaitReturn(
  context: ActionContext,
  screen: Screen,
  nodes: ScreenNode[],
  sought: Sought,
): Retry | undefined {
  const button = nodes[0] && closest(nodes[0], isBackButton);
  if (!button || !hasSought(button, sought) || button.label === "Back") return;
  const bar = button.parent!;
  const { before } = lastAction(context.device);
  // A bar's id is its title.
  if (!before?.nodes.some(({ type, id }) => type === bar.type && id === bar.id)) return;
  if (visibleNodes(screen).some((it) => hasSought(it, sought) && !holds(button, it))) return;
  return awaitAnswer(
    context,
    screen,
    `${quote(button.label)} is only the label of the back button`,
  );
}

/**
 * To type "Berlin" and then tap "Berlin" is to pick a suggestion, which may take a moment to show.
 * Call it for a match that the screen before the typing did not have.
 */
export function awaitSuggestion(
  context: ActionContext,
  { screen, node: match }: Element,
): Retry | undefined {
  const { typed, before } = lastAction(context.device);
  const node = closest(match, isField);
  if (!typed || !before || !node?.focused || !follow({ screen, node }, before)) return;
  // An icon that clears the field lies inside it, and comes with the text too.
  if (!holdsWords(node.text, match.text)) return;
  const reason = `${describe(screen, node)} matches by the text that was just typed into it`;
  // Maestro takes the field even when the suggestion shows, and waiting would not change that.
  const showsIt = (it: ScreenNode) =>
    !closest(it, isField) && normalize(it.text) === normalize(node.text);
  if (!visibleNodes(screen).some(showsIt)) return awaitAnswer(context, screen, reason);
  warnOnce(context.report, reason);
}

/** Waits for as long as the app may answer the last action, and then warns. */
function awaitAnswer(context: ActionContext, screen: Screen, reason: string): Retry | undefined {
  const answerBy = lastAction(context.device).at + TIMEOUTS.responseMs;
  if (clock.now() < answerBy && !staysUntil(context.device, screen, answerBy)) {
    return { code: "VERIFY_TIMEOUT", reason, extend: true };
  }
  warnOnce(context.report, reason);
}

/**
 * An animation may show what the app does not hold. A deleted row fades out, a menu that closes still
 * has the option that was tapped, and a counter rolls through other digits, which its frame cuts off.
 */
export function awaitAnimation(
  device: Device,
  screen: Screen,
  nodes: ScreenNode[],
  { heldBefore }: { heldBefore: boolean },
): Retry | undefined {
  const { tapped, at } = lastAction(device);
  if (screen.atRest !== false || !screen.sequel || clock.now() - at > TIMEOUTS.responseMs) return;
  const now = tapped && follow(tapped, screen);
  // A button that has new words, such as "Copied", may show them only while it is animated.
  const own = now && deepName(screen, now) === deepName(tapped.screen, tapped.node) && now;
  const earlier = device.earlierRead(screen);
  const isCutOff = (it?: ScreenNode) => !!it && !(it.visible && sameRect(it.visible, it.bounds));
  const mayBePassing = (node: ScreenNode) =>
    (heldBefore && node.native?.fading) ||
    (own && (holds(own, node) || holds(node, own))) || isCutOff(node) ||
    isCutOff(earlier && follow({ screen, node }, earlier));
  if (nodes.length === 0 || !nodes.every(mayBePassing)) return;
  return couldNotTell(screen.sequel);
}

/** A pager that refuses a swipe shows the next page until it has slid back. */
export function awaitSlide(device: Device, screen: Screen, nodes: ScreenNode[]): Retry | undefined {
  const { scrolled, movingSince, at } = lastAction(device);
  if (scrolled !== "swipe" || movingSince === undefined || screen.platform === "chromium") return;
  // A slow read outlasts the slide.
  if (readsSlowly(device) || clock.now() - at > TIMEOUTS.restlessMs) return;
  const earlier = device.earlierRead(screen)?.nodes ?? [];
  const standsStill = (node: ScreenNode) =>
    earlier.some((it) => it.type === node.type && sameRect(it.bounds, node.bounds));
  if (nodes.length === 0 || nodes.some((it) => toastOf(it) || standsStill(it))) return;
  return couldNotTell("it may still be sliding", { unconfirmed: true });
}

/**
 * A list may keep its old rows while it is loaded anew, and a scroll brings those into view. A toast
 * is not waited out, since the next check may be about it.
 */
export function awaitNewRows(
  context: ActionContext,
  screen: Screen,
  nodes: ScreenNode[],
): Retry | undefined {
  if (nodes.length === 0 || !nodes.every(rowOf) || screen.nodes.some(toastOf)) return;
  const reason = recentLoader(context, screen);
  return reason ? couldNotTell(reason) : undefined;
}

/** Those of the nodes that may be results of a search for what has just been typed. */
export function searchResults(device: Device, screen: Screen, nodes: ScreenNode[]): ScreenNode[] {
  const field = lastAction(device).typed && focusedField(screen)?.node;
  if (!field || field.text === "") return [];
  const [word] = folded(field.text).split(" ");
  // A search by an address or a code lists other words than its own.
  const isResult = (node: ScreenNode) =>
    (word !== "" && folded(nameOf(node)).includes(word)) ||
    (node.index > field.index && !!rowOf(node));
  return nodes.filter((it) => nameOf(it) !== "" && !closest(it, isField) && isResult(it));
}

/** Whether a node is in a list of its own under the field, so that the search may replace its row. */
export function isInResultList(device: Device, { screen, node }: Element): boolean {
  const field = lastAction(device).typed && focusedField(screen)?.node;
  const list = rowOf(node)?.parent;
  return !!field && !!list && list.index > field.index && !closest(node, isField);
}

/**
 * A search may leave its old list up for a moment after the keys, and a phone gives no sign of that.
 * So a result that showed before them too must still show at the later reads.
 */
export function warnIfFilteredOut(context: ActionContext, results: ScreenNode[]): void {
  const names = results.map(nameOf);
  warnWhile(
    context,
    (screen) =>
      whyUnproven(screen) ||
        screen.nodes.some((it) => names.some((name) => nameOf(it).includes(name)))
        ? undefined
        : `${quote(names[0])} showed before the typing too, and has gone since`,
  );
}

/**
 * A page may open with the figures that it has cached, until its server has answered. Only a strict
 * run waits for that, since a long poll looks the same. Words may be a greeting that rightly goes.
 */
export function awaitFirstData(
  context: ActionContext,
  screen: Screen,
  nodes: ScreenNode[],
): Retry | undefined {
  const { opened, at } = lastAction(context.device);
  if (!context.strict || !opened || !screen.pending) return;
  const isFigure = (node: ScreenNode) => /\p{Nd}/u.test(node.text) && !closest(node, isMessage);
  if (clock.now() - at > TIMEOUTS.responseMs || !nodes.some(isFigure)) return;
  if (placeholderAmong(context, screen, nodes)) return;
  return couldNotTell(screen.pending);
}
