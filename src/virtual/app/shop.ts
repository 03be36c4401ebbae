/** The shop app: its state and what it does. Its screens are in the files beside this one. */
import type { Size } from "../../core/geometry.ts";
import type { VirtualPhone } from "../phone.ts";
import { App } from "../system/app.ts";
import { cameraDialog, confirmDialog } from "../system/dialogs.ts";
import { CAMERA } from "../system/packages.ts";
import type { View } from "../ui/view.ts";
import { ACCOUNT_SCREENS } from "./account_screens.ts";
import { type Bug, withBugs } from "./bugs.ts";
import { money, type Product, PRODUCTS } from "./products.ts";
import { SHOPPING_SCREENS } from "./shopping_screens.ts";
import { TRIAL_SCREENS } from "./trial_screens.ts";

export const SHOP = "com.example.shop";
export const ACCOUNT = { email: "demo@example.com", password: "demo1234" };

export type ScreenName =
  | "login"
  | "loading"
  | "home"
  | "form"
  | "settings"
  | "products"
  | "detail"
  | "search"
  | "cart"
  | "receipt"
  | "camera"
  | "countdown"
  | "gestures"
  | "secure"
  | "canvas"
  | "custom";

export type ScreenBuilder = (shop: Shop, size: Size) => View[];

const SCREENS: Record<ScreenName, ScreenBuilder> = {
  ...ACCOUNT_SCREENS,
  ...SHOPPING_SCREENS,
  ...TRIAL_SCREENS,
  custom: (shop, size) => shop.custom(size),
};

const SLOWER_MS = { loading: 1200, screen: 300 };

/** What is lost when the process ends. */
function freshSession() {
  return {
    error: "",
    rememberMe: false,
    product: PRODUCTS[0],
    paidCents: 0,
    terms: false,
    savedName: "",
    submittedQuery: "",
    cameraDenied: false,
    taps: 0,
    gesture: "none",
    card: 0,
    score: 0,
  };
}

export class Shop extends App {
  screen: ScreenName = "login";
  session = freshSession();
  /** Product names, one for each time it was added. */
  cart: string[] = [];
  /** The switch. It is kept on disk, and so is a sign-in with "Remember me". */
  notifications = false;
  remembered = false;
  /** Charges made. Nothing on the phone takes one back. */
  payments = 0;
  /** Every deep link that reached it. */
  links: string[] = [];
  custom: (size: Size) => View[] = () => [];
  #history: ScreenName[] = [];
  #busyUntil = 0;

  constructor(phone: VirtualPhone) {
    super(phone, SHOP, "Shop");
  }

  /** Of the product list, in pixels. */
  get scrollOffset(): number {
    return this.scroller("products").offset;
  }

  set scrollOffset(offset: number) {
    this.scroller("products").offset = offset;
  }

  get cartProducts(): Product[] {
    return this.cart.flatMap((name) => PRODUCTS.find((product) => product.name === name) ?? []);
  }

  get totalCents(): number {
    return this.cartProducts.reduce((sum, { cents }) => sum + cents, 0);
  }

  override get secure(): boolean {
    return this.screen === "secure";
  }

  has(bug: Bug): boolean {
    return this.phone.bugs.has(bug);
  }

