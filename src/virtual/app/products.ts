export interface Product {
  /** From 1, as in `shop://product/40`. */
  number: number;
  name: string;
  cents: number;
  price: string;
}

const COLOURS = [
  "Blue",
  "Red",
  "Green",
  "Black",
  "White",
  "Amber",
  "Olive",
  "Coral",
  "Ivory",
  "Slate",
];
const THINGS = ["mug", "lamp", "scarf", "kettle", "notebook", "backpack"];

export function money(cents: number): string {
  return `$${(cents / 100).toFixed(2)}`;
}

export const PRODUCTS: readonly Product[] = THINGS
  .flatMap((thing) => COLOURS.map((colour) => `${colour} ${thing}`))
  .map((name, index) => {
    const cents = 450 + index * 50;
    return { number: index + 1, name, cents, price: money(cents) };
  });
