/** Limits that the reader and the script in the page's own world must agree on. */

/** An animation that runs later than this after an input, or its write's reply, is taken for the page's own. */
export const ANIMATED_MS = 2000;
