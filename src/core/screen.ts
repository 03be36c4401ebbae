/** The one kind of screen that every driver returns. `screen/build.ts` makes it. */
import type { Point, Rect, Size } from "./geometry.ts";

export const PLATFORMS = ["android", "ios", "chromium", "vega"] as const;
export type Platform = typeof PLATFORMS[number];

export const ROLES = [
  "button",
  "textfield",
  "checkbox",
  "radio",
  "switch",
  "slider",
  "select",
  "link",
  "image",
  "text",
  "heading",
  "list",
  "scroll",
  "item",
  "tab",
  "toolbar",
  "dialog",
  "toast",
  "progress",
  "webview",
  "keyboard",
  "group",
] as const;
export type Role = typeof ROLES[number];

/** What a driver says of one element. An absent text is `""`. */
export interface NodeFacts {
  /** The native class, or a web element's tag. */
  type: string;
  role: Role;
  /** What it shows. For a field, its content: never its hint, and never a password in clear. */
  text: string;
  /** The accessibility label. */
  label: string;
  hint: string;
  /** Resource id, accessibility identifier or test id, as the platform gives it. */
  id: string;
  /** The package or bundle that drew it, where known. */
  app: string;
  /** As reported, which may reach outside its scroller or the screen. */
  bounds: Rect;
  enabled: boolean;
  clickable: boolean;
  checkable: boolean;
  checked: boolean;
  selected: boolean;
  focused: boolean;
  focusable: boolean;
  scrollable: boolean;
  password: boolean;
  /** The platform says that it is not drawn. Says nothing of its children. */
  hidden: boolean;
  /** Its place among its siblings when drawn; higher is on top. 0 if not reported. */
  drawOrder: number;
  /** Where the platform clips it to, if the driver knows better than "each scrolling ancestor". */
  clip?: Rect;
  /** Where the platform can hit-test: a point at which a touch reaches it, or what is in the way. */
  hit?: Point | { cover: string };
  /** The most characters that a field takes, where it declares that. */
  maxLength?: number;
  /** The app or the browser has refused a field's value. It is the reason, or `""` if none is given. */
  invalid?: string;
  /** Platform attributes that a test format's own matching rules need. */
  native?: Record<string, string>;
}

export interface RawNode extends Partial<NodeFacts> {
  type: string;
  role: Role;
  bounds: Rect;
  children?: RawNode[];
}

/** `system` is the status and navigation bars. */
export type WindowKind = "app" | "keyboard" | "system";

export interface RawWindow {
  kind: WindowKind;
  roots: RawNode[];
}

export interface ScreenFacts {
  platform: Platform;
  /** Upright as the user sees it now, in touch units. */
  size: Size;
  /** The app in front; on the web, the page's URL. `""` if unknown. */
  app: string;
  /** Names the window, activity or page in front, so that a change of it can be seen. */
  window?: string;
  /** The keyboard's frame; null when it is down; absent when the driver cannot tell. */
  keyboard?: Rect | null;
  /** Why some of the screen could not be read. Such a screen proves no absence. */
  partial?: string;
  /** What the system draws over the app beside `keyboard`, and takes the touches on. */
  covers?: { rect: Rect; by: "keyboard" | "status bar" | "navigation bar" }[];
  /** Why the device keeps the app out of reach, such as a lock. Such a screen proves no absence. */
  blocked?: string;
  /** The system's dialog about a crashed or stuck app, if one shows. `app` is empty if not known. */
  errorDialog?: { app: string; kind: "crash" | "anr" };
  /** There is too much off screen, and some of it was left out. All that shows was read. */
  cutOff?: boolean;
  /** The driver saw that nothing was moving, so a second read need not prove it. */
  atRest?: boolean;
  /** A request that the last input started and that has had no reply yet, in words. */
  pending?: string;
  /** What else that input set going, such as a timer, in words. It may well come to nothing. */
  sequel?: string;
  /**
   * For how long the driver knows that nothing will change the screen: no timer is due, and no
   * request, animation or other work is under way. 0 while there is some; absent if it cannot know.
   */
  quietForMs?: number;
  /** The period of a timer of the app's that has fired since the last input, and repeats. */
  beatMs?: number;
  /**
   * The last input has started nothing, and what ends `quietForMs` is a slow timer from before it,
   * such as a carousel's.
   */
  onlyOlderTimers?: boolean;
  /** It changes when a page's DOM is edited, a box scrolls or a popover toggles, and not with `:hover`. */
  revision?: string;
  /** A flick may still be running unseen, and would swallow a tap. */
  mayBeFlinging?: boolean;
  /** While there are secrets: the last read of what its dialog hides, which a screenshot still shows. */
  behindDialog?: Screen;
  /** Those that a tab has begun, oldest first. The page itself may show nothing of them. */
  downloads?: Download[];
  /** The element beside the last touch to which the browser gave that touch. */
  touchTakenBy?: string;
  /** What a page made of a field's value as the last tap took the focus from it. */
  changedOnBlur?: { was: string; now: string };
  /** The server's answer for a page. `at` tells one load from another. */
  response?: { status?: number; at: number };
  /** A system surface (permission prompt, shade, lock screen) is in front; these are slow. */
  systemUi?: boolean;
}

export interface RawScreen extends ScreenFacts {
  /** From the bottom-most to the top-most. */
  windows: RawWindow[];
}

export interface ScreenNode extends NodeFacts {
  /** Its place in `Screen.nodes`. Its descendants are those from here up to `end`, exclusive. */
  index: number;
  end: number;
  parent: ScreenNode | null;
  children: ScreenNode[];
  /** Its window's place in the stack, and that window's kind. */
  layer: number;
  windowKind: WindowKind;
  /** What is left of `bounds` after clipping by each scrolling ancestor and the screen. */
  visible: Rect | null;
}

export interface Screen extends ScreenFacts {
  roots: ScreenNode[];
  /** Every node, parents before their children. */
  nodes: ScreenNode[];
}

/** A node with the read that it belongs to. */
export interface Element {
  screen: Screen;
  node: ScreenNode;
}

export interface Download {
  name: string;
  hasFailed: boolean;
}
