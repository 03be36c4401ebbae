/** What one element is: role, names and state. */
/** @import { Facts, Root, Style } from "./shapes.js" */
import { ancestry, matches } from "./flat_tree.js";
import { firstFontOf, isLigature } from "./icons.js";
import { hasFill, isBackdrop } from "./sight.js";
import { toastNumberOf } from "./toasts.js";

/** @param {Record<string, string>} groups @returns {Map<string | undefined, string>} */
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

const LOADER_CLASS = /spin|skeleton|shimmer|placeholder|load(er|ing)/i;
/** For a box whose parts move. Ant Design calls an idle wrapper `ant-spin-nested-loading`. */
const SPINNER_CLASS = /\b(spinner|loader|(?<!nested-)loading)\b/i;
/** Tailwind's pulse is a skeleton's, and also that of a blurred ornament or a dot that says "live". */
const WIDEST_DOT = 40;

/** These draw their text themselves, and take the keys in a field that is out of sight. */
const CODE_EDITORS = ".CodeMirror, .monaco-editor, .ace_editor";

const DRAWN = { visibilityProperty: true, opacityProperty: true };

const CONTROLS = "a[href], button, input, select, textarea, summary, [onclick]";
const WIDGET_ROLE =
  /^(button|link|checkbox|radio|switch|tab|option|menuitem\w*|textbox|searchbox|combobox|slider|spinbutton|treeitem)$/;

/**
 * As the browser lays text out. A no-break space is kept.
 * @param {string} text
 */
export function collapse(text) {
  return text.replace(/[ \t\n\r\f]+/g, " ").replace(/^ | $/g, "");
}

/** @param {Element} element */
function isEditor(element) {
  return element instanceof HTMLElement && element.isContentEditable === true &&
    !element.parentElement?.isContentEditable;
}

/** @param {Element} element */
export function isControl(element) {
  return matches(element, CONTROLS) || WIDGET_ROLE.test(element.getAttribute("role") ?? "");
}

/**
 * @param {Element | null} element
 * @returns {element is HTMLInputElement & { type: "checkbox" | "radio" }}
 */
export function isToggle(element) {
  return element instanceof HTMLInputElement &&
    (element.type === "checkbox" || element.type === "radio");
}

/** An `object` or an `embed` may as well hold a picture or a PDF. @param {Element} element */
function embedsPage(element) {
  if (element instanceof HTMLEmbedElement) return element.type === "text/html";
  return element instanceof HTMLObjectElement && !!element.contentWindow &&
    (element.contentDocument?.contentType ?? element.type) === "text/html";
}

/** @param {Element} element */
function roleOf(element) {
  const tag = element.localName;
  const own = element instanceof HTMLInputElement
    ? INPUT_ROLES.get(element.type) ?? "textfield"
    : isEditor(element)
    ? "textfield"
    : embedsPage(element)
    ? "webview"
    : TAG_ROLES.get(tag);
  if (own === "textfield") return own;
  const declared = ARIA_ROLES.get(element.getAttribute("role")?.trim().split(/\s+/)[0]);
  return declared ?? own ?? (tag === "a" && element.hasAttribute("href") ? "link" : undefined);
}

/**
 * As dots do that bounce in their box, or a picture that animates itself. A part that is called a
 * spinner is one by itself.
 * @param {Element} element @param {Style} style
 */
function hasMovingParts(element, style) {
  const svg = element instanceof SVGElement && element.querySelector("[repeatCount=indefinite]");
  if (svg || style.maskImage?.includes("repeatCount")) return true;
  return element.getAnimations({ subtree: true }).some(({ effect, playState }) => {
    if (!(effect instanceof KeyframeEffect) || !effect.target || playState !== "running") {
      return false;
    }
    const { target, pseudoElement } = effect;
    const isPart = target === element || !LOADER_CLASS.test(target.getAttribute("class") ?? "");
    return isPart && effect.getTiming().iterations === Infinity && target.checkVisibility(DRAWN) &&
      getComputedStyle(target, pseudoElement).opacity !== "0";
  });
}

/**
 * Most spinners and skeletons have no role. One with words is an ornament, unless they are a status.
 * @param {Element} element @param {Style} style
 */
