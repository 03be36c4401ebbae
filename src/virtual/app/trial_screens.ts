/** Screens that are hard on a test tool. */
import type { Size } from "../../core/geometry.ts";
import { CAMERA } from "../system/packages.ts";
import type { Gesture, View } from "../ui/view.ts";
import { button, page, title, upButton } from "./parts.ts";
import type { Shop } from "./shop.ts";

function camera(shop: Shop): View[] {
  const refused = shop.session.cameraDenied ? "Camera denied" : "Camera is off";
  return [
    upButton(shop),
    title("Scanner"),
    { id: "camera_state", text: shop.phone.permissions.has(CAMERA) ? "Camera ready" : refused },
    button("use_camera", "Use camera", () => shop.askForCamera()),
  ];
}

function countdown(shop: Shop): View[] {
  return [
    title("Offer"),
    { id: "countdown", text: `Ends in ${9999 - shop.phone.treeReads % 9000} s` },
    button("skip", "Skip", () => shop.show("home")),
  ];
}

function describe(gesture: Gesture): string {
  switch (gesture.kind) {
    case "long_press":
      return `long press ${gesture.ms} ms`;
    case "swipe":
      return `swipe ${gesture.direction}`;
    case "pinch":
      return Math.abs(gesture.degrees) >= 5
        ? `rotate ${Math.round(gesture.degrees)}`
        : `pinch ${gesture.scale.toFixed(1)}`;
    default:
      return gesture.kind.replace("_", " ");
  }
}

function gestures(shop: Shop, size: Size): View[] {
  const { session } = shop;
  const onGesture = (gesture: Gesture) => {
    session.gesture = describe(gesture);
    if (gesture.kind.endsWith("tap")) session.taps++;
  };
  const cards = Array.from(
    { length: 12 },
    (_, index) =>
      button("card", `Card ${index + 1}`, () => session.card = index + 1, {
        at: [24 + index * 384, 24, 360, 192],
      }),
  );
  const notes = Array.from(
    { length: 30 },
    (_, index) => ({ id: "note", text: `Note ${index + 1}` }),
  );
  return [page(shop, size, [
    title("Gestures"),
    { id: "gesture", text: `Last: ${session.gesture}` },
    { id: "taps", text: `Taps: ${session.taps}` },
    { kind: "image", id: "pad", desc: "Touch pad", height: 1100, onGesture },
    { kind: "carousel", id: "carousel", children: cards },
    ...notes,
  ])];
}

function secure(shop: Shop): View[] {
  return [upButton(shop), title("Wallet"), { id: "card_number", text: "Card ending 4242" }];
}

/** Like a game: all is drawn on one surface, of which the tree tells nothing. */
function canvas(shop: Shop, { width, height }: Size): View[] {
  const drawn = [
    title(`Score ${shop.session.score}`),
    button("play", "Play", () => shop.session.score++, {
      at: [width / 2 - 240, height / 2 - 148, 480, 200],
    }),
  ];
  const children = drawn.map((view) => ({ ...view, unlisted: true }));
  return [{ kind: "surface", at: [0, 0, width, height], children }];
}

export const TRIAL_SCREENS = { camera, countdown, gestures, secure, canvas };
