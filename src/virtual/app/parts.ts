/** What the shop's screens have in common. */
import type { Size } from "../../core/geometry.ts";
import type { View } from "../ui/view.ts";
import type { Shop } from "./shop.ts";

export const TABS_HEIGHT = 168;

const TABS = {
  home: "Home",
  products: "Products",
  search: "Search",
  cart: "Cart",
  settings: "Settings",
} as const;

export function title(text: string): View {
  return { kind: "heading", id: "title", text };
}

export function button(id: string, text: string, onTap: () => void, more: View = {}): View {
  return { kind: "button", id, text, onTap, ...more };
}

/** The place of a wide button that stays `above` pixels over the bottom edge. */
export function footer({ width, height }: Size, above: number): View {
  return { at: [48, height - above - 132, width - 96, 132] };
}

/** Content that scrolls when it does not fit above `reserved` pixels at the bottom. */
export function page(shop: Shop, { width, height }: Size, children: View[], reserved = 0): View {
  return {
    kind: "page",
    id: "page",
    key: `${shop.screen} page`,
    at: [0, 0, width, height - reserved],
    children,
  };
}

export function upButton(shop: Shop): View {
  const icon: View = {
    kind: "icon",
    id: "back",
    desc: "Navigate up",
    at: [24, 12, 120, 120],
    onTap: () => shop.back(),
  };
  return { kind: "group", id: "toolbar", height: 132, children: [icon] };
}

export function tabs(shop: Shop, { width, height }: Size): View {
  const names = Object.keys(TABS) as (keyof typeof TABS)[];
  const each = width / names.length;
  const children = names.map((name, index): View => ({
    id: `tab_${name}`,
    text: TABS[name],
    selected: shop.screen === name,
    at: [index * each + 16, 0, each - 32, TABS_HEIGHT],
    onTap: () => shop.show(name),
  }));
  return {
    kind: "group",
    id: "tabs",
    tone: "panel",
    at: [0, height - TABS_HEIGHT, width, TABS_HEIGHT],
    children,
  };
}