  protected build(size: Size): View[] {
    if (this.phone.clock.now() < this.#busyUntil) return [{ kind: "spinner", id: "spinner" }];
    return withBugs(SCREENS[this.screen](this, size), this.screen, this.phone.bugs);
  }

  /** Opens a screen from which Back returns to this one. */
  push(screen: ScreenName): void {
    this.show(screen, [...this.#history, this.screen]);
  }

  /** Back leads to `history`: by default the home screen, and from there out of the app. */
  show(screen: ScreenName, history?: ScreenName[]): void {
    this.#history = history ?? (["home", "login", "loading"].includes(screen) ? [] : ["home"]);
    this.screen = screen;
    if (this.has("slower")) this.#busyUntil = this.phone.clock.now() + SLOWER_MS.screen;
    this.enterScreen();
    this.phone.log.write(this.pid, "D", "Shop", `Showing ${screen}`);
  }

  jumpTo(screen: ScreenName): void {
    this.remembered = screen !== "login";
    this.dialog = null;
    this.show(screen);
  }

  override back(): boolean {
    const previous = this.#history.at(-1);
    if (previous) this.show(previous, this.#history.slice(0, -1));
    return Boolean(previous);
  }

  override accepts(url: string): boolean {
    return url.startsWith("shop://");
  }

  override follow(url: string): void {
    this.links = [...this.links.slice(-99), url];
    const [path, query] = url.slice("shop://".length).split("?");
    const [name, number] = path.split("/");
    const product = PRODUCTS[Number(number) - 1];
    if (name === "product" && product) return this.openProduct(product);
    if (name === "search") this.fields.query = new URLSearchParams(query).get("q") ?? "";
    this.show(Object.hasOwn(SCREENS, name) ? name as ScreenName : "home");
  }

  override insert(text: string): void {
    if (this.has("wrong_field") && this.focus === "password") this.fields.email += text;
    else if (this.has("wrong_field") && this.focus === "notes") this.fields.name += text;
    else super.insert(this.has("lost_characters") ? [...text].slice(1).join("") : text);
  }

  override reset(): void {
    super.reset();
    this.session = freshSession();
    this.cart = [];
    this.#history = [];
    this.screen = this.remembered ? "home" : "login";
  }

  override clearData(): void {
    this.remembered = this.notifications = false;
    this.reset();
  }

  logIn(): void {
    if (this.has("crash_on_login")) return this.phone.crash("java", "Session store is not ready");
    const { email, password } = this.fields;
    if (!email || !password) {
      this.session.error = "Enter your email and password";
      return;
    }
    this.show("loading");
    if (this.has("endless_spinner")) return;
    const ms = this.phone.draw(this.phone.delays.loading) +
      (this.has("slower") ? SLOWER_MS.loading : 0);
    this.later(ms, () => {
      const known = email === ACCOUNT.email && password === ACCOUNT.password;
      this.session.error = known ? "" : "Wrong email or password";
      this.remembered = known && this.session.rememberMe;
      this.show(!known ? "login" : this.has("wrong_screen") ? "search" : "home");
    });
  }

  logOut(): void {
    this.remembered = false;
    this.fields = {};
    this.show("login");
  }

  openProduct(product: Product): void {
    if (this.has("crash_on_detail")) return this.phone.crash("java", "Product has no image");
    this.session.product = this.has("wrong_product")
      ? PRODUCTS[product.number % PRODUCTS.length]
      : product;
    this.push("detail");
  }

  add({ name }: Product): void {
    this.cart.push(...this.has("adds_twice") ? [name, name] : [name]);
  }

  askToPay(): void {
    if (this.has("anr_on_pay")) return this.phone.crash("anr");
    const question = `Charge ${money(this.totalCents)} to your card?`;
    this.dialog = confirmDialog("Confirm payment", question, (confirmed) => {
      if (confirmed && this.has("dead_confirm")) return;
      this.dialog = null;
      if (confirmed) this.#pay();
    });
  }

  #pay(): void {
    if (this.has("crash_on_pay")) return this.phone.crash("java", "Payment token is null");
    const charges = this.has("charges_twice") ? 2 : 1;
    this.payments += charges;
    this.session.paidCents = this.totalCents * charges;
    this.cart = [];
    this.show("receipt");
  }

  saveProfile(): void {
    if (this.has("native_crash_on_save")) return this.phone.crash("native");
    this.session.savedName = this.fields.name;
    this.phone.keyboardShown = false;
  }

  toggleNotifications(): void {
    this.notifications = !this.notifications;
  }

  askForCamera(): void {
    const { phone } = this;
    if (phone.permissions.has(CAMERA)) return;
    phone.systemDialog = cameraDialog(phone.language, (granted) => {
      phone.systemDialog = null;
      this.session.cameraDenied = !granted;
      if (granted) phone.permissions.add(CAMERA);
    });
  }
}
