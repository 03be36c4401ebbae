/** Reasons to doubt a check that holds. Most only warn, since a valid test may rely on them. */
import type { Pattern } from "../core/pattern.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import type { Device } from "../device/device.ts";
import { loadersOf, trailingTexts } from "../screen/loading.ts";
import { findAll, type Query } from "../screen/query.ts";
import { nameOf, quote, tidy } from "../screen/text.ts";
import { isMessage, toastOf } from "../screen/toast.ts";
import { closest, describe, holds, isField, isHomeScreen, visibleNodes } from "../screen/tree.ts";
import { isSystemToast } from "../screen/visibility.ts";
import { holdsWords, lookalikeOf, losesSign, mentions } from "../screen/words.ts";
import type { ActionContext } from "./context.ts";
import { type LastAction, lastAction } from "./last_action.ts";
import { unfinishedWork } from "./reaction.ts";
import { TIMEOUTS } from "./timeouts.ts";

/** The text that a check looks for, if it asks nothing else of an element. */
export interface Sought {
  words?: string;
  pattern?: Pick<Pattern, "test">;
  /** Tests a text as the pattern's author may have meant it, with its operators as plain signs. */
  literalReading?: (text: string) => boolean;
  /** In place of the above, a label that is sought by itself. */
  label?: string;
  /** Or a query that has a `within`. */
  scoped?: Query;
  /** Or words that are sought with an id or a role, and what has that id or role. */
  boxed?: { words: string; boxesOn(screen: Screen): ScreenNode[] };
}

/** Whether a text holds those words, or fits that pattern. */
export function isSought(text: string, { words, pattern }: Sought): boolean {
  return text !== "" && ((!!words && holdsWords(text, words)) || !!pattern?.test(text));
}

export function hasSought({ text, label }: ScreenNode, sought: Sought): boolean {
  return isSought(text, sought) || isSought(label, sought);
}

/** All that an element may show as a text of its own. */
export function textsOf(node: ScreenNode): string[] {
  const { text, label, hint, native: { error = "", ownText = "", lineText = "" } = {} } = node;
  // Android draws a field's error in a bubble that its tree does not list. Flutter adds it to the hint.
  // A browser shows its own bubble only at the field that has the focus.
  if (isField(node)) {
    return [error, node.focused && node.invalid || "", ...hint.split("\n").slice(1)];
  }
  // A page's text runs on into that of a badge or a link beside it, or is split into several boxes.
  return [text, label, text && ownText, lineText, withPartsApart(node)];
}

/** Its text with spaces around each child's, since often only a margin sets a title or a link apart. */
function withPartsApart({ text, children }: ScreenNode): string {
  let [apart, rest] = ["", text];
  for (const child of text ? children : []) {
    const at = child.text ? rest.indexOf(child.text) : -1;
    if (at < 0) continue;
    apart += `${rest.slice(0, at)} ${child.text} `;
    rest = rest.slice(at + child.text.length);
  }
  return apart && apart + rest;
}

/**
 * What shows the words that should be absent: in another spelling, as one of its clauses, or inside
 * a sentence. The last counts only if the action has brought the words, since "Blue mug was removed"
 * rightly follows the removal of "Blue mug".
 */
export function lookalikeOn(screen: Screen, words: string | undefined, before: Screen | undefined) {
  if (!words) return;
  const shown = [...visibleNodes(screen), ...screen.roots.filter(isSystemToast)];
  const describeMatch = (node: ScreenNode) =>
    node.native?.lineText ? `the line ${quote(node.native.lineText)}` : describe(screen, node);
  for (const kind of ["whole", "clause"]) {
    const node = shown.find((node) => textsOf(node).some((it) => lookalikeOf(it, words) === kind));
    if (node) return { element: describeMatch(node), isWhole: kind === "whole" };
  }
  // Texts that only stand side by side may have nothing to do with each other.
  const row = shown.map(({ native }) => native?.rowText ?? "").find((it) => lookalikeOf(it, words));
  if (row) return { element: `the row ${quote(row)}`, isWhole: false };
  const says = (node: ScreenNode) =>
    [...textsOf(node), node.native?.rowText ?? ""].some((it) => mentions(it, words));
  const node = before && shown.find(says);
  // A message that has only changed its wording is still there.
  const explains = (it: ScreenNode) =>
    says(it) && (it.text === node?.text || !closest(it, isMessage));
  if (node && !before.nodes.some(explains)) return { element: describeMatch(node), isWhole: false };
}

/** For an absence from a row whose extent the screen does not show. */
export function warnOfScope({ report }: ActionContext, screen: Screen, { scoped }: Sought): void {
  if (!scoped || findAll(screen, scoped).length > 0) return;
  const [node] = findAll(screen, scoped, { loosely: true });
  if (!node) return;
  report.warnings.push(
    `${describe(screen, node)} may belong to ${quote(scoped.within!)}: name that row by an id`,
  );
}

