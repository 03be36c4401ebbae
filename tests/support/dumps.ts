/** Android screen dumps of full-width rows, for `phone.showDump`. */
import { SHOP } from "../../src/virtual/phone.ts";

export const node = (type, top, bottom, more = "", inside = "") =>
  `<node class="android.widget.${type}" package="${SHOP}" bounds="[0,${top}][1080,${bottom}]" ${more}>${inside}</node>`;
export const page = (...nodes) =>
  `<hierarchy rotation="0">${node("FrameLayout", 0, 2400, "", nodes.join(""))}</hierarchy>`;
export const button = (top, text) =>
  node("Button", top, top + 100, `text="${text}" clickable="true"`);
export const label = (top, text) => node("TextView", top, top + 100, `text="${text}"`);
