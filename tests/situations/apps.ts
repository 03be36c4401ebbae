/** Screens that several files of situations share. */

export const button = (id, text, onTap) => ({ kind: "button", id, text, onTap });

/** Each tap on Save is counted on the screen, and then calls `react`. */
export function saving(react) {
  return (phone) => {
    const state = { taps: "" };
    const onTap = () => (state.taps += "|", react(phone, state));
    return () => [
      { text: `Old office${state.isDeleted ? " was deleted" : ""}` },
      { text: `Edits ${state.taps}` },
      { kind: "field", id: "code", hint: "Code", error: state.error },
      button("save", "Save", onTap),
    ];
  };
}
