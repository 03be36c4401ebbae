/** What one element is: role, names and state. */
import { ancestry, matches } from "./flat_tree.js";

function roleTable(groups) {
  return new Map(
    Object.entries(groups).flatMap(([role, names]) => names.split(" ").map((name) => [name, role])),
  );
}

const ARIA_ROLES = roleTable({
  button: "button menuitem",
  textfield: "textbox searchbox spinbutton",
  checkbox: "checkbox menuitemcheckbox",
  radio: "radio menuitemradio",
  switch: "switch",
  slider: "slider",
  select: "combobox",
  link: "link",
  image: "img image",
  heading: "heading",
  list: "list listbox menu tree grid table feed",
  item: "listitem option row treeitem",
  tab: "tab",
  toolbar: "toolbar tablist menubar",
  dialog: "dialog alertdialog",
  toast: "alert status",
  progress: "progressbar meter",
});
const TAG_ROLES = roleTable({
  button: "button summary",
  textfield: "textarea",
  select: "select",
  image: "img svg canvas video",
  heading: "h1 h2 h3 h4 h5 h6",
  list: "ul ol menu table",
  item: "li tr option",
  dialog: "dialog",
  progress: "progress meter",
  webview: "iframe frame",
});
const INPUT_ROLES = roleTable({
  button: "button submit reset image file color",
  checkbox: "checkbox",
  radio: "radio",
  slider: "range",
});

const CONTROLS = "a[href], button, input, select, textarea, summary, [onclick]";
const WIDGET_ROLE =
  /^(button|link|checkbox|radio|switch|tab|option|menuitem\w*|textbox|searchbox|combobox|slider|spinbutton|treeitem)$/;

/** As the browser lays text out. A no-break space is kept. */
export function collapse(text) {
  return text.replace(/[ \t\n\r\f]+/g, " ").replace(/^ | $/g, "");
}

function isEditor(element) {
  return element.isContentEditable === true && !element.parentElement?.isContentEditable;
}

export function isControl(element) {
  return matches(element, CONTROLS) || WIDGET_ROLE.test(element.getAttribute("role") ?? "");
}

export function isToggle(element) {
  return element.localName === "input" && (element.type === "checkbox" || element.type === "radio");
}

function roleOf(element) {
  const tag = element.localName;
  const own = tag === "input"
    ? INPUT_ROLES.get(element.type) ?? "textfield"
    : isEditor(element)
    ? "textfield"
    : TAG_ROLES.get(tag);
  if (own === "textfield") return own;
  const declared = ARIA_ROLES.get(element.getAttribute("role")?.trim().split(/\s+/)[0]);
  return declared ?? own ?? (tag === "a" && element.hasAttribute("href") ? "link" : undefined);
}

/** A label's words, without the options or content of the control that it wraps. */
function wordsOf(node) {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || matches(node, "select, textarea, script, style")) return "";
  const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  return [...assigned.length > 0 ? assigned : node.childNodes].map(wordsOf).join("");
}

function ariaName(element) {
  const label = collapse(element.getAttribute("aria-label") ?? "");
  const ids = element.getAttribute("aria-labelledby");
  if (label || !ids) return label;
  const root = element.getRootNode();
  return collapse(ids.split(/\s+/).map((id) => wordsOf(root.getElementById(id))).join(" "));
}

/** What a form control shows; undefined for any other element. */
function shownValue(element, role, password) {
  const tag = element.localName;
  if (tag === "select") return [...element.selectedOptions].map(({ label }) => label).join(", ");
  if (isEditor(element)) return element.innerText.replace(/\n$/, "");
  if (tag !== "input" && tag !== "textarea") return undefined;
  if (password) return "•".repeat([...element.value].length);
  if (isToggle(element)) return "";
  if (role !== "button") return element.value;
  if (element.type === "file") return [...element.files].map(({ name }) => name).join(", ");
  return element.value || ({ submit: "Submit", reset: "Reset" }[element.type] ?? "");
}

function identify(element, node) {
  for (const name of ["id", "data-testid", "data-test-id"]) {
    const value = element.getAttribute(name);
    if (value && node.id) node.native[name] = value;
    else if (value) node.id = value;
  }
}

function addNames(element, node) {
  const attribute = (name) => collapse(element.getAttribute(name) ?? "");
  const aria = ariaName(element);
  const tooltip = attribute("alt") || attribute("title");
  const labels = element.labels instanceof NodeList ? [...element.labels] : [];
  const placeholder = attribute("placeholder");
  const value = matches(element, "input, textarea, select") ? element.value : "";
  const ownText = [...element.childNodes].map((child) => child instanceof Text ? child.data : "");
  node.label = aria || collapse(labels.map(wordsOf).join(" ")) || tooltip || undefined;
  node.hint = placeholder || attribute("aria-placeholder") || undefined;
  node.native.role = attribute("role") || undefined;
  node.native.name = aria || placeholder || (value && node.password ? "[password]" : value) ||
    tooltip || undefined;
  node.native.ownText = node.password ? undefined : collapse(ownText.join(" ")) || undefined;
}

function addState(element, node) {
  const is = (name) => element.getAttribute(name) === "true";
  if (matches(element, ":disabled") || is("aria-disabled")) node.enabled = false;
  if (/^(checkbox|radio|switch)$/.test(node.role) || element.hasAttribute("aria-pressed")) {
    node.checkable = true;
    node.checked = isToggle(element) ? element.checked : is("aria-checked") || is("aria-pressed");
  }
  const current = element.getAttribute("aria-current") ?? "false";
  if (is("aria-selected") || current !== "false" || element.selected === true) node.selected = true;
  if (element.tabIndex >= 0 || isEditor(element)) node.focusable = true;
}

/** `role` stays undefined where only the content can tell it, and `text` unless it is a value. */
export function describe(element, style, parentCursor) {
  const node = { type: element.localName, role: roleOf(element), native: {} };
  if (node.role === "textfield") {
    const masked = (style.webkitTextSecurity ?? "none") !== "none";
    if (element.type === "password" || masked) node.password = true;
  }
  node.text = shownValue(element, node.role, node.password);
  identify(element, node);
  addNames(element, node);
  addState(element, node);
  const control = isControl(element);
  if (control || element.hasAttribute("tabindex")) node.native.interactive = "true";
  const pointed = style.cursor === "pointer" && parentCursor !== "pointer";
  const labelled = node.type === "label" && element.control && isToggle(element.control);
  if (control || pointed || labelled || node.role === "textfield") node.clickable = true;
  return node;
}

/** A few words for what is in the way, such as `div#banner "We use cookies"`. */
export function summarize(element) {
  if (!element) return "the edge of the page";
  const named = ancestry(element).slice(0, 4).find((at) => at.getAttribute("id")) ?? element;
  const id = named.getAttribute("id");
  const words = collapse(ariaName(named) || wordsOf(named)).slice(0, 40).toWellFormed();
  return `${named.localName}${id ? `#${id}` : ""}${words ? ` "${words}"` : ""}`;
}
