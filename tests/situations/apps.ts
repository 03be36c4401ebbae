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

/** As in Compose, the open tab takes no taps. */
export function tabs(names, open) {
  const children = names.map((text, at) => ({
    kind: "group",
    at: [at * 300, 0, 300, 120],
    ...text === open ? { selected: true } : { onTap() {} },
    children: [{ text, at: [20, 20, 260, 80] }],
  }));
  return [{ kind: "group", height: 120, children }];
}