function isLoader(element, style) {
  const classes = element.getAttribute("class") ?? "";
  const turns = style.animationName !== "none" && style.animationIterationCount === "infinite";
  if (!turns && !(SPINNER_CLASS.test(classes) && hasMovingParts(element, style))) return false;
  const isSkeleton = classes.includes("animate-pulse") && element.clientWidth > WIDEST_DOT &&
    style.filter === "none" &&
    (style.position !== "absolute" || (hasFill(style) && !classes.includes("rounded-full")));
  if (!isSkeleton && !LOADER_CLASS.test(classes)) return false;
  const words = element instanceof HTMLElement
    ? element.innerText
    : element.querySelector("text")?.textContent ?? "";
  const isIcon = isLigature(words, `${classes} ${firstFontOf(style)}`);
  return words.trim() === "" || isIcon || element.getAttribute("role") === "status";
}

/** @param {Element} element */
function holdsValue(element) {
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement ||
    element instanceof HTMLSelectElement;
}

/**
 * An editor keeps a line break in an empty block, and no-break spaces where spaces were typed.
 * @param {HTMLElement} editor
 */
function editorText(editor) {
  const last = editor.lastElementChild;
  // WebKit ends a last paragraph with an empty line.
  const endsInWords = last instanceof HTMLParagraphElement && last.lastChild?.nodeName !== "BR";
  const text = editor.innerText.replace(endsInWords ? /\n\n?$/ : /\n$/, "");
  return /^pre|^break/.test(getComputedStyle(editor).whiteSpace)
    ? text
    : text.replaceAll("\u00a0", " ");
}

/** @param {Element} element */
export function controlOf(element) {
  return element instanceof HTMLLabelElement ? element.control : null;
}

/**
 * A label's words, without the options or content of the control that it wraps.
 * @param {Node | null} node @returns {string}
 */
function wordsOf(node) {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || matches(node, "select, textarea, script, style")) return "";
  const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  return [...assigned.length > 0 ? assigned : node.childNodes].map(wordsOf).join("");
}

/** @param {Element} element */
function labelSources(element) {
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const root = () => /** @type {Root} */ (element.getRootNode());
  return ids.flatMap((id) => root().getElementById(id) ?? []);
}

/** @param {Element} element */
function ariaName(element) {
  return collapse(element.getAttribute("aria-label") ?? "") ||
    collapse(labelSources(element).map(wordsOf).join(" "));
}

/**
 * What a form control shows; undefined for any other element.
 * @param {Element} element @param {string | undefined} role @param {boolean | undefined} password
 */
function shownValue(element, role, password) {
  if (element instanceof HTMLSelectElement) {
    return [...element.selectedOptions].map(({ label }) => label).join(", ");
  }
  if (element instanceof HTMLElement && isEditor(element)) return editorText(element);
  if (!holdsValue(element)) return undefined;
  if (password) return "•".repeat([...element.value].length);
  if (isToggle(element)) return "";
  if (role !== "button" || !(element instanceof HTMLInputElement)) return element.value;
  if (element.type === "file") return [...element.files ?? []].map(({ name }) => name).join(", ");
  return element.value || ({ submit: "Submit", reset: "Reset" }[element.type] ?? "");
}

/**
 * The browser ignores `maxlength` on a number, date or time field.
 * @param {Element} element
 */
function maxLengthOf(element) {
  const applies = element instanceof HTMLTextAreaElement ||
    (element instanceof HTMLInputElement &&
      /^(text|search|url|tel|email|password)$/.test(element.type));
  return applies && element.maxLength >= 0 ? element.maxLength : undefined;
}

/** @param {Element} element @param {Facts} node */
function identify(element, node) {
  for (const name of ["id", "data-testid", "data-test-id"]) {
    const value = element.getAttribute(name);
    if (value && name !== "id") node.native[name] = value;
    if (value && !node.id) node.id = value;
  }
}

/** Maestro's id of an element is the first of these that it has. */
const MAESTRO_IDS = [
  "flt-semantics-identifier",
  "id",
  "aria-label",
  "name",
  "title",
  "for",
  "data-testid",
];

/**
 * What Maestro's selectors read, where the other facts do not tell it.
 * @param {Element} element @param {Facts} node
 */
