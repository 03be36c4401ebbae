/** Limits that the reader and the script in the page's own world must agree on. */

/** An animation that runs later than this after an input is taken for the page's own. */
export const ANIMATED_MS = 2000;
