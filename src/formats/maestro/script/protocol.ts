/** What passes between a flow and the thread that runs its scripts. */

export interface Job {
  code: string;
  /** Whether the value of its last statement is wanted, as text. */
  wantsValue: boolean;
  variables: [name: string, value: string][];
  /** Assigned to the script's `maestro` object first. */
  maestro: { platform?: string; copiedText?: string };
  shared: SharedArrayBuffer;
}

export type Outcome =
  | { kind: "value"; text: string }
  /** `broken`: the interpreter cannot be used again. */
  | { kind: "thrown"; message: string; line?: number; broken?: boolean }
  | { kind: "out_of_memory" };

export type Notice =
  | { kind: "ready" }
  /** The thread sleeps until the answer is in the shared memory. */
  | { kind: "http"; request: string }
  /** `output` has the texts in the script's `output`, two levels deep. */
  | { kind: "done"; outcome: Outcome; log: string[]; output: [name: string, text: string][] };

/** The shared memory is these 32-bit words, then the bytes of an answer. */
export const WORD = { answered: 0, length: 1, stop: 2 } as const;
export const HEADER_BYTES = 12;