function addMaestroFacts(element, node) {
  // It reads these two as properties, which only some elements have.
  const applies = (/** @type {string} */ name) =>
    name === "name" ? name in element : name !== "for" || "htmlFor" in element;
  const id = MAESTRO_IDS.filter(applies).map((name) => element.getAttribute(name)).find(Boolean);
  if (id && id !== node.id) node.native.maestroId = id;
  if (element instanceof HTMLInputElement) node.native.inputType = element.type;
  if (isToggle(element)) node.native.value = element.getAttribute("value") || undefined;
  if (holdsValue(element) || !node.native.ownText) return;
  // Each piece loses its first line break and its first tab, and nothing is put between them.
  const text = [...element.childNodes].filter((child) => child instanceof Text)
    .map(({ data }) => data.replace("\n", "").replace("\t", "")).join("");
  if (text !== node.native.ownText) node.native.maestroText = text;
}

/** @param {Element} element @param {Style} style @param {Facts} node */
function addNames(element, style, node) {
  const attribute = (/** @type {string} */ name) => collapse(element.getAttribute(name) ?? "");
  const aria = ariaName(element);
  const tooltip = attribute("alt") || attribute("title");
  const labels = "labels" in element && element.labels instanceof NodeList
    ? [...element.labels]
    : [];
  const placeholder = attribute("placeholder");
  const value = holdsValue(element) ? element.value : "";
  // The markup inside a text area is only its first value.
  const isUndrawn = /^(textarea|canvas|video|audio)$/.test(element.localName) ||
    style.contentVisibility === "hidden" ||
    (element instanceof HTMLDetailsElement && !element.open);
  const ownText = [...isUndrawn ? [] : element.childNodes]
    .map((child) => child instanceof Text ? child.data : "");
  node.label = aria || collapse(labels.map(wordsOf).join(" ")) || tooltip || undefined;
  const sources = aria && !attribute("aria-label") ? labelSources(element) : [];
  if (sources.length > 0 && !sources.some((it) => it.checkVisibility(DRAWN))) {
    node.native.labelIsHidden = "true";
  }
  node.hint = placeholder || attribute("aria-placeholder") || undefined;
  node.native.role = attribute("role") || undefined;
  node.native.name = aria || placeholder || (value && node.password ? "[password]" : value) ||
    tooltip || undefined;
  node.native.ownText = node.password ? undefined : collapse(ownText.join(" ")) || undefined;
}

const SEARCH_FIELD = "[type=search], [role=searchbox], :is(search, [role=search]) *";

/** The selects and file inputs whose choice has been changed. @type {WeakSet<EventTarget>} */
const changed = new WeakSet();

/** @param {Event} event */
export function noteChoice({ target }) {
  if (target instanceof Element && matches(target, "select, input[type=file]")) changed.add(target);
}

/** One that has had no keys only shows code. @type {WeakSet<Element>} */
const usedEditors = new WeakSet();

/** @param {Event} event */
export function noteEntry({ target }) {
  const editor = target instanceof Element && target.closest(CODE_EDITORS);
  if (editor) usedEditors.add(editor);
}

/** The fields for which the browser has refused to submit a form. @type {WeakSet<EventTarget>} */
let refused = new WeakSet();

/** @param {Event} event */
export function noteRefusal({ target }) {
  if (target) refused.add(target);
}

export function forgetRefusals() {
  refused = new WeakSet();
}

/**
 * A required field is invalid from the start, which is no news until the form is submitted.
 * @param {Element} element
 */
function whyInvalid(element) {
  const message = holdsValue(element) && refused.has(element) && element.validationMessage;
  const declared = (element.getAttribute("aria-invalid") || "false") !== "false";
  return message || (declared ? "" : undefined);
}

/** @type {WeakSet<Element>} */
const stated = new WeakSet();

/**
 * Some boxes only draw their tick. One that has had a state may drop the attribute when it is off.
 * @param {Element} element @param {Facts} node
 */
function tellsIfChecked(element, node) {
  if (element.hasAttribute("aria-pressed")) return true;
  if (!/^(checkbox|radio|switch)$/.test(node.role ?? "")) return false;
  if (element.hasAttribute("aria-checked")) stated.add(element);
  return isToggle(element) || stated.has(element);
}