export function warnOfPresence(
  context: ActionContext,
  { screen, nodes }: { screen: Screen; nodes: ScreenNode[] },
  sought: Sought,
): void {
  if (nodes.length === 0) return;
  const { words } = sought;
  warnOfHomeScreen(context, screen);
  warnOfSign(context, nodes);
  warnOfSplitNumber(context, nodes);
  if (words && nodes.every(({ native }) => native?.wordsOutOfView)) {
    context.report.warnings.push(`only the edge of the box around ${quote(words)} is in view`);
  }
  if (words) warnOfHiddenHeading(context, screen, nodes, words);
  if (words) warnOfSkippedWords(context, nodes, words);
  if (words) warnOfIcon(context, screen, words);
  warnOfUnseenValue(context, screen, nodes, sought);
  if (words) warnOfEcho(context, screen, words);
  warnOfOldToast(context, screen, nodes);
}

/** A launcher shows the app's name and titles such as "Settings", and nothing else of the app. */
function warnOfHomeScreen({ device, report }: ActionContext, screen: Screen): void {
  const { app, backIn } = lastAction(device);
  const left = app ?? backIn;
  if (!left || left === screen.app || !isHomeScreen(screen)) return;
  // On iOS the home screen's app also shows the system's alerts, over its icons or in their place.
  const shows = (kind: RegExp) => visibleNodes(screen).some(({ type }) => kind.test(type));
  if (screen.platform === "ios" && (!shows(/Icon$/) || shows(/(Alert|Sheet)$/))) return;
  report.warnings.push(`this was checked on the home screen, as ${left} is no longer in front`);
}

export function placeholderAmong(context: ActionContext, screen: Screen, nodes: ScreenNode[]) {
  // A longer one is rather a text that was cut short. Some scripts put no spaces between words.
  const isBrief = (text: string) =>
    text.includes(" ") ? text.split(" ").length <= 3 : text.length <= 20;
  const brief = trailingTexts(screen).filter((node) => isBrief(nameOf(node)));
  return [...loadersOf(screen, context.loadingLabels()), ...brief].find((it) => nodes.includes(it));
}

/** For a check that any text would satisfy. */
export function warnOfPlaceholder(context: ActionContext, screen: Screen, nodes: ScreenNode[]) {
  const loader = placeholderAmong(context, screen, nodes);
  if (loader) context.report.warnings.push(`${describe(screen, loader)} may be only a placeholder`);
}

/** Maestro and Argent join the words on both sides of a child: "was <b>not</b> placed". */
function warnOfSkippedWords({ report }: ActionContext, nodes: ScreenNode[], words: string): void {
  const skipsWords = ({ text, native: { ownText = "", textBesideIcons } = {} }: ScreenNode) =>
    text !== "" && textBesideIcons !== ownText && lookalikeOf(ownText, words) === "whole" &&
    !holdsWords(text, ownText) &&
    lookalikeOf(text, words) === undefined;
  if (!nodes.every(skipsWords)) return;
  report.warnings.push(`${quote(words)} leaves out a part of ${quote(nodes[0].text)}`);
}

/** "Done" also matches the word `done`, from which an icon font draws a tick. */
function warnOfIcon({ report }: ActionContext, screen: Screen, words: string): void {
  const shown = visibleNodes(screen);
  const icons = shown.filter(({ native, text }) => native?.icon && text === words.toLowerCase());
  if (icons.length === 0 || icons[0].text === words) return;
  const ownWords = (node: ScreenNode) =>
    icons.some((it) => holds(node, it)) ? node.native?.ownText ?? "" : node.text;
  const says = (node: ScreenNode) =>
    [node.label, node.hint, icons.includes(node) ? "" : ownWords(node)]
      .some((text) => holdsWords(text, words));
  if (!shown.some(says)) report.warnings.push(`${quote(words)} is only the name of an icon`);
}

/** The `value` of a page's checkbox or radio button, or on iOS a switch's state or a scroll bar's position. */
function undrawnValueOf({ platform }: Screen, node: ScreenNode): string {
  const { type, checkable, native, text } = node;
  if (platform === "ios") return text === "" && !isField(node) ? native?.value ?? "" : "";
  return type === "input" && checkable ? native?.value ?? native?.name ?? "" : "";
}

/** Maestro and Argent read such values as texts. */
function warnOfUnseenValue(
  { report }: ActionContext,
  screen: Screen,
  nodes: ScreenNode[],
  sought: Sought,
): void {
  const values = nodes.map((node) => undrawnValueOf(screen, node));
  if (!values.every((value) => isSought(value, sought))) return;
  if (nodes.some(({ label }, at) => holdsWords(label, values[at]))) return;
  const shows = (node: ScreenNode) => textsOf(node).some((text) => isSought(tidy(text), sought));
  if (visibleNodes(screen).some(shows)) return;
  report.warnings.push(`${quote(values[0])} is only the value of ${describe(screen, nodes[0])}`);
}

