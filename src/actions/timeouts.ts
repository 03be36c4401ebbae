/** The waits that are the same in every format, each with its reason. A `Profile` has the rest. */

export const TIMEOUTS = {
  /** Between two screens there is a moment with no tree. */
  readableMs: 1500,
  /** How long past its deadline a wait goes on for something that is there but not yet at rest. */
  graceMs: 3000,
  /** A backdrop fades out, or a button is enabled, a moment after the rest of a screen has changed. */
  clearingMs: 500,
  /** A screen that never comes to rest is judged as it is after this. */
  restlessMs: 1000,
  /**
   * How long after an action the app may still answer it: with a first effect, the end of a spinner
   * or the reply to a request. An absence proves nothing until then.
   */
  responseMs: 5000,
  /** For a spinner or a splash screen, where the screen is only to be shown or scrolled. */
  loadingMs: 3000,
  /** A read this slow has waited for the device to be idle, and a second would cost as much again. */
  slowReadMs: 700,
  /** For an app on a phone to check a field, or begin a search, after the last key. */
  debounceMs: 600,
  /** For a tapped field to take the focus. */
  focusMs: 3000,
  /** For any field to take the focus after another action, such as opening a search. */
  lateFocusMs: 1500,
  /** For an offline browser to fail a request that it has begun. */
  unsentMs: 500,
  /** For typed text to show in its field. */
  readBackMs: 1500,
  /** For the keyboard to slide away. */
  keyboardMs: 2000,
  /** An app that lays itself out around the keyboard may do so this long after it has gone. */
  relayoutMs: 300,
  /** For a setting, or the end of an app, to show when the device is asked. */
  takeEffectMs: 3000,
  /** For a process to go. The signal has been sent when the command to kill it returns. */
  killMs: 1000,
  /** For undoing one thing that a test set up. It has its own time, since it follows Ctrl-C too. */
  cleanUpMs: 20_000,
  /** For a launched app to come to the front. A cold start on an emulator is slow. */
  launchMs: 15_000,
  /** For a phone that adb already lists to finish booting, and its on-device server to start. */
  bootMs: 180_000,
  /** How long a finger rests before it drags. Lists lift a row after a long press of up to 500 ms. */
  liftMs: 700,
  /** With no new request for this long, a count stands; also the wait for a recording's last reply. */
  quietMs: 1000,
  /** Between two looks at the network log, which is in memory. */
  requestPollMs: 15,
  /** Between two pictures of a screen that does not yet look like its baseline. */
  nextPictureMs: 200,
  /** For a list to stop after a drag. */
  scrollMs: 2000,
  /** For a list that is empty or has reached its end to load more, when no spinner says that it will. */
  moreRowsMs: 1000,
  /** A text that stays this long was meant to be read. Android's short toast lasts 2 s. */
  toastMs: 1500,
  /** For a toast that was dismissed to fade out. */
  fadeMs: 1000,
  /** Long enough for a timer that counts seconds to change again. */
  tickMs: 1150,
  /** A number that changes this soon after an action is its effect, unless it reads as a timer. */
  promptMs: 150,
} as const;
