/** Ways in which the shop can be broken, and ways in which it can change without being broken. */
import { rewrite, type View } from "../ui/view.ts";

type Edit = (view: View) => View[];
type Patch = readonly [screen: string, id: string, edit: Edit];

const set = (facts: View): Edit => (view) => [{ ...view, ...facts }];
const removed: Edit = () => [];
const dead = set({ onTap: () => {} });
const disabled = set({ enabled: false });
const offScreen = set({ at: [48, 5000, 984, 132] });

/** Wraps the view with a banner on top of it, which swallows its taps. */
const covered: Edit = (view) => {
  const banner: View = { id: "banner", text: "We use cookies", tone: "panel", onTap: () => {} };
  const layer = (child: View): View => ({ kind: "group", at: view.at, children: [child] });
  const at: View["at"] = [0, 0, view.at?.[2] ?? 0, view.at?.[3] ?? 0];
  return [layer({ ...view, at }), layer({ ...banner, at })];
};

/** Bugs that are a change to one view. */
const PATCHES = {
  dead_login: ["login", "login", dead],
  disabled_login: ["login", "login", disabled],
  hidden_login: ["login", "login", removed],
  wrong_welcome: ["home", "title", set({ text: "Welcome, Guest" })],
  dead_products_tab: ["home", "tab_products", dead],
  dead_row: ["products", "row", dead],
  stuck_list: ["products", "products", set({ kind: "group" })],
  wrong_detail_price: ["detail", "product_price", set({ text: "$99.99" })],
  dead_add: ["detail", "add_to_cart", dead],
  covered_add: ["detail", "add_to_cart", covered],
  offscreen_add: ["detail", "add_to_cart", offScreen],
  wrong_count: ["cart", "cart_count", set({ text: "11 items" })],
  wrong_total: ["cart", "total", set({ text: "Total: $0.99" })],
  dead_pay: ["cart", "pay", dead],
  disabled_pay: ["cart", "pay", disabled],
  hidden_pay: ["cart", "pay", removed],
  covered_pay: ["cart", "pay", covered],
  offscreen_pay: ["cart", "pay", offScreen],
  duplicate_pay: ["cart", "pay", (view) => [{ ...view, at: undefined, onTap: () => {} }, view]],
  wrong_receipt: ["receipt", "paid", set({ text: "Paid $0.00" })],
  checkbox_stays: ["form", "terms", dead],
  save_stays_disabled: ["form", "save", disabled],
  dead_save: ["form", "save", dead],
  switch_stays: ["settings", "notifications", dead],
  wrong_switch_label: ["settings", "notifications_state", set({ text: "Notifications are off" })],
} as const satisfies Record<string, Patch>;

/** Bugs in what the shop does, which it looks up where they bite. */
const LOGIC = [
  "endless_spinner",
  "crash_on_login",
  "wrong_screen",
  "lost_characters",
  "wrong_field",
  "missing_row",
  "text_in_wrong_row",
  "wrong_product",
  "crash_on_detail",
  "adds_twice",
  "empty_tree",
  "crash_on_pay",
  "anr_on_pay",
  "dead_confirm",
  "charges_twice",
  "error_stays",
  "native_crash_on_save",
] as const;

export const HARMLESS = [
  "moved",
  "reordered",
  "slower",
  "renamed_id",
  "no_break_spaces",
  "extra_banner",
] as const;

export type Bug = keyof typeof PATCHES | typeof LOGIC[number] | typeof HARMLESS[number];

export const BUGS = [...Object.keys(PATCHES), ...LOGIC] as readonly Bug[];

const RENAMED = ["login", "add_to_cart", "pay", "save"];
const REORDERED = ["tabs", "menu"];

function reordered(view: View): View {
  const children = view.children ?? [];
  const swapped = children.toReversed().map((child, index) => ({
    ...child,
    at: children[index].at,
  }));
  return { ...view, children: swapped };
}

function vary(view: View, bugs: Set<Bug>): View {
  const { id = "", at, kind, text } = view;
  if (bugs.has("reordered") && REORDERED.includes(id)) view = reordered(view);
  if (bugs.has("renamed_id") && RENAMED.includes(id)) view = { ...view, id: `${id}_button` };
  if (bugs.has("no_break_spaces") && text) view = { ...view, text: text.replaceAll(" ", "\u00a0") };
  if (bugs.has("moved") && kind === "heading" && !at) view = { ...view, height: 260 };
  if (bugs.has("moved") && at && RENAMED.includes(id)) {
    view = { ...view, at: [at[0] + at[2] / 2 + 60, at[1] - 140, at[2] / 2 - 60, at[3]] };
  }
  return view;
}

export function withBugs(views: View[], screen: string, bugs: Set<Bug>): View[] {
  if (bugs.size === 0 || screen === "custom") return views;
  if (bugs.has("empty_tree") && screen === "cart") {
    return views.map((view) => ({ ...view, unlisted: true }));
  }
  for (const [name, [where, id, edit]] of Object.entries<Patch>(PATCHES)) {
    if (where !== screen || !bugs.has(name as Bug)) continue;
    views = rewrite(views, (view) => view.id === id ? edit(view) : [view]);
  }
  const banner: View[] = bugs.has("extra_banner")
    ? [{ id: "promo", text: "Free delivery this week", tone: "muted" }]
    : [];
  return rewrite(
    views,
    (view) => [vary(view, bugs), ...view.id === "title" && !view.at ? banner : []],
  );
}