/** @param {Element} element @param {Facts} node */
function addState(element, node) {
  const is = (/** @type {string} */ name) => element.getAttribute(name) === "true";
  if (matches(element, ":disabled") || is("aria-disabled")) node.enabled = false;
  if (tellsIfChecked(element, node)) {
    node.checkable = true;
    const mixed = isToggle(element)
      ? element.type === "checkbox" && element.indeterminate
      : matches(element, "[aria-checked=mixed], [aria-pressed=mixed]");
    // A library may draw a switch by its own state, and tell only that to the input which it hides.
    const isDeclared = matches(element, "[role=switch][aria-checked]") &&
      element.clientWidth <= 1;
    const on = isToggle(element) && !isDeclared
      ? element.checked
      : is("aria-checked") || is("aria-pressed");
    node.checked = on && !mixed;
    if (mixed) node.native.mixed = "true";
  }
  const current = element.getAttribute("aria-current") ?? "false";
  const chosen = "selected" in element && element.selected === true;
  if (is("aria-selected") || current !== "false" || chosen) node.selected = true;
  node.invalid = whyInvalid(element);
  const tabbable = "tabIndex" in element && Number(element.tabIndex) >= 0;
  if (tabbable || isEditor(element)) node.focusable = true;
}

/**
 * `role` stays undefined where only the content can tell it, and `text` unless it is a value.
 * @param {Element} element @param {Style} style @param {string} parentCursor
 */
export function describe(element, style, parentCursor) {
  /** @type {Facts} */
  const node = { type: element.localName, role: roleOf(element), native: {} };
  if (/^(toast|image|)$/.test(node.role ?? "") && isLoader(element, style)) node.role = "progress";
  if (node.role === "textfield") {
    const masked = (style.getPropertyValue("-webkit-text-security") || "none") !== "none";
    if (matches(element, "input[type=password]") || masked) node.password = true;
    node.maxLength = maxLengthOf(element);
    if (matches(element, SEARCH_FIELD)) node.native.search = "true";
  }
  node.native.toast = toastNumberOf(element, node.role);
  node.text = shownValue(element, node.role, node.password);
  identify(element, node);
  addNames(element, style, node);
  addMaestroFacts(element, node);
  addState(element, node);
  if (element instanceof HTMLInputElement && /^(file|color)$/.test(element.type)) {
    node.native.picks = element.type;
  }
  if (element instanceof HTMLElement && element.draggable) node.native.draggable = "true";
  if (node.role === "slider" && !holdsValue(element)) {
    node.native.value = element.getAttribute("aria-valuenow") ?? undefined;
  }
  if (node.role === "progress") {
    node.native.value = element.getAttribute("value") ?? element.getAttribute("aria-valuenow") ??
      undefined;
  }
  if (element instanceof HTMLSelectElement && element.value === "") {
    node.native.showsPrompt = "true";
  }
  if (isBackdrop(style)) node.native.backdrop = "true";
  if (usedEditors.has(element)) node.native.codeEditor = "true";
  if (changed.has(element)) node.native.chosen = "true";
  const control = isControl(element);
  if (control || element.hasAttribute("tabindex")) node.native.interactive = "true";
  const pointed = style.cursor === "pointer" && parentCursor !== "pointer";
  const labelled = isToggle(controlOf(element));
  if (control || pointed || labelled || node.role === "textfield") node.clickable = true;
  return node;
}

/**
 * A few words for what is in the way, such as `div#banner "We use cookies"`.
 * @param {Element | null | undefined} element
 */
export function summarize(element) {
  if (!element) return "the edge of the page";
  const named = ancestry(element).slice(0, 4).find((at) => at.getAttribute("id")) ?? element;
  const id = named.getAttribute("id");
  const whole = collapse(ariaName(named) || wordsOf(named));
  // Masking knows the start of a secret by the ellipsis that follows it.
  const words = whole.length > 40 ? `${whole.slice(0, 40).toWellFormed()}…` : whole;
  return `${named.localName}${id ? `#${id}` : ""}${words ? ` "${words}"` : ""}`;
}
