/** Text and keys as the events of a US keyboard. */
import { BACKSPACE, ENTER, type WebKey } from "../web/keys.ts";
import type { Command } from "./emulation.ts";

const SHIFT = 8;
const SELECT_ALL_MODIFIER = Deno.build.os === "darwin" ? 4 : 2;

/** A key's code and key code, then what it types without and with shift. */
const PUNCTUATION: [string, number, string][] = [
  ["Space", 32, " "],
  ["Semicolon", 186, ";:"],
  ["Equal", 187, "=+"],
  ["Comma", 188, ",<"],
  ["Minus", 189, "-_"],
  ["Period", 190, ".>"],
  ["Slash", 191, "/?"],
  ["Backquote", 192, "`~"],
  ["BracketLeft", 219, "[{"],
  ["Backslash", 220, "\\|"],
  ["BracketRight", 221, "]}"],
  ["Quote", 222, `'"`],
  ...[...")!@#$%^&*("].map((shifted, n): [string, number, string] => [
    `Digit${n}`,
    48 + n,
    `${n}${shifted}`,
  ]),
];

export function keystroke(key: Omit<WebKey, "webDriver">, more = {}): Command[] {
  const event = { key: key.key, code: key.code, windowsVirtualKeyCode: key.keyCode, ...more };
  return [
    ["Input.dispatchKeyEvent", {
      ...event,
      type: key.text ? "keyDown" : "rawKeyDown",
      text: key.text,
    }],
    ["Input.dispatchKeyEvent", { ...event, type: "keyUp", commands: undefined }],
  ];
}

function typeCharacter(text: string): Command[] {
  const upper = text.toUpperCase();
  const [code, keyCode, typed] = PUNCTUATION.find(([, , typed]) => typed.includes(text)) ??
    [`Key${upper}`, upper.charCodeAt(0), text.toLowerCase() + upper];
  return keystroke({ key: text, code, keyCode, text }, {
    modifiers: text === typed[0] ? 0 : SHIFT,
  });
}

/** Batches to send one after the other. What no key types is inserted, as an input method does. */
export function typing(text: string): Command[][] {
  const runs = text.toWellFormed().match(/\r\n?|\n|[ -~]{1,200}|[^ -~\r\n]+/g) ?? [];
  return runs.map((run): Command[] => {
    if (/^[\r\n]/.test(run)) return keystroke(ENTER);
    return /^[ -~]/.test(run)
      ? [...run].flatMap(typeCharacter)
      : [["Input.insertText", { text: run }]];
  });
}

export function clearing(): Command[] {
  const selectAll = { modifiers: SELECT_ALL_MODIFIER, commands: ["selectAll"] };
  return [
    ...keystroke({ key: "a", code: "KeyA", keyCode: 65 }, selectAll),
    ...keystroke(BACKSPACE),
  ];
}
