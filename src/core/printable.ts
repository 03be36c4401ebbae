/** Control characters but for a new line and a tab, and those that break or reverse a line. */
const UNSAFE = /[^\P{Cc}\n\t]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** A screen's text must not be able to drive the terminal. */
export function printable(text: string): string {
  return text.replace(UNSAFE, "\ufffd");
}