/** "Could not create: Trips" names what was typed, as "Created: Trips" does. */
function warnOfEcho({ device, report }: ActionContext, screen: Screen, words: string): void {
  const isWords = (text: string) => lookalikeOf(text, words) === "whole";
  if (!lastAction(device).before?.nodes.some((it) => isField(it) && isWords(it.text))) return;
  const matches = [...visibleNodes(screen), ...screen.roots.filter(isSystemToast)]
    .filter((it) => !isField(it) && [it.text, it.label].some((text) => holdsWords(text, words)));
  const isEcho = (node: ScreenNode) =>
    toastOf(node) !== undefined && lookalikeOf(node.text, words) === "clause";
  const leaves = matches.filter((it) => !matches.some((other) => other !== it && holds(it, other)));
  if (leaves.length === 0 || !leaves.every(isEcho)) return;
  report.warnings.push(`${quote(words)} shows only in the message ${quote(leaves[0].text)}`);
}

/** The read in which a check has found a toast, so shortly before a message that it must still show. */
function toastSeenBeforeMessage({ message, messageAt = 0, expectedToasts }: LastAction) {
  const read = expectedToasts?.length ? message?.before : undefined;
  return read && messageAt - read.at < TIMEOUTS.toastMs ? read.screen : undefined;
}

function warnOfOldToast({ device, report }: ActionContext, screen: Screen, nodes: ScreenNode[]) {
  const last = lastAction(device);
  const before = toastSeenBeforeMessage(last) ?? last.before;
  if (!before || nodes.some((node) => toastOf(node) === undefined)) return;
  const countOn = ({ nodes }: Screen, toast?: string) =>
    nodes.filter((it) => toastOf(it) === toast).length;
  // A check may have picked the older of two.
  const alike = screen.nodes.filter((it) =>
    toastOf(it) && nodes.some(({ text }) => text === it.text)
  );
  if (alike.map(toastOf).some((toast) => countOn(screen, toast) > countOn(before, toast))) return;
  report.warnings.push(`the toast ${quote(nodes[0].text)} showed before the last action too`);
}

/** A section takes its label from its heading, whether or not that shows. An icon's label is hidden by design. */
function warnOfHiddenHeading(
  { report }: ActionContext,
  screen: Screen,
  nodes: ScreenNode[],
  words: string,
): void {
  const isOnlyLabelled = (node: ScreenNode) =>
    node.native?.labelIsHidden && node.role === "group" && !node.clickable &&
    holdsWords(node.label, words);
  const isShown = () => visibleNodes(screen).some(({ text }) => holdsWords(text, words));
  if (!nodes.every(isOnlyLabelled) || isShown()) return;
  report.warnings.push(
    `${quote(words)} is only the label of a section, and its own element is hidden`,
  );
}

function warnOfSplitNumber({ report }: ActionContext, nodes: ScreenNode[]): void {
  if (!nodes.every(({ id, native }) => id === "" && native?.wholeNumber)) return;
  const [{ text, native }] = nodes;
  report.warnings.push(`${quote(text)} is only a part of ${quote(native!.wholeNumber!)}`);
}

/** A page may give an amount an element of its own and leave its minus outside. An id says so. */
function warnOfSign({ report }: ActionContext, nodes: ScreenNode[]): void {
  const lines = nodes.map((node) => {
    const line = closest(node, (it) => it.text.length > node.text.length);
    return node.id === "" && line && losesSign(line.text, node.text) ? line : undefined;
  });
  if (lines[0] && lines.every(Boolean)) {
    report.warnings.push(`${quote(nodes[0].text)} is only a part of ${quote(lines[0].text)}`);
  }
}

/** The app that should be in front, if it is not. A browser may show any address. */
export function missingApp(device: Device, screen: Screen): string | undefined {
  return unlessInFront(lastAction(device).app, screen);
}

function unlessInFront(app: string | undefined, screen: Screen): string | undefined {
  return screen.platform !== "chromium" && screen.app !== "" && screen.app !== app
    ? app
    : undefined;
}

export function warnOfAbsence(context: ActionContext, screen: Screen): void {
  const { warnings } = context.report;
  const { app: actedOn, linkFor, confirmed } = lastAction(context.device);
  // A test that has found something where its link has led means that place.
  const app = unlessInFront(actedOn ?? (confirmed ? undefined : linkFor), screen);
  if (app) warnings.push(`${screen.app} is in front, so this says nothing of ${app}`);
  else warnOfHomeScreen(context, screen);
  const work = unfinishedWork(context, screen, { patient: true });
  if (work) warnings.push(`the app may not have finished, so it may yet appear: ${work}`);
}
