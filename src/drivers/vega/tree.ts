/** The page source that Vega's automation toolkit gives, in pixels. */
import { Failure } from "../../core/failure.ts";
import { rectOf, type Size } from "../../core/geometry.ts";
import { type RawNode, type Role, ROLES, type Screen } from "../../core/screen.ts";
import { buildScreen } from "../../screen/build.ts";
import { parseXml, type XmlElement } from "../xml.ts";

const LAUNCHER = "com.amazon.keplerlauncherapp";

/** React Native's accessibility roles, where ours have another name. */
const ROLE_NAMES = new Map<string, Role>([
  ["imagebutton", "button"],
  ["togglebutton", "switch"],
  ["textinput", "textfield"],
  ["textbox", "textfield"],
  ["search", "textfield"],
  ["searchbox", "textfield"],
  ["header", "heading"],
  ["img", "image"],
  ["adjustable", "slider"],
  ["combobox", "select"],
  ["alert", "dialog"],
  ["progressbar", "progress"],
  ["menuitem", "item"],
  ["listitem", "item"],
  ["scrollview", "scroll"],
]);

export function parseVegaSource(xml: string): Screen {
  const apps = parseXml(xml).children.filter(({ name }) => name === "app");
  // The launcher stays in the source behind the app that covers it.
  const others = apps.filter(({ attributes }) => attributes.appName !== LAUNCHER);
  const shown = others.length > 0 ? others : apps;
  const size = sizeOf(shown.flatMap(({ children }) => children));
  const windows = shown.map((app) => ({
    kind: "app" as const,
    roots: app.children.flatMap((child) => nodesOf(child, app.attributes.appName ?? "")),
  }));
  const app = shown.at(-1)?.attributes.appName ?? "";
  return buildScreen({ platform: "vega", size, app, windows });
}

function boundsOf({ attributes }: XmlElement) {
  const [x, y, width, height] = ["x", "y", "width", "height"].map((key) => {
    const value = Number(attributes[key]);
    return Number.isFinite(value) ? value : 0;
  });
  return rectOf(x, y, width, height);
}

function sizeOf(elements: XmlElement[]): Size {
  const frames = elements.filter(({ name }) => name === "window").map(boundsOf);
  const width = frames.reduce((most, { right }) => Math.max(most, right), 0);
  const height = frames.reduce((most, { bottom }) => Math.max(most, bottom), 0);
  if (width > 0 && height > 0) return { width, height };
  throw new Failure("SCREEN_UNREADABLE", "Cannot read the screen: the page source has no window");
}

/** An element that is only layout gives way to its children. */
function nodesOf(element: XmlElement, app: string): RawNode[] {
  if (element.name === "traits") return [];
  const { role, test_id: testId = "" } = element.attributes;
  const is = (flag: string) => element.attributes[flag] === "true";
  const isLabel = ({ name }: XmlElement) => name === "text";
  const text = element.children.filter(isLabel).map(({ text }) => text.trim()).filter(Boolean).join(
    " ",
  );
  const children = element.children.filter((child) => !isLabel(child))
    .flatMap((child) => nodesOf(child, app));
  // The toolkit numbers the views that the app gave no id.
  const id = /^\d*$/.test(testId) ? "" : testId;
  if (!role && !text && !id && !["focusable", "selectable", "clickable"].some(is)) return children;
  const ours = roleOf(role?.toLowerCase() ?? "", text);
  return [{
    type: role || "view",
    role: ours,
    text,
    id,
    app,
    bounds: boundsOf(element),
    enabled: element.attributes.enabled !== "false" && !is("disabled"),
    clickable: is("clickable"),
    focusable: is("focusable"),
    focused: is("focused"),
    selected: is("selected"),
    checkable: element.attributes.checked !== undefined,
    checked: is("checked"),
    native: { test_id: testId },
    children,
  }];
}

function roleOf(name: string, text: string): Role {
  return ROLE_NAMES.get(name) ?? ROLES.find((role) => role === name) ?? (text ? "text" : "group");
}
